# cmake -S examples/cpp -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(layers LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(rcc 0.2 REQUIRED)

add_executable(layers layers.cpp)
target_link_libraries(layers PRIVATE rcc::rcc)

add_executable(layers-static layers.cpp)
target_link_libraries(layers-static PRIVATE rcc::static)

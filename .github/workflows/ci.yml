name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.10"
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: "17"
      - name: Test the crates
        if: runner.os != 'Linux'
        run: cargo test --workspace --locked
      - name: Build the source distribution, and the wheel from it
        env:
          RCC_GLIBC: "2.17"
        run: |
          pip install build pytest
          python -m build -o dist bindings/python
      - name: Test the wheel
        run: |
          pip install dist/*.whl
          pytest bindings/python/tests
      - name: Run the Java example
        run: |
          source .ci/common.sh
          bindings/java/build.sh
          listing java docs/languages/java.md >target/Example.java
          java -cp target/java/rcc.jar target/Example.java | tr -d '\r' | diff <(listing text docs/languages/java.md) -
      - name: Run a C++ example, found by CMake
        if: runner.os == 'macOS'
        run: |
          crates/rcc-ffi/install.sh "$PWD/target/prefix"
          cmake -S examples/cpp -B target/cpp -DCMAKE_PREFIX_PATH="$PWD/target/prefix"
          cmake --build target/cpp
          head -c 4000 /dev/zero | target/cpp/layers encode 1 | target/cpp/layers decode | wc -c | grep 4000
      - uses: actions/upload-artifact@v7
        with:
          name: python-${{ matrix.os }}
          path: dist

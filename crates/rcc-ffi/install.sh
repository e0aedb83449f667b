#!/usr/bin/env bash
# Builds the C library, and installs it with its headers, pkg-config files and CMake package.
#
#     crates/rcc-ffi/install.sh PREFIX [FOLDER]
#
# With FOLDER, such as target/release, the libraries there are installed and nothing is built.
# No installed file names PREFIX, so the tree can be moved or packaged.
set -euo pipefail
prefix=${1:?usage: install.sh PREFIX [FOLDER]}
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..

built=${2:-${CARGO_TARGET_DIR:-$root/target}/release}
if [ $# -lt 2 ]; then
    cargo build --release -p rcc-ffi --manifest-path "$root/Cargo.toml" --target-dir "${built%/*}"
fi

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")
major=${version%%.*}
case $(uname) in
    Darwin) link=librcc.dylib soname=librcc.$major.dylib file=librcc.$version.dylib ;;
    *) link=librcc.so soname=librcc.so.$major file=librcc.so.$version ;;
esac

install -d "$prefix"/{include,lib/pkgconfig,lib/cmake/rcc}
install -m 644 "$root"/include/rcc.{h,hpp} "$prefix/include"
install -m 644 "$built/librcc.a" "$prefix/lib"
install -m 755 "$built/$link" "$prefix/lib/$file"
ln -sf "$file" "$prefix/lib/$soname"
ln -sf "$soname" "$prefix/lib/$link"

for template in "$here"/package/*.in; do
    name=$(basename "$template" .in)
    case $name in
        *.pc) target=$prefix/lib/pkgconfig/$name ;;
        *) target=$prefix/lib/cmake/rcc/$name ;;
    esac
    sed "s/@VERSION@/$version/; s/@MAJOR@/$major/; s/@FILE@/$file/; s/@SONAME@/$soname/" \
        "$template" >"$target"
    chmod 644 "$target"
done
echo "installed rcc $version in $prefix"

#!/usr/bin/env bash
# Builds the C library, and installs it with its headers, pkg-config files, CMake package
# and licences.
#
#     crates/rcc-ffi/install.sh PREFIX [FOLDER]
#
# With FOLDER, such as target/release, the libraries there are installed and nothing is built.
# No installed file names PREFIX, so the tree can be moved or packaged.
set -euo pipefail
prefix=${1:?usage: install.sh PREFIX [FOLDER]}
here=$(cd "$(dirname "$0")" && pwd)

built=${2:-}
if [ $# -lt 2 ]; then
    manifest=$(cargo locate-project --workspace --message-format plain --manifest-path "$here/Cargo.toml")
    built=${CARGO_TARGET_DIR:-$(dirname "$manifest")/target}/release
    cargo build --release -p rcc-ffi --manifest-path "$manifest" --target-dir "${built%/*}"
fi

version=$(sed -n 's/^#define RCC_VERSION_[A-Z]* \([0-9]*\)$/\1/p' "$here/include/rcc.h" | paste -sd . -)
major=${version%%.*}
case $(uname) in
    Darwin) link=librcc.dylib soname=librcc.$major.dylib file=librcc.$version.dylib search=@rpath/ ;;
    *) link=librcc.so soname=librcc.so.$major file=librcc.so.$version search= ;;
esac

install -d "$prefix"/{include,lib/pkgconfig,lib/cmake/rcc,share/doc/rcc}
install -m 644 "$here"/include/rcc.{h,hpp} "$prefix/include"
install -m 644 "$here"/LICENSE-* "$prefix/share/doc/rcc"
install -m 755 "$built/$link" "$prefix/lib/$file"
ln -sf "$file" "$prefix/lib/$soname"
ln -sf "$soname" "$prefix/lib/$link"

# Cargo's archive also exports Rust's runtime, whose sqrt and cbrt would replace the host's. So what
# the header's functions need is linked into one object, in which all else is local.
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
functions=$(grep -o 'rcc_[a-z0-9_]*(' "$here/include/rcc.h" | tr -d '(')
if [ "$(uname)" = Darwin ]; then
    cc -r -nostdlib $(printf -- '-Wl,-u,_%s ' $functions) -Wl,-exported_symbol,'_rcc_*' \
        "$built/librcc.a" -o "$work/rcc.o"
else
    # Groups are dissolved, or the host's linker could drop ours for another Rust library's.
    "${LD:-ld}" -r --gc-sections --force-group-allocation $(printf -- '-u %s ' $functions) \
        "$built/librcc.a" -o "$work/rcc.o"
    "${OBJCOPY:-objcopy}" --wildcard --keep-global-symbol 'rcc_*' --remove-section '.llvm*' "$work/rcc.o"
fi
"${AR:-ar}" rcs "$work/librcc.a" "$work/rcc.o"
install -m 644 "$work/librcc.a" "$prefix/lib"

for template in "$here"/package/*.in; do
    name=$(basename "$template" .in)
    case $name in
        *.pc) target=$prefix/lib/pkgconfig/$name ;;
        *) target=$prefix/lib/cmake/rcc/$name ;;
    esac
    sed "s/@VERSION@/$version/; s/@MAJOR@/$major/; s/@FILE@/$file/; s|@SONAME@|$search$soname|" \
        "$template" >"$target"
    chmod 644 "$target"
done
echo "installed rcc $version in $prefix"

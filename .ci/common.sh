# Sourced by the checks, which then run from the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs whichever of these Debian packages are missing.
need() {
    local package missing=() apt=(apt-get -qq)
    for package; do
        dpkg-query -Wf '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    # Checks run side by side, and apt refuses a second caller.
    mkdir -p target
    apt=(flock target/apt.lock "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts the environment $venv, or else target/venv, first on the path, with these Python packages in it.
need_python() {
    local venv=${venv:-$PWD/target/venv}
    python3 -c 'import ensurepip' 2>/dev/null || need python3-venv
    [ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
    export PATH=$venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
    pip install -q --no-compile "$@"
}

# need_rust FOLDER TARGET... gets Rust these targets. Where rustup cannot add them, conda-forge has a
# compiler with all of them, which goes to the folder and first on the path.
need_rust() {
    local rust=$1 target missing=()
    export PATH=$rust/bin:$PATH
    for target in "${@:2}"; do
        [ -d "$(rustc --print target-libdir --target "$target")" ] || missing+=("$target")
    done
    if [ ${#missing[@]} -gt 0 ] && ! rustup target add "${missing[@]}"; then
        local packages=(rust=1.94.0)
        for target in "$(rustc --print host-tuple)" "${@:2}"; do packages+=("rust-std-$target=1.94.0"); done
        micromamba create -q -y -p "$rust" --override-channels -c conda-forge --no-deps "${packages[@]}"
    fi
    hash -r
    # That compiler would look for a linker of conda's.
    [ ! -d "$rust" ] || export "CARGO_TARGET_$(rustc --print host-tuple | tr a-z- A-Z_)_LINKER=cc"
}

# The one version of all packages.
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)

# What the checks of C, Python and Java need. With one command for all three, Cargo builds it once.
build_release() { cargo build -q --release --locked -p rcc-ffi -p rcc-jni -p rcc-interop; }

# Gets Node, and keeps other checks from building the JavaScript package until this one ends.
lock_js() {
    command -v npm >/dev/null || need nodejs npm
    mkdir -p target
    exec 9>target/js.lock
    flock 9
}

# listing LANGUAGE PAGE prints the page's fenced code in that language.
listing() { awk -v fence='```'"$1" '/^```/ { inside = $0 == fence; next } inside' "$2"; }

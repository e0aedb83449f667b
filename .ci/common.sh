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
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts target/venv first on the path, with these Python packages in it.
need_python() {
    python3 -c 'import ensurepip' 2>/dev/null || need python3-venv
    [ -x target/venv/bin/pip ] || python3 -m venv target/venv
    export PATH=$PWD/target/venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
    pip install -q --no-compile "$@"
}

# listing LANGUAGE PAGE prints the page's fenced code in that language.
listing() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{//!p}" "$2"; }

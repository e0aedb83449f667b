#!/usr/bin/env bash
# Writes the npm package's .tgz to FOLDER: bindings/js/build.sh FOLDER. It needs Rust and Node.
set -euo pipefail
mkdir -p "${1:?usage: $0 FOLDER}"
out=$(cd "$1" && pwd)
source "$(dirname "$0")/../../.ci/common.sh"

wasm=wasm32-unknown-unknown
target=${CARGO_TARGET_DIR:-$PWD/target}
need_rust "$target/wasm-rust" $wasm
# After a trap, the script puts the stack pointer back. The other two keep the builder's paths out.
flags=(-Ctarget-feature=+simd128 -Clink-arg=--export=__stack_pointer
    "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo" "--remap-path-prefix=$PWD=rcc")
# A download should be small, so loops are not unrolled, and less is inlined.
flags+=(-Cllvm-args=-{unroll-runtime=false,unroll-allow-partial=false,force-vector-interleave=1}
    -Cllvm-args=-{inline-threshold=30,inlinehint-threshold=60})
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") \
    cargo build -q --locked --profile wasm --target $wasm -p rcc-wasm

rm -rf bindings/js/dist
mkdir bindings/js/dist
cp "$target/$wasm/wasm/rcc_wasm.wasm" bindings/js/dist/rcc.wasm
cp LICENSE-APACHE LICENSE-MIT bindings/js/dist

cd bindings/js
export npm_config_update_notifier=false
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --silent --ignore-scripts --no-audit --no-fund
node_modules/.bin/tsc
node -p '`export default "${zlib.gzipSync(fs.readFileSync(0), { level: 9 }).toString("base64")}";`' \
    <dist/rcc.wasm >dist/packed.js
npm pack --silent --pack-destination "$out"

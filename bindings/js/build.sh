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
# A download should be small, so less is inlined, and only loops of a fixed length are unrolled.
flags+=(-Cllvm-args=-{unroll-runtime=false,unroll-allow-partial=false,force-vector-interleave=1}
    -Cllvm-args=-{unroll-threshold=400,inline-threshold=30,inlinehint-threshold=60})
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}")
export CARGO_ENCODED_RUSTFLAGS npm_config_update_notifier=false

dist=bindings/js/dist
rm -rf $dist
mkdir $dist
cp LICENSE-* $dist
for side in decoder encoder; do
    cargo build -q --locked --profile wasm --target $wasm -p rcc-wasm --features $side
    cp "$target/$wasm/wasm/rcc_wasm.wasm" $dist/$side.wasm
    node -p '`export default "${zlib.gzipSync(fs.readFileSync(0), { level: 9 }).toString("base64")}";`' \
        <$dist/$side.wasm >$dist/$side-module.js
done

cd bindings/js
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --silent --ignore-scripts --no-audit --no-fund
node_modules/.bin/tsc
npm pack --silent --pack-destination "$out"

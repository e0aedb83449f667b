"""The JavaScript package beside the native library, on patch-vae, in CPU time on one thread.

bindings/js/build.sh target && RCC_SIMD=avx2 python benches/js.py
"""

import gzip
import json
import subprocess
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

import rcc

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "bindings/js"
ROUNDS, CALLS = 3, 20

SCRIPT = """
import { readFileSync } from "node:fs";
import { decodeGaussian, encodeGaussian, init } from "rcc-codec";

const [calls, ...arrays] = JSON.parse(readFileSync(0));
const [qMean, qStd] = arrays.map((it) => Float32Array.from(it));
const now = () => (({ user, system }) => (user + system) / 1e6)(process.cpuUsage());
const time = (work, start = now()) => work() && now() - start;
const best = (work) => Math.min(...Array.from({ length: calls }, () => time(work)));
await init();
const encode = () => encodeGaussian({ qMean, qStd, seed: 7 });
const { data } = encode();
const decode = () => decodeGaussian(data, { seed: 7, count: qMean.length });
console.log(JSON.stringify([[...data], best(encode), best(decode)]));
"""


def best(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, repeat=CALLS, number=1))


def main() -> None:
    file = np.load(ROOT / "examples/data/patch-vae.npz")
    mean, std = file["q_mean"].ravel(), file["q_std"].ravel()
    data = rcc.encode_gaussian(mean, std, seed=7).data
    job = json.dumps([CALLS, mean.tolist(), std.tolist()]).encode()
    rounds = []
    for _ in range(ROUNDS):
        command = ["node", "--input-type=module", "-e", SCRIPT]
        message, *theirs = json.loads(subprocess.check_output(command, input=job, cwd=PACKAGE))
        assert bytes(message) == data
        encode = best(lambda: rcc.encode_gaussian(mean, std, seed=7, threads=1))
        decode = best(lambda: rcc.decode_gaussian(data, seed=7, shape=mean.size, threads=1))
        rounds.append([theirs, [encode, decode]])
    for name, wasm, native in zip(("encode", "decode"), *np.min(rounds, axis=0), strict=True):
        print(
            f"{name}: {1e3 * wasm:.1f} ms, native {1e3 * native:.1f} ms, {wasm / native:.2f} times"
        )
    for module in sorted(PACKAGE.glob("dist/*.wasm")):
        print(f"{module.name}: {len(gzip.compress(module.read_bytes()))} bytes, gzipped")


if __name__ == "__main__":
    main()

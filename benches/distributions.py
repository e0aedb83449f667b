"""Prints the table of docs/distributions.md, or with a count the memory for so many elements."""

import resource
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

import rcc

COUNT, SEEDS = 20_000, 5


def cases() -> dict[str, tuple[Any, Any]]:
    arrays, random = (
        np.load(Path(__file__).parents[1] / "examples/data/patch-vae.npz"),
        np.random.default_rng(0),
    )
    mean, std = (arrays[key].ravel()[:COUNT].astype(float) for key in ("q_mean", "q_std"))
    shape, laplace = random.uniform(2, 40, COUNT), stats.laplace(0, 0.5**0.5)
    return {
        "Laplace latents under a Laplace prior": (stats.laplace(mean, std * 0.5**0.5), laplace),
        "Normal latents under a logistic prior": (stats.norm(mean, std), stats.logistic(0, 0.55)),
        "Uniform noise under a logistic prior": (
            stats.uniform(random.logistic(size=COUNT) - 1, 2),
            stats.logistic(0, 1.1),
        ),
        "Gammas under a gamma": (
            stats.gamma(shape, scale=random.gamma(3, 1, COUNT) / shape),
            stats.gamma(2, scale=1.5),
        ),
        "Laplace noise on faint shifts": (
            stats.laplace(random.uniform(-1, 1, COUNT), 2),
            stats.laplace(0, 2),
        ),
        "32 of the Laplace latents": (stats.laplace(mean[:32], std[:32] * 0.5**0.5), laplace),
    }


def table() -> None:
    for name, (q, p) in cases().items():
        runs = []
        for seed in range(SEEDS):
            start = time.process_time()
            sent = rcc.encode(q, p, seed=seed, threads=1)
            middle = time.process_time()
            rcc.decode(sent.data, p, seed=seed, shape=sent.sample.shape, threads=1)
            runs.append(
                (sent.kl_bits, 8 * len(sent.data), middle - start, time.process_time() - middle)
            )
        (kl, bits), (encode, decode) = np.mean(runs, 0)[:2], 1e3 * np.median(runs, 0)[2:]
        ratios = f"{bits / kl:.2f} | {rcc.rate(q, p) / bits:.2f}"
        print(f"| {name} | {kl:,.0f} | {ratios} | {encode:.0f} | {decode:.0f} |")


def memory(count: int) -> None:
    q = stats.laplace(np.random.default_rng(0).uniform(-1, 1, count), 2)
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    sent = rcc.encode(q, stats.laplace(0, 2), seed=7, threads=1)
    peak = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    seconds, ratio = time.process_time() - start, 8 * len(sent.data) / sent.kl_bits
    print(f"For each element, {peak / count:.0f} bytes and {1e6 * seconds / count:.1f} µs")
    print(f"{ratio:.2f} times the KL")


if __name__ == "__main__":
    memory(int(sys.argv[1])) if sys.argv[1:] else table()

"""Measures the installed `rcc` on a folder of posteriors, and rewrites the figures of the docs.

    python benches/performance/measure.py [FOLDER]

It fills the tables of docs/performance.md and draws docs/figures/efforts.svg. Needs Matplotlib.
"""

import re
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import blocks
import matplotlib.pyplot as plt
import numpy as np
import short
from workloads import Array, Workload, faithfulness, flatten, kl_bits

import rcc

ROOT = Path(__file__).resolve().parents[2]
# The block method takes over a millisecond an element, so it runs on a random part.
BLOCK_ELEMENTS = 8192


@dataclass
class Result:
    """The mean size, the median seconds, and a whitened sample for each seed."""

    bits: float
    encode: float
    decode: float
    samples: Array


def run(workload: Workload, seconds: float, method: str = "auto", effort: int = 5) -> Result:
    """Round trips on one thread, with new seeds until `seconds` have passed."""
    rows: list[tuple[int, float, float]] = []
    samples = []
    end = time.perf_counter() + seconds
    while not rows or (time.perf_counter() < end and len(rows) < 400):
        start = time.perf_counter()
        encoder = rcc.Encoder(len(rows), method, effort, threads=1)
        for step in workload.steps:
            encoder.gaussian(step["q_mean"], step["q_std"], step["p_mean"], step["p_std"])
        data = encoder.finish()
        middle = time.perf_counter()
        decoder = rcc.Decoder(data, len(rows), threads=1)
        got = [decoder.gaussian(s["p_mean"], s["p_std"], s["q_mean"].shape) for s in workload.steps]
        decoder.finish()
        rows.append((8 * len(data), middle - start, time.perf_counter() - middle))
        samples.append(workload.whiten(got))
    bits, encode, decode = np.transpose(rows)
    return Result(
        bits.mean(), float(np.median(encode)), float(np.median(decode)), np.array(samples)
    )


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.{2 if seconds < 0.01 else 0}f}"


def methods(workloads: list[Workload]) -> Iterator[str]:
    yield "| Workload | Method | Bits / KL | Shift kept | Error | Encode, ms | Decode, ms |"
    yield "| --- | --- | --- | --- | --- | --- | --- |"
    for workload in workloads:
        shift, scale = workload.shift, workload.scale
        for method in ("auto", "trellis", "dither", "exact", "orc"):
            result = run(workload, 3, method)
            yield (
                f"| {workload.name if method == 'auto' else ''} | `{method}` "
                f"| {result.bits / kl_bits(shift, scale).sum():.3f} "
                f"| {faithfulness(shift, scale, result.samples)} "
                f"| {milliseconds(result.encode)} | {milliseconds(result.decode)} |"
            )
        part = np.random.default_rng(0).permutation(len(shift))[:BLOCK_ELEMENTS]
        start = time.perf_counter()
        bits, sample = blocks.encode(shift[part], scale[part], seed=0)
        seconds = (time.perf_counter() - start) * len(shift) / len(part)
        yield (
            f"| | NumPy blocks | {bits / kl_bits(shift[part], scale[part]).sum():.3f} "
            f"| {faithfulness(shift[part], scale[part], sample[None])} "
            f"| {milliseconds(seconds)} | |"
        )


def efforts(workloads: list[Workload]) -> Iterator[str]:
    """Draws the plot, and gives its ends as a table."""
    yield "| Workload | Bits / KL at effort 1 | At 9 | Encode at effort 1, ms | At 9 |"
    yield "| --- | --- | --- | --- | --- |"
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rcc"})
    figure, panel = plt.subplots(figsize=(7, 4.2), layout="constrained")
    for workload in workloads:
        results = [run(workload, 1.5, effort=effort) for effort in range(1, 10)]
        kl = kl_bits(workload.shift, workload.scale).sum()
        times, sizes = [1e3 * r.encode for r in results], [r.bits / kl for r in results]
        (line,) = panel.semilogx(times, sizes, ".-", label=workload.name)
        panel.semilogx(times[4], sizes[4], "o", color=line.get_color(), fillstyle="none", ms=10)
        ends = [milliseconds(result.encode) for result in results[::8]]
        yield f"| {workload.name} | {sizes[0]:.3f} | {sizes[8]:.3f} | {ends[0]} | {ends[1]} |"
    panel.set(xlabel="Encoding time on one thread, ms", ylabel="Message bits / KL")
    panel.set_title("Efforts 1 to 9; the default is circled")
    panel.grid(alpha=0.3)
    panel.legend()
    figure.savefig(ROOT / "docs/figures/efforts.svg", metadata={"Date": None})


def resident_megabytes(field: str) -> float:
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) / 1024


def repeated(workload: Workload, elements: int, threads: int) -> tuple[float, float]:
    """The seconds to encode `workload` repeated to a size, and the megabytes beyond its arrays."""
    arrays = [np.resize(flatten(workload.steps, name), elements) for name in workload.steps[0]]
    q_mean, q_std, p_mean, p_std = arrays
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, times = resident_megabytes("VmRSS"), []
    for seed in range(3):
        start = time.perf_counter()
        rcc.encode_gaussian(q_mean, q_std, p_mean, p_std, seed, threads=threads)
        times.append(time.perf_counter() - start)
    return min(times), resident_megabytes("VmHWM") - before - 8 * elements / 2**20


def scaling(workloads: list[Workload]) -> Iterator[str]:
    yield "| Workload | Ten times the elements | Two threads | MB at 300,000 | At 3 million |"
    yield "| --- | --- | --- | --- | --- |"
    for workload in workloads:
        results = []
        for elements, threads in ((300_000, 1), (3_000_000, 1), (3_000_000, 2)):
            # A new process has no freed memory to reuse.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                results.append(process.submit(repeated, workload, elements, threads).result())
        (small, small_memory), (large, large_memory), (parallel, _) = results
        yield (
            f"| {workload.name} | {large / small:.1f} times as long "
            f"| {large / parallel:.2f} times as fast | {small_memory:.1f} | {large_memory:.1f} |"
        )


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "examples/data"
    workloads = [Workload.load(path) for path in sorted(folder.glob("*.npz"))]
    page = ROOT / "docs/performance.md"
    single = [workload for workload in workloads if len(workload.steps) == 1]
    tables = {
        "methods": methods(workloads),
        "items": short.items(Workload.load(ROOT / "examples/data/patch-vae.npz")),
        "budgets": short.budgets(),
        "efforts": efforts(workloads),
        "scaling": scaling(single),
    }
    for name, table in tables.items():
        lines = "\n".join(table)
        print(lines, end="\n\n", flush=True)
        head, marker, rest = page.read_text().partition(f"<!-- {name} -->\n")
        page.write_text(head + marker + lines + "\n" + re.sub(r"\A(\|.*\n)*", "", rest))


if __name__ == "__main__":
    main()

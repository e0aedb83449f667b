"""Prints the tables of docs/dysc.md and draws docs/figures/dysc-*.svg.

Needs NumPy, Matplotlib and drs. Times are CPU seconds on one thread. Ours are those of the whole
`rcc-cli dysc` process, with its set-up and its output file.
"""

import json
import math
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from drs import drs
from matplotlib.figure import Figure
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
COLORS = {"auto": "#0072b2", "dysc": "#d55e00", "unscaled": "#999999"}


@dataclass
class Run:
    values: NDArray[np.float64]
    weights: NDArray[np.float64]
    route: str
    ess: float
    seconds: float


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(priors: list[str], total: float, draws: int, method: str = "auto") -> Run:
    """The effective sample size and the seconds are for one draw."""
    with tempfile.TemporaryDirectory() as folder:
        values, weights = Path(folder, "values.npy"), Path(folder, "weights.npy")
        options = f"--total {total} --draws {draws} --method {method} --threads 1 --json".split()
        files = ["-o", str(values), "--log-weights", str(weights)]
        command = [str(ROOT / "target/release/rcc-cli"), "dysc", *priors, *options, *files]
        start = child_seconds()
        report = json.loads(subprocess.check_output(command))
        seconds = child_seconds() - start
        log_weights = np.load(weights)
        return Run(
            np.load(values),
            np.exp(log_weights - log_weights.max()),
            report["route"],
            report["ess"] / draws,
            seconds / draws,
        )


def poissons() -> Figure:
    print("Five Poisson(5), total 100, 10,000 draws")
    figure, panels = plt.subplots(1, 3, figsize=(9, 2.8), layout="constrained")
    counts = np.arange(41)
    binomial = [math.comb(100, x) * 0.2**x * 0.8 ** (100 - x) for x in range(41)]
    for panel, (method, color) in zip(panels, COLORS.items(), strict=True):
        result = run(["5*poisson(5)"], 100, 10_000, method)
        shares = np.bincount(result.values[:, 0].astype(int), result.weights, 41)[:41]
        panel.stairs(shares / result.weights.sum(), np.arange(42) - 0.5, fill=True, color=color)
        panel.plot(counts, binomial, color="black", linewidth=1, label="True law")
        panel.set(title=f"{method}: ESS {result.ess * 10_000:,.0f}", xlabel="First variable")
        print(f"  {method:9}ESS {result.ess * 10_000:.1f}")
    panels[0].set(ylabel="Probability")
    panels[0].legend(loc="upper left", frameon=False)
    return figure


def lognormals() -> Figure:
    print("k LogNormal(0, 1), total k: nanoseconds a value, ESS a draw")
    figure, (times, sizes) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    counts = [10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000]
    for method, color in COLORS.items():
        # With more variables, every unscaled draw spends the total before it reaches the last.
        ks = counts[:3] if method == "unscaled" else counts
        values, least = (500_000, 12) if method == "auto" else (2_000_000, 50)
        runs = [run([f"{k}*lognormal(0,1)"], k, max(values // k, least), method) for k in ks]
        times.loglog(ks, [result.seconds for result in runs], ".-", color=color, label=method)
        for k, result in zip(ks, runs, strict=True):
            print(f"  {result.route:12}{k:7}{1e9 * result.seconds / k:7.0f}{result.ess:8.3f}")
        sizes.semilogx(ks, [result.ess for result in runs], ".-", color=color)
    times.set(xlabel="Variables k", ylabel="Seconds a draw")
    sizes.set(xlabel="Variables k", ylabel="ESS a draw", ylim=(-0.05, 1.05))
    times.legend(frameon=False)
    return figure


def gammas() -> None:
    print("20 gammas with shapes in (0.5, 5) and scales in (0.5, 3): ESS a draw")
    rng = np.random.default_rng(0)
    shapes, scales = rng.uniform(0.5, 5, 20), rng.uniform(0.5, 3, 20)
    priors = [f"gamma({shape},{scale})" for shape, scale in zip(shapes, scales, strict=True)]
    for ratio in [0.2, 1, 3]:
        total = ratio * float(shapes @ scales)
        dysc, unscaled = (run(priors, total, 10_000, method).ess for method in ["dysc", "unscaled"])
        print(f"  total {ratio} times the mean: dysc {dysc:.2f}, unscaled {unscaled:.4f}")


def uniforms() -> None:
    print("50 uniforms from 0: microseconds a draw")
    rng = np.random.default_rng(0)
    for low, high, total in [(0.02, 0.06, 1), (0.1, 1, 8), (1, 1, 20), (1, 1, 5)]:
        bounds = rng.uniform(low, high, 50).tolist()
        start, draws = time.process_time(), 0
        while time.process_time() - start < 2:
            drs(50, total, bounds)
            draws += 1
        theirs = 1e6 * (time.process_time() - start) / draws
        ours = 1e6 * run([f"uniform(0,{bound})" for bound in bounds], total, 100_000).seconds
        case = f"upper bounds {low} to {high}, total {total}"
        print(f"  {case}: rcc {ours:.1f}, drs {theirs:.0f}, ratio {theirs / ours:.0f}")


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rcc", "font.size": 9})
    subprocess.run(["cargo", "build", "-q", "--release", "-p", "rcc-cli"], cwd=ROOT, check=True)
    gammas()
    uniforms()
    for draw in [poissons, lognormals]:
        figure = draw()
        for panel in figure.axes:
            panel.minorticks_off()
        figure.savefig(ROOT / f"docs/figures/dysc-{draw.__name__}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()

"""Prints the tables of docs/dysc.md and draws docs/figures/dysc-*.svg.

Needs the installed package, Matplotlib and drs. Times are CPU seconds on one thread, with set-up.
With the argument `sums` it gives only the times of several sums and of set-up, and needs no drs.
"""

import itertools
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from rcc import dysc

ROOT = Path(__file__).resolve().parents[1]
COLORS = {"auto": "#0072b2", "dysc": "#d55e00", "unscaled": "#999999"}

Reals = NDArray[np.float64]
sample = partial(dysc.sample, seed=0, threads=1)


def seconds(call: Callable[[], object]) -> float:
    """The mean time of as many calls as fit in a second."""
    start, calls = time.process_time(), 0
    while (spent := time.process_time() - start) < 1:
        call()
        calls += 1
    return spent / calls


def poissons() -> Figure:
    print("Five Poisson(5), total 100, 10,000 draws")
    figure, panels = plt.subplots(1, 3, figsize=(9, 2.8), layout="constrained")
    counts = np.arange(41)
    binomial = [math.comb(100, x) * 0.2**x * 0.8 ** (100 - x) for x in range(41)]
    for panel, (method, color) in zip(panels, COLORS.items(), strict=True):
        result = sample([dysc.Poisson(5)] * 5, 100, 10_000, method=method)
        weights = np.exp(result.log_weights - result.log_weights.max())
        shares = np.bincount(result.values[:, 0].astype(int), weights, 41)[:41]
        panel.stairs(shares / weights.sum(), np.arange(42) - 0.5, fill=True, color=color)
        panel.plot(counts, binomial, color="black", linewidth=1, label="True law")
        panel.set(title=f"{method}: ESS {result.ess:,.0f}", xlabel="First variable")
        print(f"  {method:9}ESS {result.ess:.1f}")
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
        rows = []
        for k in ks:
            priors, draws = [dysc.LogNormal(0, 1)] * k, max(500_000 // k, 50)
            start = time.process_time()
            ess = sample(priors, k, draws, method=method).ess / draws
            rows.append(((time.process_time() - start) / draws, ess))
            print(f"  {method:9}{k:7}{1e9 * rows[-1][0] / k:7.0f}{ess:8.3f}")
        times.loglog(ks, [row[0] for row in rows], ".-", color=color, label=method)
        sizes.semilogx(ks, [row[1] for row in rows], ".-", color=color)
    times.set(xlabel="Variables k", ylabel="Seconds a draw")
    sizes.set(xlabel="Variables k", ylabel="ESS a draw", ylim=(-0.05, 1.05))
    times.legend(frameon=False)
    return figure


def gammas() -> None:
    print("20 gammas with shapes in (0.5, 5) and scales in (0.5, 3): ESS a draw")
    rng = np.random.default_rng(0)
    shapes, scales = rng.uniform(0.5, 5, 20), rng.uniform(0.5, 3, 20)
    priors = list(map(dysc.Gamma, shapes, scales))
    for ratio in [0.2, 1, 3]:
        total = ratio * float(shapes @ scales)
        for method in ["dysc", "unscaled"]:
            ess = sample(priors, total, 10_000, method=method).ess / 10_000
            print(f"  total {ratio} times the mean: {method} {ess:.4f}")


def task_sets() -> None:
    print("One draw from each of many problems, with upper bounds from 0.1 to 1: microseconds")
    rng = np.random.default_rng(0)
    for k, shares in itertools.product([3, 10, 50], [(0.3, 0.7), (0.1, 0.3)]):
        highs = rng.uniform(0.1, 1, (10_000, k))
        totals = highs.sum(axis=1) * rng.uniform(*shares, len(highs))
        theirs = 1e6 * seconds(partial(with_drs, highs[:300], totals[:300])) / 300
        alone = 1e6 * seconds(partial(one_by_one, highs[:300], totals[:300])) / 300
        ours = 1e6 * seconds(partial(with_rcc, highs, totals)) / len(highs)
        times = f"batch {ours:.1f}, a call each {alone:.0f}, drs {theirs:.0f}"
        print(f"  k {k}, totals {shares} of the bounds' sum: {times}, ratio {theirs / ours:.0f}")


def with_rcc(highs: Reals, totals: Reals) -> None:
    sample(dysc.Uniform(0, highs), totals)


def one_by_one(highs: Reals, totals: Reals) -> None:
    for row, total in zip(highs, totals, strict=True):
        with_rcc(row, total)


def with_drs(highs: Reals, totals: Reals) -> None:
    from drs import drs

    for row, total in zip(highs.tolist(), totals.tolist(), strict=True):
        drs(len(row), total, row)


def bernoullis(most: float) -> None:
    rng = np.random.default_rng(0)
    p = rng.uniform(0, most, 100_000)
    total = round(float(p.sum()))

    def rejections() -> None:
        for _ in range(100):
            while np.count_nonzero(rng.random(p.size) < p) != total:
                pass

    ours, theirs = seconds(lambda: sample(dysc.Bernoulli(p), total)), seconds(rejections) / 100
    print(
        f"100,000 Bernoullis, p up to {most}: rcc {1e3 * ours:.1f} ms, NumPy {1e3 * theirs:.0f} ms"
    )


def hierarchy() -> None:
    print("3,049 items in 7 departments, 3 categories and a store: seconds for 10,000 draws")
    rng = np.random.default_rng(0)
    department = np.repeat(range(7), [216, 398, 823, 416, 149, 532, 515])
    category = np.array([0, 0, 0, 1, 1, 2, 2])[department]
    groups = [department == at for at in range(7)] + [category == at for at in range(3)]
    sums = np.array([*groups, np.ones_like(category)], float)
    means, r = rng.lognormal(0, 1, department.size), rng.uniform(0.5, 5, department.size)
    forecasts = sums @ means * rng.uniform(0.9, 1.1, len(sums))
    families = {"Poisson": dysc.Poisson(means), "NB": dysc.NegativeBinomial(r, r / (r + means))}
    for name, items in families.items():
        known = seconds(partial(sample, items, round(forecasts[-1]), 10_000))
        one = seconds(partial(sample, items, dysc.Poisson(forecasts[-1]), 10_000))
        tree = seconds(partial(sample, items, dysc.Poisson(forecasts), 10_000, sums=sums))
        print(f"  {name}: 11 forecasts {tree:.2f}, one forecast {one:.2f}, one total {known:.2f}")


def overlaps() -> None:
    print("Sums that overlap: microseconds a draw, of 1,000")
    rng = np.random.default_rng(0)
    for count, k, share in itertools.product([2, 3], [10, 50], [0.5, 0.2]):
        highs, sums = rng.uniform(0.1, 1, k), rng.uniform(0, 1, (count, k))
        call = partial(sample, dysc.Uniform(0, highs), share * sums @ highs, 1000, sums=sums)
        print(
            f"  {count} resources, {k} uniforms, at {share} of their sum: {1e3 * seconds(call):.0f}"
        )
    sums = np.vstack([np.eye(12 // n).repeat(n, axis=1) for n in (2, 3, 4, 6, 12)])
    for mean in [5, 100]:
        months = mean * rng.uniform(0.5, 1.5, 12)
        forecasts = dysc.Poisson(sums @ months * rng.uniform(0.8, 1.3, len(sums)))
        call = partial(sample, dysc.Poisson(months), forecasts, 1000, sums=sums)
        print(f"  12 months of about {mean}, 16 forecasts: {1e3 * seconds(call):.0f}")


def set_ups() -> None:
    print("Set-up: seconds")
    rng = np.random.default_rng(0)
    for k in [10_000, 100_000]:
        priors = dysc.Normal(rng.normal(size=k), rng.uniform(0.5, 2, k), low=-1)
        print(
            f"  {k:,} bounded normals: {seconds(partial(dysc.Sampler, priors, k, threads=1)):.2f}"
        )
    sizes = rng.uniform(0, 1, 100_000)
    for drawn in [1, 1000, 40_000]:
        spent = seconds(partial(dysc.calibrate, drawn * sizes / sizes.sum()))
        print(f"  calibrate {drawn:,} of 100,000 units: {spent:.2f}")
    factor = rng.normal(size=(1000, 1000))
    normals = dysc.MultivariateNormal(0, factor @ factor.T)
    draw = partial(sample, normals, np.ones(10), 1000, sums=rng.normal(size=(10, 1000)))
    print(f"  1,000 correlated normals under 10 sums, with 1,000 draws: {seconds(draw):.2f}")


def main() -> None:
    hierarchy()
    overlaps()
    set_ups()
    if sys.argv[1:] == ["sums"]:
        return
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rcc", "font.size": 9})
    task_sets()
    bernoullis(0.02)
    bernoullis(1)
    gammas()
    for draw in [poissons, lognormals]:
        figure = draw()
        for panel in figure.axes:
            panel.minorticks_off()
        figure.savefig(ROOT / f"docs/figures/dysc-{draw.__name__}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()

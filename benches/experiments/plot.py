"""Runs the experiments of Theis & Yosri (2022), prints their tables and draws docs/figures/*.svg.

Needs NumPy and Matplotlib.
"""

import io
import os
import subprocess
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
CARGO = ["--quiet", "--release", "-p", "rcc-benches", "--bin", "experiments"]
STYLES = {
    "rs": ("RS", "#999999", "-"),
    "greedy": ("Greedy RS", "#009e73", "-"),
    "mrc": ("MRC", "#e69f00", "-"),
    "pfr": ("PFR", "#d55e00", "-"),
    "orc": ("ORC", "#0072b2", "--"),
    "hybrid": ("Hybrid, shared grid", "#009e73", "-"),
    "fitted": ("Hybrid, fitted grid", "#cc79a7", "-"),
}


def run(name: str) -> NDArray[Any]:
    start = os.times()
    csv = subprocess.check_output(["cargo", "run", *CARGO, name], cwd=ROOT, text=True)
    end = os.times()
    cpu = end.children_user + end.children_system - start.children_user - start.children_system
    print(f"{name}: {end.elapsed - start.elapsed:.0f} s, {cpu:.0f} CPU-seconds")
    return np.genfromtxt(io.StringIO(csv), delimiter=",", names=True, dtype=None)


def curve(panel: Any, method: str, x: NDArray[Any], y: NDArray[Any]) -> None:
    label, color, line = STYLES[method]
    panel.plot(x, y, line, color=color, label=label, linewidth=3.5 if method == "rs" else 1.5)


def categorical() -> Figure:
    table = run("categorical")
    figure, panels = plt.subplots(1, 3, figsize=(10, 3.6), layout="constrained")
    for method in ["rs", "greedy", "mrc", "pfr", "orc"]:
        rows = table[table["method"] == method]
        limits = np.unique(rows["candidates"])
        variation, bits, iterations = (
            rows[column].reshape(-1, len(limits)).mean(axis=0)
            for column in ["variation", "bits", "iterations"]
        )
        curve(panels[0], method, bits, variation)
        curve(panels[1], method, limits, variation)
        curve(panels[2], method, limits, iterations)
        print(
            f"  {method:6} N={limits[-1]}: variation {variation[-1]:.4f},"
            f" {bits[-1]:.2f} bits, {iterations[-1]:.0f} iterations"
        )
    direct = table[table["method"] == "direct"]
    noise = direct["variation"].mean()
    print(f"  KL {direct['kl'].mean():.2f} bits; variation of direct draws {noise:.4f}")
    for panel in panels[:2]:
        panel.axhline(noise, color="black", linestyle=":", label="Direct draws")
    panels[0].set(xlabel="Coded bits a sample", ylabel="Total variation", yscale="log")
    panels[1].set(xlabel="Candidates N", ylabel="Total variation", xscale="log", yscale="log")
    panels[2].set(xlabel="Candidates N", ylabel="Mean iterations", xscale="log", yscale="log")
    return figure


def gaussian() -> Figure:
    table = run("gaussian")
    figure, panels = plt.subplots(2, 3, figsize=(10, 6), layout="constrained")
    for dimensions, (bits, mean, median) in enumerate(panels, start=1):
        for method in ["pfr", "orc", "hybrid", "fitted"]:
            rows = table[(table["method"] == method) & (table["dimensions"] == dimensions)]
            for panel, column in [
                (bits, "bits"),
                (mean, "iterations"),
                (median, "median"),
            ]:
                curve(panel, method, rows["spread"], rows[column])
            print("  ", dict(zip(rows.dtype.names or (), rows[-1].item(), strict=True)))
        information = dimensions / 2 * np.log2(1 + rows["spread"] ** 2)
        bits.plot(rows["spread"], information, "k:", label="Mean KL")
        bits.set(ylabel="Coded bits a sample")
        mean.set(ylabel="Mean iterations", yscale="log")
        median.set(ylabel="Median iterations", yscale="log")
        for panel in [bits, mean, median]:
            panel.set(xlabel="Spread of the means", xscale="log", title=f"D = {dimensions}")
    return figure


def label_ticks(panel: Any) -> None:
    panel.minorticks_off()
    for axis in [panel.xaxis, panel.yaxis]:
        if axis.get_scale() == "log":
            low, high = axis.get_view_interval()
            axis.set_major_locator(LogLocator(subs=[1, 2, 5] if high < 500 * low else [1]))
            axis.set_major_formatter("{x:g}")


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rcc", "font.size": 9})
    subprocess.run(["cargo", "build", *CARGO], cwd=ROOT, check=True)
    for draw in [categorical, gaussian]:
        figure = draw()
        for panel in figure.axes:
            label_ticks(panel)
        figure.legend(handles=figure.axes[0].lines, loc="outside upper center", ncols=6)
        figure.savefig(ROOT / f"docs/figures/{draw.__name__}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()

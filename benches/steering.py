"""Draws docs/figures/steering.svg and stage.svg, which explain steering. Needs Matplotlib.

The paths follow the formulas of docs/methods/steering.md in NumPy, and do not come from the coder.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

ROOT = Path(__file__).parents[1]
SHIFT, SCALE, STAGES = 1.5, 0.3, 24
# The variance that remains before each stage, and after the last.
REST = np.linspace(1, 0, STAGES + 1) ** 2
VARIANCES = -np.diff(REST)


def pull_for(scale: float) -> float:
    """The pull under which the sum ends with this deviation."""
    pulls = np.geomspace(1e3, 1e-3, 1000)
    ends = (VARIANCES / (1 + pulls[:, None] * REST[1:]) ** 2).sum(axis=1)
    return float(np.interp(scale**2, ends, pulls))


def paths(shift: float, pull: float) -> NDArray[np.float64]:
    """The sum after each stage, with a column for each of many seeds."""
    noise = np.random.default_rng(0).normal(size=(STAGES, 20_000))
    x = np.zeros((STAGES + 1, noise.shape[1]))
    for j, variance in enumerate(VARIANCES):
        strayed = x[j] - shift * (1 - REST[j])
        mean = np.sqrt(variance) * (shift - pull * strayed / (1 + pull * REST[j]))
        x[j + 1] = x[j] + np.sqrt(variance) * (mean + noise[j])
    return x


def steering() -> Figure:
    figure, panels = plt.subplots(
        1, 4, figsize=(9, 3.4), width_ratios=[3, 1, 3, 1], sharey=True, layout="constrained"
    )
    cases = [
        ("Left alone, the sum ends as the prior", "N(0, 1)", 0.0, 1.0, "C0"),
        ("Steered, it ends as the target", f"N({SHIFT}, {SCALE}²)", SHIFT, SCALE, "C1"),
    ]
    z = np.linspace(-3, 3, 301)
    for (title, law, shift, scale, colour), (walk, end) in zip(
        cases, panels.reshape(2, 2), strict=True
    ):
        x = paths(shift, pull_for(scale))
        walk.plot(1 - REST, x[:, 1:25], color=colour, alpha=0.3, lw=0.8)
        walk.plot(1 - REST, x[:, 0], ".-", color=colour, label="One seed, stage by stage")
        walk.plot([0, 1], [0, shift], "k--", lw=1, label="The straight path to the mean")
        walk.set(title=title, xlabel="From the first stage to the last", xlim=(0, 1))
        walk.legend(loc="lower left", frameon=False)
        counts, edges = np.histogram(x[-1], z[::5], density=True)
        end.stairs(counts, edges, orientation="horizontal", fill=True, color=colour, alpha=0.5)
        end.plot(np.exp(-(((z - shift) / scale) ** 2) / 2) / scale / np.sqrt(2 * np.pi), z, "k")
        end.set(title=law, xlabel="All seeds", xticks=[], xlim=(0, 1.45))
    panels[0].set(ylabel="The sum so far, for one element", ylim=(-3, 3))
    return figure


def stage() -> Figure:
    figure, panel = plt.subplots(figsize=(6, 3.6), layout="constrained")
    radius, mean, aim = 3.0, 1.6, 2.0
    angles = np.random.default_rng(1).uniform(0, 2 * np.pi, 40)
    words = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    chosen = words[np.abs(words[:, 0] - aim).argmin()]
    panel.plot(*words.T, ".", color="C0", label="Codewords, turned at random\nand scaled to r")
    panel.arrow(0, 0, mean, 0, width=0.03, head_width=0.18, length_includes_head=True, color="k")
    panel.text(mean / 2, 0.2, "The mean y", ha="center")
    panel.axvline(aim, color="C1", ls="--", label="The points that lie x along y")
    panel.plot(*chosen, "o", color="C1", ms=9, label="The codeword that is sent")
    panel.set_aspect("equal")
    panel.set_axis_off()
    figure.legend(loc="outside right center", frameon=False, labelspacing=1)
    return figure


if __name__ == "__main__":
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rcc"})
    for draw in steering, stage:
        draw().savefig(ROOT / f"docs/figures/{draw.__name__}.svg", metadata={"Date": None})

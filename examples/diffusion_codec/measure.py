"""Prints the tables of docs/diffusion-codec.md and draws its figures."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import codec
import matplotlib.pyplot as plt
import numpy as np
import skimage.data
from codec import Array, Compressed, Pixels
from container import File
from pictures import psnr
from PIL import Image, ImageDraw, ImageOps

import rcc

FIGURES = Path(__file__).resolve().parents[2] / "docs" / "figures"
PHOTOGRAPHS = ["astronaut", "chelsea", "coffee", "rocket"]
SIDE, QUALITY = 32, 55
COLOURS = {"auto": "#0072b2", "orc": "#d55e00", "WebP": "#009e73", "JPEG": "#999999"}
SETTINGS: dict[str, dict[str, int]] = {
    "WebP": {"method": 6},
    "JPEG": {"subsampling": 0, "optimize": True},
}
TABLE_PSNRS = [24, 28, 32]
STRIP_QUALITIES = [8, 12, 16, 20, 30, 50]


def photograph(name: str) -> Pixels:
    image = Image.fromarray(getattr(skimage.data, name)())
    return np.asarray(ImageOps.fit(image, (SIDE, SIDE), Image.Resampling.LANCZOS))


@contextmanager
def timed(label: str, coder: type) -> Iterator[None]:
    """Prints the block's CPU time, and the part spent in any method of `coder`."""
    names = {"__init__", "gaussian", "message", "finish"} & vars(coder).keys()
    seconds = dict.fromkeys(names, 0.0)

    def wrap(name: str) -> Callable[..., Any]:
        method = getattr(coder, name)

        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            seconds[name] -= time.process_time()
            result = method(*arguments, **keywords)
            seconds[name] += time.process_time()
            return result

        return wrapper

    wrappers: dict[str, Any] = {name: wrap(name) for name in names}
    start = time.process_time()
    with mock.patch.multiple(coder, **wrappers):
        yield
    whole, inside = time.process_time() - start, sum(seconds.values())
    print(f"{label}: {whole:.1f} s, of which rcc {inside:.3f} s ({inside / whole:.2%})")


def diffusion_runs(
    originals: list[Pixels], model: codec.Model, method: str
) -> list[list[Compressed]]:
    """Each photograph at every quality. The first is decompressed too."""
    with timed(f"{method}, compress {len(originals)}", rcc.Encoder):
        runs = [list(codec.compress(pixels, model, QUALITY, method)) for pixels in originals]
    with timed(f"{method}, decompress 1", rcc.Decoder):
        pixels, exact = codec.decompress(File.from_bytes(runs[0][-1].file.to_bytes()), model)
    assert exact and np.array_equal(pixels, runs[0][-1].pixels)
    bits = sum(8 * len(run[-1].file.message) for run in runs)
    print(f"{method}: {bits / sum(run[-1].kl_bits for run in runs):.2f} bits/KL")
    return runs


def diffusion_curve(pixels: Pixels, run: list[Compressed]) -> Array:
    return np.array([(len(step.file.to_bytes()), psnr(pixels, step.pixels)) for step in run])


def classical_curve(pixels: Pixels, name: str) -> Array:
    points = []
    for quality in range(0, 101, 5):
        Image.fromarray(pixels).save(file := io.BytesIO(), name, quality=quality, **SETTINGS[name])
        points.append((len(file.getvalue()), psnr(pixels, np.asarray(Image.open(file)))))
    return np.array(points)


def draw_curves(curves: dict[str, Array]) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rcc"})
    figure, panel = plt.subplots(figsize=(6, 3.6), layout="constrained")
    for name, curve in curves.items():
        panel.plot(*curve.T, color=COLOURS[name], label=name)
    panel.set(xlabel="Bytes in the file", ylabel="PSNR (dB)", xlim=(0, 1000), ylim=(16, 40))
    panel.grid(alpha=0.3)
    panel.legend(loc="lower right")
    figure.savefig(FIGURES / "diffusion-curve.svg", metadata={"Date": None})


def draw_strip(originals: list[Pixels], runs: list[list[Compressed]], steps: list[int]) -> None:
    zoomed = 3 * SIDE
    width, height = zoomed + 6, zoomed + 18
    strip = Image.new("RGB", (width * (len(steps) + 1), height * len(runs)), "white")
    for row, (pixels, run) in enumerate(zip(originals, runs, strict=True)):
        cells = [
            (step.pixels, f"{len(step.file.to_bytes())} B, {psnr(pixels, step.pixels):.1f} dB")
            for step in (run[count - 1] for count in steps)
        ]
        for column, (shown, label) in enumerate([*cells, (pixels, "Original")]):
            x, y = column * width + 3, row * height + 3
            strip.paste(
                Image.fromarray(shown).resize((zoomed, zoomed), Image.Resampling.NEAREST), (x, y)
            )
            ImageDraw.Draw(strip).text((x, y + zoomed + 1), label, "black")
    strip.save(FIGURES / "diffusion-strip.png", optimize=True)


def measure(model: codec.Model) -> None:
    originals = [photograph(name) for name in PHOTOGRAPHS]
    runs = {method: diffusion_runs(originals, model, method) for method in ["auto", "orc"]}
    curves = {name: np.mean(list(map(diffusion_curve, originals, runs[name])), 0) for name in runs}
    for name in SETTINGS:
        curves[name] = np.mean([classical_curve(pixels, name) for pixels in originals], 0)

    print("Bytes at", TABLE_PSNRS, "dB")
    for name, curve in curves.items():
        sizes, psnrs = curve.T
        print(name, np.interp(TABLE_PSNRS, psnrs, sizes, left=np.nan, right=np.nan).round())
    steps = [len(codec.timesteps(model, quality)) for quality in STRIP_QUALITIES]
    for quality, count in zip(STRIP_QUALITIES, steps, strict=True):
        size, decibels = curves["auto"][count - 1]
        print(f"quality {quality}: {count} steps, {size:.0f} bytes, {decibels:.1f} dB")
    FIGURES.mkdir(exist_ok=True)
    draw_curves(curves)
    draw_strip(originals, runs["auto"], steps)


if __name__ == "__main__":
    from network import Network

    measure(Network(codec.DEFAULT_MODEL))

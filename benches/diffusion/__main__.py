"""Prints the comparison of docs/examples/diffusion-codec.md.

python benches/diffusion PICTURES KEPT takes a folder of PNGs, whose sides are multiples of 8, and
a folder that keeps the runs, so that only missing ones are made.
"""

import io
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import diffusers
import numpy as np
import race
import torch
from baselines import Array
from diffusers.models.attention_processor import Attention, AttnProcessor
from PIL import Image
from race import Race

import rcc

GOALS = 24, 28
DENSITY = 1.5
"""The example's steps a level of quality. DiffC did best with as many, on other pictures."""
ATOMS = 16, 8, 4, 1
MOST_SEARCHED_PASSES = 100
"""With one atom, a longer run keeps the pace that was best with four."""


def load() -> race.Denoiser:
    """The example's model, in the form that is fastest on a CPU with bfloat16."""
    torch.set_num_threads(1)
    pipeline = diffusers.DDPMPipeline.from_pretrained("google/ddpm-cifar10-32")
    pipeline.unet.to(torch.bfloat16, memory_format=torch.channels_last)
    for module in pipeline.unet.modules():
        if isinstance(module, Attention):
            module.set_processor(AttnProcessor())
    model = rcc.diffusion.Pipeline(pipeline)
    return lambda x, sigma: np.asarray(model.denoise(torch.tensor(x), sigma), np.float64)


def ours(picture: Race, goal: float, density: float, method: str = "budget") -> tuple[float, float]:
    def run(seed: int) -> race.Run:
        inputs = picture.x0, picture.denoise, race.sigmas(density), seed
        for sent in rcc.diffusion.encode_steps(*inputs, method=method, check=False):
            yield len(sent.data), sent.estimate

    return picture.result(f"rcc {density:g} {method}", run, goal)


def turbo_ddcm(picture: Race, goal: float) -> list[tuple[float, float]]:
    """The bytes and passes at the best pace of each of ATOMS."""
    pace, results = picture.first_pace(goal), []
    for atoms in ATOMS:
        if atoms > 1 or picture.turbo_ddcm(atoms, pace, goal)[1] <= MOST_SEARCHED_PASSES:
            pace = picture.best_pace(atoms, pace, goal)
        results.append(picture.turbo_ddcm(atoms, pace, goal))
    return results


def within(results: list[tuple[float, float]], passes: float) -> tuple[float, float]:
    """The fewest bytes for so many passes, between the two settings around that number."""
    sizes, counts = np.array(sorted(results, key=lambda result: result[1])).T
    least = np.interp(np.log(passes), np.log(counts), np.minimum.accumulate(sizes))
    return float(least), passes


def avif(x0: Array) -> tuple[Array, Array]:
    """The curves of whole files, and of their coded data alone, with the sizes rising."""
    image = Image.fromarray(np.rint((x0[0] + 1) * 127.5).astype(np.uint8).transpose(1, 2, 0))
    points = []
    for subsampling in "4:4:4", "4:2:0":
        save = partial(image.save, speed=0, subsampling=subsampling, advanced={"tune": "psnr"})
        for quality in range(0, 70, 3):
            save(file := io.BytesIO(), "AVIF", quality=quality, max_threads=1)
            decoded = np.asarray(Image.open(file)).transpose(2, 0, 1) / 127.5 - 1
            data, decibels = file.getvalue(), race.psnr(x0, decoded)
            points.append((len(data), len(data) - data.index(b"mdat") - 4, decibels))
            if decibels > max(GOALS):
                break
    table = np.array(sorted(points))
    table = table[table[:, 2] == np.maximum.accumulate(table[:, 2])]
    return table[:, [0, 2]], table[:, [1, 2]]


def measure(picture: Race) -> dict[tuple[str, int], tuple[float, float]]:
    results: dict[tuple[str, int], tuple[float, float]] = {}
    files, payloads = avif(picture.x0)
    # A run to the higher goal serves the lower too.
    for goal in reversed(GOALS):
        default, turbo = ours(picture, goal, DENSITY), turbo_ddcm(picture, goal)
        rows = {
            "rcc": default,
            "rcc, faithful": ours(picture, goal, DENSITY, "auto"),
            "DiffC": picture.diffc(DENSITY, goal),
            "Turbo-DDCM, equal passes": within(turbo, default[1]),
            "Turbo-DDCM, best": min(turbo),
            "AVIF": (race.reach(files, goal)[0], 0),
            "AVIF, coded data": (race.reach(payloads, goal)[0], 0),
        }
        results |= {(name, goal): result for name, result in rows.items()}
    return results


def main(pictures: Path, kept: Path) -> None:
    denoise, table = load(), defaultdict(list)
    for path in sorted(pictures.glob("*.png")):
        x0 = np.asarray(Image.open(path).convert("RGB")).transpose(2, 0, 1)[None] / 127.5 - 1
        for row, result in measure(Race(x0, denoise, kept / path.stem)).items():
            table[row].append(result)
    for (name, goal), results in table.items():
        sizes, passes = np.array(results).T
        print(f"{goal} dB, {name}: {sizes.mean():.1f} bytes, {passes.mean():.0f} passes", end="; ")
        print("each", *sizes.round().astype(int))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

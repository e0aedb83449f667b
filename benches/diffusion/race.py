"""Runs coders on one picture, keeps their curves, and searches for Turbo-DDCM's best setting."""

import json
import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import baselines
import numpy as np
from baselines import Array

Denoiser = Callable[[Array, float], Array]
Coder = Callable[[Array], tuple[Array, float]]
"""Takes a step's shift, in deviations. Gives the noise that the decoder gets, and the bits."""
Run = Iterator[tuple[float, Array]]
"""The bytes so far and the model's estimate, after each pass of the model."""

GRID = 4
"""Turbo-DDCM's bits a level of quality are tried at so many values an octave."""


def sigmas(density: float) -> Array:
    """The example's noise levels, with `density` steps a level of quality."""
    return 100 / np.arange(5, 100, 1 / density, dtype=np.float64) ** 2


def simulate(x0: Array, denoise: Denoiser, levels: Array, coder: Coder) -> Run:
    """The loop of `rcc.diffusion`, around another coder."""
    sample, estimate, snr, bits = np.zeros_like(x0), np.zeros_like(x0), 0.0, 0.0
    for sigma in levels.tolist():
        kept, snr = snr * sigma**2, 1 / sigma**2
        std = sigma * math.sqrt(1 - kept)
        noise, cost = coder((1 - kept) / std * (x0 - estimate).ravel())
        sample = kept * sample + (1 - kept) * estimate + std * noise.reshape(x0.shape)
        estimate, bits = denoise(sample, sigma), bits + cost
        yield bits / 8, estimate


def psnr(x0: Array, estimate: Array) -> float:
    """Of 8-bit pixels."""
    error = np.rint((estimate + 1) * 127.5) - (x0 + 1) * 127.5
    return 10 * math.log10(255**2 / np.mean(error**2))


def reach(curve: Array, goal: float) -> tuple[float, float]:
    """The bytes and passes at which a curve first has `goal` dB, between two of its points."""
    sizes, psnrs = curve.T
    if not (reached := np.flatnonzero(psnrs >= goal)).size:
        return math.inf, math.inf
    around = np.arange(max(reached[0] - 1, 0), reached[0] + 1)
    place = float(np.interp(goal, psnrs[around], around))
    return float(np.interp(place, around, sizes[around])), place + 1


@dataclass(frozen=True)
class Race:
    x0: Array
    denoise: Denoiser
    folder: Path
    """Keeps each run's curve, so that only missing ones are made."""

    def result(
        self, name: str, run: Callable[[int], Run], goal: float, most: float = math.inf
    ) -> tuple[float, float]:
        """The bytes and passes to `goal` dB. A run is given up at `most` bytes."""
        path = self.folder / f"{name}.json"
        points = json.loads(path.read_text()) if path.exists() else []
        if not any(size > most or decibels >= goal for size, decibels in points):
            points = []
            for size, estimate in run(zlib.crc32(name.encode())):
                points.append((size, psnr(self.x0, estimate)))
                if size > most or points[-1][1] >= goal:
                    break
            self.folder.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(points))
        return reach(np.array(points), goal)

    def peer(self, coder: Callable[..., tuple[Array, float]], density: float, seed: int) -> Run:
        seeded = partial(coder, rng=np.random.default_rng(seed))
        return simulate(self.x0, self.denoise, sigmas(density), seeded)

    def diffc(self, density: float, goal: float) -> tuple[float, float]:
        return self.result(f"diffc {density:g}", partial(self.peer, baselines.diffc, density), goal)

    def turbo_ddcm(
        self, atoms: int, pace: int, goal: float, most: float = math.inf
    ) -> tuple[float, float]:
        """Its steps are so close that a level of quality gets 2**(pace / GRID) bits."""
        density = 2 ** (pace / GRID) / baselines.turbo_ddcm_bits(atoms)
        run = partial(self.peer, partial(baselines.turbo_ddcm, atoms=atoms), density)
        return self.result(f"turbo {atoms} {pace}", run, goal, most)

    def first_pace(self, goal: float) -> int:
        """A little more than DiffC spends on a level."""
        size, passes = self.diffc(1.5, goal)
        return round(GRID * math.log2(1.15 * 8 * size / (passes / 1.5)))

    def best_pace(self, atoms: int, pace: int, goal: float) -> int:
        """Walks from `pace` until both its neighbours need more bytes."""
        least, _ = self.turbo_ddcm(atoms, pace, goal)
        for direction in 1, -1:
            while (size := self.turbo_ddcm(atoms, pace + direction, goal, least)[0]) < least:
                least, pace = size, pace + direction
        return pace

"""The reverse process that both sides run, and the words of its messages.

Write snr = 1 / sigma**2. A step from x to a higher snr keeps the share kept = snr / next snr of x:

    q = N(kept * x + (1 - kept) * x0, (1 - kept) / next snr)

Its prior is the same with the model's estimate in place of x0. The sample stays in doubles on the
host, where rcc needs it anyway, so that only the model's own rounding can differ between machines.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._convert import reals
from .._like import converter
from ..errors import ArgumentError

Array = NDArray[np.float64]
Denoiser = Callable[[Any, float], Any]

# Messages that were written rest on these. docs/diffusion.md has the layout.
DTYPES = ["float64", "float32", "float16", "bfloat16"]
SHARES = [(1, 0.84, 0.71, 0.59)[number % 4] / 2 ** (number // 4) for number in range(32)]


class Word(IntEnum):
    STEP = 0
    END = 1
    CHECKPOINT = 2
    LAST_STEP = 3
    STRIDE = 4


@dataclass(frozen=True, eq=False)
class State:
    """Where the process stands after a step."""

    estimate: Any
    """The model's estimate of x0."""
    sample: Any
    """x0 and noise."""
    sigma: float
    """The deviation of that noise."""
    steps: int
    """The steps so far, each with one pass of the model."""


class Process:
    """The sample and the estimate. `like` has the type, dtype and device that the model takes."""

    def __init__(self, denoise: Denoiser, shape: tuple[int, ...], like: Any) -> None:
        self._denoise, self._convert = denoise, converter(like)
        self.sample: Array = np.zeros(shape)
        self.estimate: Array = self.sample
        self.sigma, self.steps = math.inf, 0

    def part_way(self, sigma: float, share: float) -> float:
        """The noise after a share of the rise in snr, and so of the KL, of a step to `sigma`."""
        if share == 1:
            return sigma
        return 1 / math.sqrt(share / (sigma * sigma) + (1 - share) / (self.sigma * self.sigma))

    def prior(self, sigma: float) -> tuple[Array, float, float]:
        """The mean and deviation of a step to `sigma`, and the estimate's share in that mean."""
        kept = (sigma / self.sigma) * (sigma / self.sigma)
        mean = kept * self.sample + (1 - kept) * self.estimate
        return mean, sigma * math.sqrt(1 - kept), 1 - kept

    def advance(self, sample: Array, sigma: float) -> State:
        # The model may write into its input, and use its output again.
        output = self._denoise(self._convert(sample.copy()), sigma)
        estimate = finite(output, f"denoise(x, {sigma:.4g})")
        if estimate.shape != sample.shape:
            raise ArgumentError(f"denoise gave the shape {estimate.shape} for {sample.shape}")
        self.sample, self.estimate, self.sigma = sample, estimate, sigma
        self.steps += 1
        arrays = self._convert(estimate.copy()), self._convert(sample.copy())
        return State(*arrays, sigma, self.steps)


def finite(values: Any, name: str) -> Array:
    """A copy in doubles on the host."""
    array = np.array(reals(values, name), np.float64)
    if not np.isfinite(array).all():
        raise ArgumentError(f"{name} has values that are NaN or infinite")
    return array


def falling(sigmas: ArrayLike) -> list[float]:
    """The noise levels, less the 0 with which samplers end theirs."""
    array = finite(sigmas, "sigmas")
    levels = array[array != 0]
    if array.ndim != 1 or not levels.size or array[-1] < 0 or (np.diff(array) >= 0).any():
        raise ArgumentError("sigmas must be a row of positive numbers, each below the one before")
    return [float(level) for level in levels]

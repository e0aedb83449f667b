"""Writing the steps of a reverse process."""

import copy
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Seed, integer
from .._convert import real
from .._encoder import Encoder
from ..errors import ArgumentError
from ._process import DTYPES, SHARES, Array, Denoiser, Process, State, Word, falling, finite
from ._steering import PLENTY, Budgets, gains, next_stride, share_for, step_kl_bits

RESERVE = 48
"""The fewest bits that are worth another step."""
END_BITS = 16


@dataclass(frozen=True, eq=False)
class Encoded(State):
    """A whole message, and the state that it decodes to."""

    data: bytes
    error: float
    """The estimate's mean squared error, weighted if there are weights."""


def encode(x0: Any, denoise: Denoiser, sigmas: ArrayLike, seed: Seed, **options: Any) -> Encoded:
    """Compresses `x0`. This is the last result of `encode_steps`, which has the options."""
    return deque(encode_steps(x0, denoise, sigmas, seed, **options), maxlen=1).pop()


def encode_steps(
    x0: Any,
    denoise: Denoiser,
    sigmas: ArrayLike,
    seed: Seed,
    *,
    max_bytes: int | None = None,
    max_error: float | None = None,
    weights: ArrayLike | None = None,
    checkpoint_bytes: int | None = None,
    method: str = "budget",
    effort: int = 5,
    check: bool = True,
) -> Iterator[Encoded]:
    """Yields a whole message after each step, up to the last of `sigmas` or the first limit.

    Args:
        x0: An array or tensor of floats. The model's inputs and the results have its type, dtype
            and device.
        denoise: `denoise(x, sigma)` estimates x0 from x = x0 + sigma * noise.
        sigmas: Falling noise levels. Those that would carry only a few bits are passed over.
        seed: As for `rcc.Encoder`, and so are `effort` and `check`.
        max_bytes: The most that the message may take. The last step goes as far as the bytes that
            are left allow, to a sigma between two of `sigmas`.
        max_error: Stops at the first step whose mean squared error is no greater.
        weights: How much each element's squared error counts, from 0. They broadcast to `x0`, and
            the decoder needs to know nothing of them.
        checkpoint_bytes: Adds a checkpoint after the first step, and then after every so many
            bytes, so that the start of the message decodes too.
        method: "budget" gives the shortest message. With a method of `rcc.Encoder`, such as
            "auto", each sample is a draw of x0 + sigma * noise.
    """
    target, levels = finite(x0, "x0"), falling(sigmas)
    like = x0 if hasattr(x0, "dtype") else target
    dtype = str(getattr(like.dtype, "name", like.dtype)).rpartition(".")[2].lower()
    if dtype not in DTYPES or not target.size:
        raise ArgumentError(f"x0 has {target.size} elements of {dtype}, but must hold floats")
    most_bits = PLENTY if max_bytes is None else min(8 * integer(max_bytes, "max_bytes"), PLENTY)
    goal = 0.0 if max_error is None else real(max_error, "max_error")
    if not goal >= 0:
        raise ArgumentError(f"max_error is {goal}, but must be 0 or more")
    spacing = None if checkpoint_bytes is None else integer(checkpoint_bytes, "checkpoint_bytes")
    if weights is not None and method != "budget":
        raise ArgumentError('weights need the method "budget": they bend the samples off their law')
    importance = None if weights is None else _importance(weights, target.shape)

    process = Process(denoise, target.shape, like)
    writer = _Writer(seed, method, effort, check, most_bits)
    writer.encoder.index(DTYPES.index(dtype), len(DTYPES))
    error, step_bits, checkpoint_at = math.inf, 0, 0
    while levels:
        before, aim = writer.encoder.bits, target - process.estimate
        if importance is not None:
            # Where will it end, if steps keep their size, and the error falls with the noise?
            steps_left = writer.stride * max(most_bits - before, 0) // max(step_bits, 1)
            last_sigma = levels[min(steps_left, len(levels) - 1)]
            if process.steps and goal:
                # What is left to the model doubles its error, and the goal must allow for that.
                fall = goal * importance.mean() / (2 * error)
                last_sigma = max(last_sigma, process.sigma * math.sqrt(fall))
            aim *= gains(importance, levels[0], min(last_sigma, levels[0]))
        if (step := writer.step(process, aim, levels)) is None:
            break
        state, levels = process.advance(*step), levels[writer.stride :]
        error = float(np.average(np.square(process.estimate - target), weights=importance))
        yield Encoded(**vars(state), data=writer.message, error=error)
        if writer.ended or error <= goal:
            return
        step_bits = writer.encoder.bits - before
        if spacing is not None and writer.encoder.bits >= checkpoint_at:
            checkpoint_at = writer.checkpoint() + 8 * spacing
    if not process.steps:
        count = f"{writer.excess} " if writer.excess else ""
        raise ArgumentError(f"the size leaves no room: the first step needs {count}more bytes")


def _importance(weights: ArrayLike, shape: tuple[int, ...]) -> Array:
    values = finite(weights, "weights")
    try:
        values = np.broadcast_to(values, shape)
    except ValueError:
        raise ArgumentError(f"weights has shape {values.shape}, but x0 has {shape}") from None
    if values.min() < 0 or values.max() == 0:
        raise ArgumentError("weights must be 0 or more, and not all 0")
    scaled: Array = values / values.max()
    return scaled


class _Writer:
    """A message that could end after any step, within `most_bits`."""

    def __init__(self, seed: Seed, method: str, effort: int, check: bool, most_bits: int) -> None:
        self._budgets = Budgets() if method == "budget" else None
        self._most_bits = most_bits
        self.encoder = Encoder(seed, "auto" if self._budgets else method, effort, check=check)
        self.message, self.stride, self.ended = b"", 1, False
        self.excess = 0
        """By how many bytes the last try of a step was too long."""

    def checkpoint(self) -> int:
        """Adds one if a step could still follow. Gives the bits so far."""
        if self._most_bits - self.encoder.bits >= 2 * RESERVE:
            self.encoder.index(Word.CHECKPOINT)
            self.encoder.checkpoint()
        return self.encoder.bits

    def step(self, process: Process, aim: Array, ahead: list[float]) -> tuple[Array, float] | None:
        """Sends a step, and gives its sample and sigma, unless none fits."""
        if process.steps and self._most_bits - self.encoder.bits < RESERVE:
            return None
        stride = next_stride(aim, process.sigma, ahead, self.stride)
        if stride != self.stride:
            self.encoder.index(Word.STRIDE)
            self.encoder.index(stride - 1)
        self.stride, sigma = stride, ahead[stride - 1]
        kl_bits = step_kl_bits(aim, process.sigma, sigma)
        room = self._most_bits - self.encoder.bits
        # A step may come with a tag of the check, or cost more than its KL foretells.
        for spare in 0, 24, room // 2, room:
            # A budget holds a step that goes a little too far. Nothing holds a faithful one.
            usable = room - spare if self._budgets else (room - spare - 24) / 1.2
            self.ended = share_for(usable - RESERVE, kl_bits, aim.size) < 1
            trial, end = copy.copy(self.encoder), sigma
            trial.index(Word.LAST_STEP if self.ended else Word.STEP)
            if self.ended:
                share = share_for(usable, kl_bits, aim.size) * (1.15 if self._budgets else 1)
                number = min(sum(each > share for each in SHARES), len(SHARES) - 1)
                trial.index(number, len(SHARES))
                end = process.part_way(sigma, SHARES[number])
            # The end of a message may take two bits more after one step than after another.
            bits = self._most_bits - trial.bits - 2 - spare - (0 if self.ended else END_BITS)
            mean, std, pull = process.prior(end)
            if self._budgets is None:
                sample = trial.gaussian(mean + pull * aim, std, mean, std)
            else:
                try:
                    sample = self._budgets.send(trial, pull * aim, mean, std, bits, self.ended)
                except ArgumentError:
                    # The least budget grows with the array, and only the step knows it.
                    if bits > RESERVE:
                        raise
                    break
            whole = copy.copy(trial)
            if not self.ended:
                whole.index(Word.END)
            if whole.bits <= self._most_bits:
                self.encoder, self.message = trial, whole.finish()
                return sample, end
            self.excess = (whole.bits - self._most_bits) // 8
        return None

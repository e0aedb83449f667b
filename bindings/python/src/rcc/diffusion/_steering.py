"""The encoder's choices: how far a step goes, where it aims, and how many bits it gets."""

import bisect
import math

import numpy as np

from .._encoder import Encoder
from ._process import Array

PLENTY = 1 << 60
"""A budget that every step stays under. It then takes about the bits that reach its target."""
LEAST_KL_BITS, MERGED_KL_BITS = 16.0, 40.0
MOST_FIXED_BITS, MOST_FIXED_ELEMENTS = 160, 1 << 16


def step_kl_bits(aim: Array, sigma: float, next_sigma: float) -> float:
    """The KL of a step whose x0 lies `aim` from the estimate."""
    return float(np.square(aim).sum()) * (next_sigma**-2 - sigma**-2) / (2 * math.log(2))


def share_for(bits: float, kl_bits: float, count: int) -> float:
    """About what share of a step on `count` elements those bits can send, up to 1.

    A step of much KL an element widens its prior, and then costs only the logarithm of it.
    """
    nats, kl = (2 * math.log(2) * each / count for each in (bits / 1.1, kl_bits))
    return 1 if nats >= math.log1p(kl) else math.expm1(nats) / kl if nats > 0 else 0


def next_stride(aim: Array, sigma: float, ahead: list[float], stride: int) -> int:
    """How many of the levels `ahead` the step takes at once.

    A step of a few bits would cost twice that, and a pass of the model. A new stride costs bits
    too, so the last one stays while it will do.
    """

    def cost(level: float) -> float:
        return step_kl_bits(aim, sigma, level)

    if stride <= len(ahead) and LEAST_KL_BITS <= cost(ahead[stride - 1]) <= 2 * MERGED_KL_BITS:
        return stride
    return max(bisect.bisect(ahead, MERGED_KL_BITS, key=cost), 1)


def gains(weights: Array, sigma: float, last_sigma: float) -> Array:
    """How much of its error each element aims to mend, for weights from 0 to 1.

    The least weighted error has the noise last_sigma**2 / weight in an element. So it follows x0
    down to that noise, and is then left to the model. To hold it back from the start would cost
    more: what the model has made up by then is dear to undo.
    """
    trust = weights * (sigma / last_sigma) ** 2
    return trust / (trust + 1 - weights)


class Budgets:
    """Sends steps that move towards their targets, and are not draws from them.

    A step that finds its own length has to state it, which is a tenth of a short step. A budget
    costs almost nothing to repeat. So short steps keep one until it is far from what they need.
    """

    def __init__(self) -> None:
        self._fixed = 0

    def send(
        self, encoder: Encoder, shift: Array, mean: Array, std: float, room: int, fill: bool
    ) -> Array:
        """A sample near mean + shift, for at most `room` bits, or with `fill` for all of them."""
        needed = 1.1 * float(np.square(shift / std).sum()) / (2 * math.log(2))
        # With more bits an element, or more than it needs, a step must not pass its target.
        faint = LEAST_KL_BITS <= needed <= shift.size / 2
        if faint and not fill and needed <= MOST_FIXED_BITS and shift.size <= MOST_FIXED_ELEMENTS:
            if not needed / 1.6 < self._fixed < needed * 1.6:
                self._fixed = 2 ** round(math.log2(needed))
            room, fill = min(room, self._fixed), True
        # A target that the bits cannot reach makes the step spend them all.
        reach = 3 if faint and fill else 1
        return encoder.gaussian(mean + reach * shift, std, mean, std, bits=room)

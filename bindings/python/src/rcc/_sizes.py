"""Sizes without encoding."""

from ctypes import byref, c_double

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._coder import options
from ._native import call, library
from ._steps import address, gaussian


def kl_bits(
    q_mean: ArrayLike, q_std: ArrayLike, p_mean: ArrayLike = 0.0, p_std: ArrayLike = 1.0
) -> NDArray[np.float64]:
    """KL(target||prior) of each element, in the shape to which the four arrays broadcast.

    >>> kl_bits(q_mean=[0.0, 2.0], q_std=1.0).round(2).tolist()
    [0.0, 2.89]
    """
    step = gaussian(None, None, q_mean=q_mean, q_std=q_std, p_mean=p_mean, p_std=p_std)
    arguments = *step.arguments.values(), address(step.sample), step.sample.size
    call(library.rcc_kl_bits, *arguments, locate=step.locate)
    return step.sample


def estimate_bits(
    q_mean: ArrayLike,
    q_std: ArrayLike,
    p_mean: ArrayLike = 0.0,
    p_std: ArrayLike = 1.0,
    *,
    method: str = "auto",
    effort: int = 5,
    threads: int | None = None,
    check: bool = True,
) -> float:
    """About how many bits `encode_gaussian` would give its whole message, without any search.

    The method "orc" has no estimate.
    """
    settings, bits = options(threads, check, method, effort), c_double()
    step = gaussian(None, None, q_mean=q_mean, q_std=q_std, p_mean=p_mean, p_std=p_std)
    step.call(library.rcc_step_estimate, (settings,), (step.sample.size, byref(bits)))
    return bits.value

"""Sizes without encoding."""

from ctypes import byref, c_double
from typing import Any, cast

from numpy.typing import ArrayLike

from ._coder import options
from ._distributions import is_torch
from ._native import Handle, call, library
from ._send import step_of
from ._steps import Step, address, gaussian
from .errors import ArgumentError

# The header, the check and the last byte of a message.
_ENVELOPE_BITS = 49


def kl_bits(
    q_mean: ArrayLike, q_std: ArrayLike, p_mean: ArrayLike = 0.0, p_std: ArrayLike = 1.0
) -> Any:
    """KL(target||prior) of each element, in the shape to which the four arrays broadcast.

    It is a float64 array, or a torch tensor with a gradient if one of them requires that.

    >>> kl_bits(q_mean=[0.0, 2.0], q_std=1.0).round(2).tolist()
    [0.0, 2.89]
    """
    step = gaussian(None, None, q_mean=q_mean, q_std=q_std, p_mean=p_mean, p_std=p_std)
    arguments = *step.arguments.values(), address(step.sample), step.sample.size
    call(library.rcc_kl_bits, *arguments, locate=step.locate)
    arrays = q_mean, q_std, p_mean, p_std
    if not any(
        hasattr(type(array), "new_tensor") and cast(Any, array).requires_grad for array in arrays
    ):
        return step.sample
    from ._distributions.gradient import gaussian_bits, with_value

    return with_value(step.sample, gaussian_bits(*arrays))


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
    step = gaussian(None, None, q_mean=q_mean, q_std=q_std, p_mean=p_mean, p_std=p_std)
    return _estimate(step, options(threads, check, method, effort))


def rate(
    q: Any,
    p: Any,
    *,
    method: str = "auto",
    effort: int = 5,
    threads: int | None = None,
    check: bool = True,
) -> Any:
    """About how many bits `encode` would give its whole message, as a loss to train on.

    For two distributions of torch it is a tensor, whose gradient is the KL's, times what the coder
    takes for a bit of KL. Where torch has no formula for the KL, that gradient comes from fresh
    draws of its generator. For other distributions it is a float.
    """
    if is_torch(q) != is_torch(p):
        raise ArgumentError("q and p must both be torch's, for a gradient, or neither")
    step = step_of(None, None, method, q=q, p=p)
    bits = _estimate(step, options(threads, check, method, effort))
    if not is_torch(q):
        return bits
    from ._distributions.gradient import total_bits, with_value

    kl = total_bits(q, p)
    # A ratio above 1.5 comes from bits that a message takes whatever its KL.
    slope = ((bits - _ENVELOPE_BITS) / kl.detach().clamp(min=1)).clamp(1, 1.5)
    return with_value(bits, slope * kl)


def _estimate(step: Step, settings: Handle) -> float:
    step.call(library.rcc_step_estimate, (settings,), (step.sample.size, byref(bits := c_double())))
    return bits.value

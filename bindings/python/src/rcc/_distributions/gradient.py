"""KLs that torch can differentiate."""

import contextlib
import math
from typing import Any

import torch
from torch import distributions as kinds

from ..errors import ArgumentError
from .of_torch import unwrapped

# A KL without a formula is the mean over about so many values.
_VALUES, _MOST_DRAWS = 1 << 14, 256


def with_value(value: Any, function: Any) -> Any:
    """A tensor that has `value`, and the gradient of `function`."""
    value = torch.as_tensor(value, dtype=function.dtype, device=function.device)
    return value + (function - function.detach())


def gaussian_bits(*arrays: Any) -> Any:
    """The KL of each element, for `q_mean`, `q_std`, `p_mean` and `p_std`. One is a tensor."""
    tensors = [array for array in arrays if getattr(array, "requires_grad", False)]
    dtype = torch.float64 if any(t.dtype == torch.float64 for t in tensors) else torch.float32
    q_mean, q_std, p_mean, p_std = (
        torch.as_tensor(array, dtype=dtype, device=tensors[0].device) for array in arrays
    )
    # Elements whose deviations are 0 are not sent.
    live = p_std != 0
    q_std, p_std = torch.where(live, q_std, 1.0), torch.where(live, p_std, 1.0)
    shift, scale = (q_mean - p_mean) / p_std, q_std / p_std
    return ((shift**2 + scale**2 - 1) / 2 - scale.log()) / math.log(2)


def total_bits(q: Any, p: Any) -> Any:
    """KL(q||p) of all elements, by torch's formula if it has one, and else from fresh draws."""
    q, p = unwrapped(q), unwrapped(p)
    shape = torch.broadcast_shapes(*(d.batch_shape + d.event_shape for d in (q, p)))
    with contextlib.suppress(NotImplementedError):
        # The formula is infinite wherever the target has any mass outside the prior's support.
        if (nats := _sum(kinds.kl_divergence(_expanded(q, shape), _expanded(p, shape)))).isfinite():
            return nats / math.log(2)
    draws = min(_MOST_DRAWS, _VALUES // max(1, math.prod(shape)) + 1)
    # Torch refuses a value outside the support, unless it was told not to look.
    with contextlib.suppress(ValueError):
        if (nats := _drawn(_expanded(q, shape), p, draws)).isfinite():
            return nats / math.log(2)
    raise ArgumentError("the KL has no gradient: q has mass outside p's support, or it overflows")


def _sum(terms: Any) -> Any:
    return terms.sum(dtype=torch.promote_types(terms.dtype, torch.float32))


def _expanded(distribution: Any, shape: Any) -> Any:
    batch = shape[: len(shape) - len(distribution.event_shape)]
    return distribution if distribution.batch_shape == batch else distribution.expand(batch)


def _drawn(q: Any, p: Any, draws: int) -> Any:
    z = q.rsample((draws,)) if q.has_rsample else q.sample((draws,))
    log_q, log_p = q.log_prob(z), p.log_prob(z)
    if q.has_rsample:
        return (_sum(log_q) - _sum(log_p)) / draws
    # No gradient flows through such a draw, so the target's comes from its score.
    excess = (log_q - log_p).detach()
    return with_value(_sum(excess), _sum(excess * log_q - log_p)) / draws

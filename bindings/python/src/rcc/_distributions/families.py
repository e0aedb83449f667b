"""The functions of torch's common families.

Torch lacks some and loses the far tails in others. A message must decode alike with SciPy and
without, so that serves only where there is no formula.
"""

import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import distributions as kinds

from ..errors import ArgumentError
from .forms import Continuous, Doubles, Function
from .inverse import solve

Standard = tuple[Function, Function, Function, Function]
"""The `cdf`, `sf`, `ppf` and `isf` at the location 0 and the scale 1."""


def on_arrays(function: Any) -> Function:
    """A function of tensors as one of arrays."""
    return lambda x: function(torch.from_numpy(np.array(x))).detach().numpy()


def _symmetric(tail: Function, inverse: Function) -> Standard:
    """From the mass above a positive value, and the value that has a mass below 1/2 above it."""

    def cdf(x: Doubles) -> Any:
        return abs((x > 0) - tail(abs(x)))

    def ppf(u: Doubles) -> Any:
        return np.copysign(inverse(np.minimum(u, 1 - u)), u - 0.5)

    return cdf, lambda x: cdf(-x), ppf, lambda u: -ppf(u)


_erf, _erfc, _erfinv, _ndtri = (
    on_arrays(getattr(torch.special, name)) for name in ("erf", "erfc", "erfinv", "ndtri")
)
_CAUCHY = _symmetric(lambda x: np.arctan2(1, x) / np.pi, lambda u: 1 / np.tan(np.pi * u))
_LAPLACE = _symmetric(lambda x: np.exp(-x) / 2, lambda u: -np.log(2 * u))
LOGISTIC = _symmetric(lambda x: 1 / (1 + np.exp(x)), lambda u: np.log((1 - u) / u))
_NORMAL = _symmetric(lambda x: _erfc(x / 2**0.5) / 2, lambda u: -_ndtri(u))
_EXPONENTIAL: Standard = (
    lambda x: -np.expm1(-x.clip(0)),
    lambda x: np.exp(-x.clip(0)),
    lambda u: -np.log1p(-u),
    lambda u: -np.log(u),
)
_GUMBEL: Standard = (
    lambda x: np.exp(-np.exp(-x)),
    lambda x: -np.expm1(-np.exp(-x)),
    lambda u: -np.log(-np.log(u)),
    lambda u: -np.log(-np.log1p(-u)),
)
_HALF_CAUCHY: Standard = (
    lambda x: np.arctan(x.clip(0)) * 2 / np.pi,
    lambda x: np.arctan2(1, x.clip(0)) * 2 / np.pi,
    lambda u: np.tan(np.pi / 2 * u),
    lambda u: 1 / np.tan(np.pi / 2 * u),
)
_HALF_NORMAL: Standard = (
    lambda x: _erf(x.clip(0) / 2**0.5),
    lambda x: _erfc(x.clip(0) / 2**0.5),
    lambda u: _erfinv(u) * 2**0.5,
    lambda u: -_ndtri(u / 2),
)
_UNIFORM: Standard = lambda x: x.clip(0, 1), lambda x: 1 - x.clip(0, 1), np.array, lambda u: 1 - u


def _of_scipy(name: str, *shapes: Any) -> Standard:
    if not importlib.util.find_spec("scipy"):
        raise ArgumentError(f"torch has no `cdf` for its {name} distribution: install SciPy")
    from scipy import stats

    law, arrays = getattr(stats, name), [np.asarray(shape, float) for shape in shapes]
    return (
        lambda x: law.cdf(x, *arrays),
        lambda x: law.sf(x, *arrays),
        lambda u: law.ppf(u, *arrays),
        lambda u: law.isf(u, *arrays),
    )


def _gamma(a: Any) -> Standard:
    if importlib.util.find_spec("scipy"):
        return _of_scipy("gamma", a)
    cdf = on_arrays(lambda x: torch.special.gammainc(a, x.clip(0)))
    sf = on_arrays(lambda x: torch.special.gammaincc(a, x.clip(0)))
    ends = np.zeros(a.shape), np.full(a.shape, np.inf)

    def quantile(below: Doubles, above: Doubles) -> Doubles:
        # The lesser mass has the more digits.
        is_low = below < above
        goal = np.where(is_low, below, -above)
        return solve(lambda x: np.where(is_low, cdf(x), -sf(x)), goal, *ends, shared=False)

    return cdf, sf, lambda u: quantile(u, 1 - u), lambda u: quantile(1 - u, u)


# The standard functions of a distribution, its location and its scale.
FAMILIES: dict[type, Callable[[Any], tuple[Standard, Any, Any]]] = {
    kinds.Beta: lambda d: (_of_scipy("beta", d.concentration1, d.concentration0), 0, 1),
    kinds.Cauchy: lambda d: (_CAUCHY, d.loc, d.scale),
    kinds.Exponential: lambda d: (_EXPONENTIAL, 0, 1 / d.rate),
    kinds.Gamma: lambda d: (_gamma(d.concentration), 0, 1 / d.rate),
    kinds.Gumbel: lambda d: (_GUMBEL, d.loc, d.scale),
    kinds.HalfCauchy: lambda d: (_HALF_CAUCHY, 0, d.scale),
    kinds.HalfNormal: lambda d: (_HALF_NORMAL, 0, d.scale),
    kinds.Laplace: lambda d: (_LAPLACE, d.loc, d.scale),
    kinds.Normal: lambda d: (_NORMAL, d.loc, d.scale),
    kinds.StudentT: lambda d: (_of_scipy("t", d.df), d.loc, d.scale),
    kinds.Uniform: lambda d: (_UNIFORM, d.low, d.high - d.low),
}


def placed(shape: tuple[int, ...], standard: Standard, loc: Any, scale: Any) -> Continuous:
    """At a location and a scale. A scale that is not positive gives NaN, which is refused."""
    cdf, sf, ppf, isf = standard
    loc, scale = np.asarray(loc), np.where(scale > 0, scale, np.nan)
    return Continuous(
        shape,
        lambda z: cdf((z - loc) / scale),
        lambda z: sf((z - loc) / scale),
        lambda u: loc + scale * ppf(u),
        lambda u: loc + scale * isf(u),
    )

"""The distributions of torch.

Torch lacks many quantile functions, and loses the far tails in others. So the common families use
SciPy's functions where it is installed. All are evaluated on the CPU, in double precision.
"""

import functools
import importlib.util
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import distributions as kinds

from .._convert import reals
from ..errors import ArgumentError
from .forms import Bits, Continuous, Correlated, Doubles, Form, Function, Normal, Symbols
from .inverse import solve
from .of_arrays import dependent, discrete

# SciPy's name for a family, and its parameters there.
_FAMILIES: dict[type, tuple[str, Callable[[Any], tuple[Any, ...]]]] = {
    kinds.Beta: ("beta", lambda d: (d.concentration1, d.concentration0)),
    kinds.Cauchy: ("cauchy", lambda d: (d.loc, d.scale)),
    kinds.Exponential: ("expon", lambda d: (0.0, 1 / d.rate)),
    kinds.Gamma: ("gamma", lambda d: (d.concentration, 0.0, 1 / d.rate)),
    kinds.Gumbel: ("gumbel_r", lambda d: (d.loc, d.scale)),
    kinds.HalfCauchy: ("halfcauchy", lambda d: (0.0, d.scale)),
    kinds.HalfNormal: ("halfnorm", lambda d: (0.0, d.scale)),
    kinds.Laplace: ("laplace", lambda d: (d.loc, d.scale)),
    kinds.Normal: ("norm", lambda d: (d.loc, d.scale)),
    kinds.StudentT: ("t", lambda d: (d.df, d.loc, d.scale)),
    kinds.Uniform: ("uniform", lambda d: (d.low, d.high - d.low)),
}


def read(distribution: Any, name: str) -> Form:
    """The form of the target "q" or the prior "p"."""
    distribution = unwrapped(distribution)
    family = _family(distribution)
    if family is kinds.Normal:
        return Normal(reals(distribution.loc, name), reals(distribution.scale, name))
    if family in (kinds.MultivariateNormal, kinds.LowRankMultivariateNormal):
        return Correlated(distribution)
    if family is kinds.Bernoulli:
        return Bits(reals(distribution.probs, name))
    if family is kinds.Categorical:
        return Symbols(reals(distribution.probs, name))
    distribution = _in_doubles(distribution)
    if family is kinds.TransformedDistribution:
        steps, base = distribution.transforms, unwrapped(distribution.base_dist)
        if _family(base) is kinds.Normal and all(type(t) is kinds.AffineTransform for t in steps):
            mean, std = base.loc, base.scale
            for step in steps:
                mean, std = step(mean), std * abs(step.scale)
            return Normal(mean.numpy(), std.numpy())
    return _continuous(distribution, name)


def unwrapped(distribution: Any) -> Any:
    """Without `Independent`, which changes no draw."""
    while isinstance(distribution, kinds.Independent):
        distribution = distribution.base_dist
    return distribution


def dtype_and_device(distribution: Any) -> tuple[Any, Any]:
    """The widest dtype of its parameters, and their device. Plain numbers lie on the CPU."""
    parts, tensors = [distribution], []
    for part in parts:
        if isinstance(part, (kinds.Distribution, kinds.Transform)):
            parts.extend(value for key, value in vars(part).items() if key != "_cached_x_y")
        elif isinstance(part, list):
            parts.extend(part)
        elif isinstance(part, torch.Tensor) and part.is_floating_point():
            tensors.append(part)
    tensors = tensors or [torch.empty(0)]
    dtype = functools.reduce(torch.promote_types, (tensor.dtype for tensor in tensors))
    return dtype, min(tensors, key=lambda tensor: tensor.is_cpu).device


def _family(distribution: Any) -> type:
    """The class that gives a distribution its law. A subclass may only add other things."""
    lineage = type(distribution).__mro__
    return next(kind for kind in lineage if {"log_prob", "cdf", "icdf"} & vars(kind).keys())


def _in_doubles(value: Any) -> Any:
    """A copy on the CPU, in double precision, which takes values outside its support."""
    if isinstance(value, torch.Tensor):
        return value.detach().cpu().double() if value.is_floating_point() else value.cpu()
    if type(value) in (list, tuple):
        return type(value)(map(_in_doubles, value))
    if isinstance(value, weakref.ref):
        # A transform keeps its inverse so, and makes it again.
        return None
    if not isinstance(value, (kinds.Distribution, kinds.Transform)):
        return value
    copy = object.__new__(type(value))
    vars(copy).update({key: _in_doubles(part) for key, part in vars(value).items()})
    vars(copy)["_validate_args"] = False
    return copy


def _continuous(distribution: Any, name: str) -> Continuous:
    distribution = unwrapped(distribution)
    family = _family(distribution)
    shape = (*distribution.batch_shape, *distribution.event_shape)
    if family in _FAMILIES and importlib.util.find_spec("scipy"):
        from scipy import stats

        law, parameters = _FAMILIES[family]
        arrays = [np.asarray(value) for value in parameters(distribution)]
        functions = (getattr(getattr(stats, law), key) for key in ("cdf", "sf", "ppf", "isf"))
        return Continuous(shape, *(functools.partial(_given, f, arrays) for f in functions))
    if type(distribution).cdf is kinds.TransformedDistribution.cdf:
        form = _continuous(distribution.base_dist, name)
        for transform in distribution.transforms:
            form = _transformed(form, transform, shape, name)
        return form
    if distribution.event_shape:
        raise dependent(name)
    if family is kinds.MixtureSameFamily:
        weights = distribution.mixture_distribution.probs.numpy()
        parts = _continuous(distribution.component_distribution, name)
        return _mixture(weights / weights.sum(-1, keepdims=True), parts, shape)
    return _own(distribution, shape, name)


def _given(function: Any, parameters: list[Doubles], x: Doubles) -> Any:
    return function(x, *parameters)


def _on_arrays(function: Any) -> Function:
    return lambda x: function(torch.from_numpy(np.array(x))).detach().numpy()


def _own(distribution: Any, shape: tuple[int, ...], name: str) -> Continuous:
    """By the functions that torch has for it."""
    kind = type(distribution)
    try:
        support = distribution.support
    except NotImplementedError:
        support = kinds.constraints.real
    if support.is_discrete:
        raise discrete(name)
    low, high = (
        np.asarray(getattr(support, key, end), float)
        for key, end in (("lower_bound", -np.inf), ("upper_bound", np.inf))
    )
    has_cdf, has_icdf = (
        getattr(kind, f) is not getattr(kinds.Distribution, f) for f in ("cdf", "icdf")
    )
    if not (has_cdf or has_icdf and name == "p"):
        remedy = "install SciPy, which has" if _family(distribution) in _FAMILIES else "give it"
        raise ArgumentError(
            f"{name} is a {kind.__name__}, which has no `cdf` in torch: {remedy} one"
        )
    cdf = _within(_on_arrays(distribution.cdf), low, high, 0.0)
    if has_icdf:
        return Continuous.of(shape, cdf, _on_arrays(distribution.icdf))
    return Continuous.of(shape, cdf, lambda u: solve(cdf, _spread(u, shape), low, high, not shape))


def _spread(x: Doubles, shape: tuple[int, ...]) -> Doubles:
    return np.broadcast_to(x, np.broadcast_shapes(np.shape(x), shape))


def _within(mass: Function, low: Doubles, high: Doubles, below: float) -> Function:
    """A `cdf` or an `sf`, for any value. It is `below` up to `low`."""
    return lambda z: np.where(z <= low, below, np.where(z >= high, 1 - below, mass(z)))


def _transformed(base: Continuous, transform: Any, shape: tuple[int, ...], name: str) -> Continuous:
    try:
        rises = np.asarray(transform.sign) > 0
    except NotImplementedError:
        kind = type(transform).__name__
        raise ArgumentError(f"{name} has a {kind}, which is not monotone by element") from None
    forward, back = _on_arrays(transform), _on_arrays(transform.inv)

    def either(rising: Function, falling: Function, x: Doubles) -> Any:
        if rises.all() or not rises.any():
            return rising(x) if rises.all() else falling(x)
        return np.where(rises, rising(x), falling(x))

    def ppf(mass: Doubles) -> Any:
        return forward(either(base.ppf, base.isf, mass))

    def isf(mass: Doubles) -> Any:
        return forward(either(base.isf, base.ppf, mass))

    with np.errstate(all="ignore"):
        low, high = ppf(np.zeros(shape)), isf(np.zeros(shape))
    cdf = _within(lambda z: either(base.cdf, base.sf, back(z)), low, high, 0.0)
    sf = _within(lambda z: either(base.sf, base.cdf, back(z)), low, high, 1.0)
    return Continuous(shape, cdf, sf, ppf, isf)


def _mixture(weights: Doubles, parts: Continuous, shape: tuple[int, ...]) -> Continuous:
    def mixed(mass: Function, z: Doubles) -> Any:
        return np.einsum("...k,...k", weights, mass(np.asarray(z)[..., None]))

    def inverse(mass: Function, quantile: Function, sign: int, goal: Doubles) -> Doubles:
        # The mixture's quantile lies among those of its parts.
        goal = _spread(goal, shape)
        ends = quantile(goal[..., None])
        return solve(lambda z: sign * mass(z), sign * goal, ends.min(-1), ends.max(-1), not shape)

    cdf, sf = functools.partial(mixed, parts.cdf), functools.partial(mixed, parts.sf)
    ppf = functools.partial(inverse, cdf, parts.ppf, 1)
    return Continuous(shape, cdf, sf, ppf, functools.partial(inverse, sf, parts.isf, -1))

"""The distributions of torch. All are evaluated on the CPU, in double precision."""

import functools
import weakref
from typing import Any

import numpy as np
import torch
from torch import distributions as kinds

from .._convert import reals
from ..errors import ArgumentError
from . import vectors
from .families import FAMILIES, LOGISTIC, on_arrays, placed
from .forms import Bits, Continuous, Doubles, Form, Function, Normal, Symbols
from .inverse import solve
from .of_arrays import dependent, discrete


def read(distribution: Any, name: str) -> Form:
    """The form of the target "q" or the prior "p"."""
    distribution = unwrapped(distribution)
    family = _family(distribution)
    if family is kinds.Normal:
        return Normal(reals(distribution.loc, name), reals(distribution.scale, name))
    if family in (kinds.MultivariateNormal, kinds.LowRankMultivariateNormal):
        return vectors.read(distribution, name)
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
    while _family(distribution) is kinds.Independent:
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


def _family(distribution: Any, keys: Any = ("sample", "rsample", "cdf", "icdf")) -> type:
    """The class that gives a distribution its law. A subclass may only add other things."""
    lineage = type(distribution).__mro__
    return next(kind for kind in lineage if kind in FAMILIES or vars(kind).keys() & keys)


def _has(distribution: Any, function: str) -> bool:
    """Whether it has one, other than that of a class whose draws it has changed."""
    kind = _family(distribution, ("sample", "rsample", function))
    return kind is not kinds.Distribution and function in vars(kind)


def _in_doubles(value: Any) -> Any:
    """A copy on the CPU, in double precision, which takes values outside its support."""
    if isinstance(value, torch.Tensor):
        return value.detach().cpu().double() if value.is_floating_point() else value.cpu()
    if type(value) in (list, tuple):
        return type(value)(map(_in_doubles, value))
    if isinstance(value, weakref.ref):
        # A transform keeps its inverse so, and makes it again.
        return None
    if isinstance(value, kinds.Categorical):
        # From its logits they would round otherwise than those that an earlier call has cached.
        return kinds.Categorical(_in_doubles(value.probs), validate_args=False)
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
    if family in FAMILIES:
        return placed(shape, *FAMILIES[family](distribution))
    if family is kinds.TransformedDistribution:
        base, transforms = unwrapped(distribution.base_dist), distribution.transforms
        form = _continuous(base, name)
        if transforms and _is_logistic(base, transforms[0]):
            form, transforms = placed(shape, LOGISTIC, 0, 1), transforms[1:]
        for transform in transforms:
            form = _transformed(form, transform, shape, name)
        return form
    if distribution.event_shape:
        raise dependent(name)
    if family is kinds.MixtureSameFamily:
        weights = distribution.mixture_distribution.probs.numpy()
        parts = _continuous(distribution.component_distribution, name)
        return _mixture(weights, parts, np.broadcast_shapes(shape, weights.shape[:-1]))
    return _own(distribution, shape, name)


def _is_logistic(base: Any, transform: Any) -> bool:
    """Whether it is spelt as in torch's manual, by way of a uniform that has no upper tail."""
    is_unit = _family(base) is kinds.Uniform and (base.low == 0).all() and (base.high == 1).all()
    return bool(is_unit) and type(transform.inv) is kinds.SigmoidTransform


def _own(distribution: Any, shape: tuple[int, ...], name: str) -> Continuous:
    """By the functions that torch has for it."""
    try:
        support = distribution.support
    except NotImplementedError:
        support = kinds.constraints.real
    if support.is_discrete:
        raise discrete(name)
    low, high = (
        np.broadcast_to(np.asarray(getattr(support, key, end), float), shape)
        for key, end in (("lower_bound", -np.inf), ("upper_bound", np.inf))
    )
    has_icdf = _has(distribution, "icdf")
    if not (_has(distribution, "cdf") or has_icdf and name == "p"):
        kind = type(distribution).__name__
        raise ArgumentError(
            f"{name} is a {kind}, which has no `cdf` for its own draws: give it one"
        )
    cdf = _within(on_arrays(distribution.cdf), low, high, 0.0)
    if has_icdf:
        return Continuous.of(shape, cdf, on_arrays(distribution.icdf))
    return Continuous.of(shape, cdf, lambda u: solve(cdf, u, low, high, not shape))


def _within(mass: Function, low: Doubles, high: Doubles, below: float) -> Function:
    """A `cdf` or an `sf`, for any value. It is `below` up to `low`."""
    return lambda z: np.where(z <= low, below, np.where(z >= high, 1 - below, mass(z)))


def _transformed(base: Continuous, transform: Any, shape: tuple[int, ...], name: str) -> Continuous:
    kind = type(transform).__name__
    try:
        rises = np.asarray(transform.sign) > 0
    except NotImplementedError:
        raise ArgumentError(f"{name} has a {kind}, which is not monotone by element") from None
    forward, back = on_arrays(transform), on_arrays(transform.inv)

    def either(rising: Function, falling: Function, x: Doubles) -> Any:
        if rises.all() or not rises.any():
            return rising(x) if rises.all() else falling(x)
        return np.where(rises, rising(x), falling(x))

    def ppf(mass: Doubles) -> Any:
        return forward(either(base.ppf, base.isf, mass))

    def isf(mass: Doubles) -> Any:
        return forward(either(base.isf, base.ppf, mass))

    with np.errstate(all="ignore"):
        if (base.ppf(np.zeros(shape)) < getattr(transform.domain, "lower_bound", -np.inf)).any():
            raise ArgumentError(f"{name} has a {kind} of values that lie outside its domain")
        low, high = ppf(np.zeros(shape)), isf(np.zeros(shape))
    cdf = _within(lambda z: either(base.cdf, base.sf, back(z)), low, high, 0.0)
    sf = _within(lambda z: either(base.sf, base.cdf, back(z)), low, high, 1.0)
    return Continuous(shape, cdf, sf, ppf, isf)


def _mixture(weights: Doubles, parts: Continuous, shape: tuple[int, ...]) -> Continuous:
    def mixed(mass: Function, z: Doubles) -> Any:
        return np.einsum("...k,...k", weights, mass(np.asarray(z)[..., None]))

    def inverse(mass: Function, quantile: Function, sign: int, goal: Doubles) -> Doubles:
        # The mixture's quantile lies among those of its parts.
        ends = quantile(np.asarray(goal + np.zeros(shape))[..., None])
        return solve(lambda z: sign * mass(z), sign * goal, ends.min(-1), ends.max(-1), not shape)

    cdf, sf = functools.partial(mixed, parts.cdf), functools.partial(mixed, parts.sf)
    ppf = functools.partial(inverse, cdf, parts.ppf, 1)
    return Continuous(shape, cdf, sf, ppf, functools.partial(inverse, sf, parts.isf, -1))

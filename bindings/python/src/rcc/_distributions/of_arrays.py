"""SciPy's distributions, old style and new, and any object with their functions."""

import sys
from typing import Any

import numpy as np

from .._convert import reals
from ..errors import ArgumentError
from . import vectors
from .forms import Bits, Continuous, Form, Normal


def read(distribution: Any, name: str) -> Form:
    """The form of the target "q" or the prior "p"."""
    stats = sys.modules.get("scipy.stats")
    if stats is not None and (form := _special(stats, distribution, name)):
        return form
    if isinstance(distribution, type) or getattr(distribution, "numargs", 0) > 0:
        raise ArgumentError(f"{name} is a family of distributions: call it with its parameters")
    cdf, ppf, isf = (
        next(filter(None, (getattr(distribution, key, None) for key in keys)), None)
        for keys in (["cdf"], ["ppf", "icdf"], ["isf", "iccdf"])
    )
    needed, middle = (cdf, 0.0) if name == "q" else (ppf, 0.5)
    if not callable(needed):
        functions = "`cdf`" if name == "q" else "`ppf` or `icdf`"
        raise ArgumentError(
            f"{name} is of type {type(distribution).__name__}, but must be a distribution of torch"
            f" or SciPy, or have {functions}"
        )
    with np.errstate(all="ignore"):
        shape = np.shape(needed(np.array(middle)))
    return Continuous.of(tuple(shape), cdf or needed, ppf or needed, isf)


def _special(stats: Any, distribution: Any, name: str) -> Form | None:
    """The form of one of SciPy's that has a step of its own, or none at all."""
    is_frozen = isinstance(distribution, stats.distributions.rv_frozen)
    family = distribution.dist if is_frozen else distribution
    lineage = {
        kind.__name__ for kind in type(family).__mro__ if kind.__module__.startswith("scipy.")
    }

    def parameters(**defaults: float) -> list[Any]:
        given = dict(zip(defaults, getattr(distribution, "args", ()), strict=False))
        given |= getattr(distribution, "kwds", {})
        return [reals(value, f"{name}'s {key}") for key, value in (defaults | given).items()]

    if type(family) is type(stats.norm):
        return Normal(*parameters(loc=0.0, scale=1.0))
    if "Normal" in lineage:
        return Normal(reals(family.mean(), name), reals(family.standard_deviation(), name))
    if "multivariate_normal_frozen" in lineage:
        return vectors.read(distribution, name)
    if type(family) is type(stats.bernoulli):
        p, loc = parameters(p=np.nan, loc=0.0)
        if not loc.any():
            return Bits(p)
    if lineage & {"rv_discrete", "DiscreteDistribution"}:
        raise discrete(name)
    if lineage & {"multi_rv_frozen", "multi_rv_generic"}:
        raise dependent(name)
    return None


def discrete(name: str) -> ArgumentError:
    """The refusal of a discrete distribution that has no step."""
    return ArgumentError(
        f"{name} is discrete, but no Bernoulli or categorical: give its probabilities to"
        " `Encoder.categorical`"
    )


def dependent(name: str) -> ArgumentError:
    """The refusal of a joint distribution that has no step."""
    return ArgumentError(
        f"the elements of {name} depend on each other, as only a multivariate normal's may: send"
        " them in steps, each given those before"
    )

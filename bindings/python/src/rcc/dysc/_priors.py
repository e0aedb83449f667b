"""The priors of variables."""

import math
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .._header import RCC
from ._numbers import Numbers, frozen, rounding


@dataclass(frozen=True, eq=False)
class Prior:
    """A distribution, renormalised between the inclusive bounds `low` and `high`.

    Parameters and bounds broadcast against each other. The shape (k,) stands for k variables, and
    (P, k) for k variables in each of P problems. Types are checked here, and values by `sample`.
    """

    _: KW_ONLY
    low: ArrayLike | None = None
    high: ArrayLike | None = None

    _family: ClassVar[int]
    _rounding: float = field(init=False, repr=False)
    """That of the numbers that decide which totals are possible."""
    _arguments: tuple[Numbers, ...] = field(init=False, repr=False)
    """The parameters in the order of C, and then the bounds."""

    def __post_init__(self) -> None:
        values = vars(self)
        given = values.copy()
        parameters: tuple[str, ...] = self.__match_args__
        for name, value in values.items():
            if type(value) is not float and (value is not None or name in parameters):
                values[name] = frozen(value, f"{type(self).__name__}'s {name}")
        values["_rounding"] = rounding([given[name] for name in self._bounds()])
        values["_arguments"] = (
            *[values[name] for name in parameters],
            -math.inf if self.low is None or "low" in parameters else self.low,
            math.inf if self.high is None or "high" in parameters else self.high,
        )

    def _bounds(self) -> tuple[str, ...]:
        """The names of the fields that bound its values."""
        return "low", "high"

    def __eq__(self, other: object) -> bool:
        if not (isinstance(other, Prior) and type(other) is type(self)):
            return NotImplemented
        return self is other or all(map(np.array_equal, self._arguments, other._arguments))

    def __hash__(self) -> int:
        # Adding 0 turns -0.0 into 0.0, to which it is equal.
        return hash(tuple(np.add(each, 0.0).tobytes() for each in self._arguments))


@dataclass(frozen=True, eq=False)
class Normal(Prior):
    """Normal, with the standard deviation `std`."""

    mean: ArrayLike
    std: ArrayLike
    _family = RCC["FAMILY_NORMAL"]

    def _bounds(self) -> tuple[str, ...]:
        has_spread = self.std != 0 if type(self.std) is float else np.all(self.std)
        return ("low", "high") if has_spread else ("low", "high", "mean")


@dataclass(frozen=True, eq=False)
class MultivariateNormal(Prior):
    """k correlated normals, whose `covariance` of shape (k, k) or (P, k, k) may be singular.

    They take no bounds, and share a sum only with normals that have none.
    """

    mean: ArrayLike
    covariance: ArrayLike
    _family = RCC["FAMILY_MULTIVARIATE_NORMAL"]

    def _bounds(self) -> tuple[str, ...]:
        return "mean", "covariance"


@dataclass(frozen=True, eq=False)
class Exponential(Prior):
    """Exponential, with the mean `1 / rate`."""

    rate: ArrayLike
    _family = RCC["FAMILY_EXPONENTIAL"]


@dataclass(frozen=True, eq=False)
class Gamma(Prior):
    """Gamma, with the mean `shape * scale`."""

    shape: ArrayLike
    scale: ArrayLike
    _family = RCC["FAMILY_GAMMA"]


@dataclass(frozen=True, eq=False)
class LogNormal(Prior):
    """The exponential of a normal of mean `mu` and standard deviation `sigma`."""

    mu: ArrayLike
    sigma: ArrayLike
    _family = RCC["FAMILY_LOG_NORMAL"]


@dataclass(frozen=True, eq=False)
class Beta(Prior):
    """Beta on [0, 1], with the mean `a / (a + b)`."""

    a: ArrayLike
    b: ArrayLike
    _family = RCC["FAMILY_BETA"]


@dataclass(frozen=True, eq=False)
class Uniform(Prior):
    """Continuous and uniform from `low` to `high`."""

    low: ArrayLike = field()
    high: ArrayLike = field()
    _family = RCC["FAMILY_UNIFORM"]


@dataclass(frozen=True, eq=False)
class IntegerUniform(Prior):
    """Each whole number from `low` to `high`, both included, is equally likely."""

    low: ArrayLike = field()
    high: ArrayLike = field()
    _family = RCC["FAMILY_INTEGER_UNIFORM"]


@dataclass(frozen=True, eq=False)
class Poisson(Prior):
    """Poisson, with this `mean`."""

    mean: ArrayLike
    _family = RCC["FAMILY_POISSON"]


@dataclass(frozen=True, eq=False)
class Binomial(Prior):
    """The successes in `n` trials of probability `p`."""

    n: ArrayLike
    p: ArrayLike
    _family = RCC["FAMILY_BINOMIAL"]


@dataclass(frozen=True, eq=False)
class NegativeBinomial(Prior):
    """The failures before success number `r`, in trials of probability `p`, as in SciPy."""

    r: ArrayLike
    p: ArrayLike
    _family = RCC["FAMILY_NEGATIVE_BINOMIAL"]


@dataclass(frozen=True, eq=False)
class Bernoulli(Prior):
    """1 with probability `p`, and otherwise 0.

    That holds before the total is given, and not after. To draw units with probabilities of your
    own, take the priors from `calibrate`.
    """

    p: ArrayLike
    _family = RCC["FAMILY_BERNOULLI"]


@dataclass(frozen=True, eq=False)
class Categorical(Prior):
    """The integers 0, 1, ... in proportion to the last axis of `probabilities`."""

    probabilities: ArrayLike
    _family = RCC["FAMILY_CATEGORICAL"]

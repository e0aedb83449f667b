"""The forms in which the steps take a distribution."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._convert import Index, Reals

Doubles = NDArray[np.float64]
Function = Callable[[Doubles], Any]


@dataclass
class Normal:
    """Independent normal elements."""

    mean: Reals
    std: Reals


@dataclass
class Correlated:
    """Normal vectors, with the Cholesky factor of their covariance."""

    mean: Reals
    root: Doubles


@dataclass
class Bits:
    """Each bit's probability of a one."""

    p: Reals


@dataclass
class Symbols:
    """A row of probabilities for each symbol drawn."""

    p: Reals


@dataclass
class Continuous:
    """Any other independent elements, by functions whose parameters broadcast to `shape`.

    They have SciPy's names: `sf` is 1 - `cdf`, and `ppf` and `isf` are the inverses of those.
    """

    shape: Index
    cdf: Function
    sf: Function
    ppf: Function
    isf: Function

    @classmethod
    def of(
        cls, shape: Index, cdf: Function, ppf: Function, isf: Function | None = None
    ) -> "Continuous":
        """With the upper tail by subtraction, where it has no function of its own."""
        return cls(shape, cdf, lambda z: 1 - cdf(z), ppf, isf or (lambda mass: ppf(1 - mass)))


Form = Normal | Correlated | Bits | Symbols | Continuous

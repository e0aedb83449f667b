"""Priors from inclusion probabilities."""

import numpy as np
from numpy.typing import ArrayLike

from .._native import call, library
from .._steps import address
from ..errors import ArgumentError
from ._numbers import frozen, rounding
from ._priors import Bernoulli


def calibrate(probabilities: ArrayLike) -> Bernoulli:
    """The priors whose units, given their total, are drawn with these probabilities, to 1e-9.

    That total is the sum of the probabilities, which must be a whole number. They may be 0 or 1.
    The shape is (k,), or (P, k) for P problems.

    >>> calibrate([0.2, 0.8]).p.round(4)
    array([0.3333, 0.6667])
    """
    priors = np.array(frozen(probabilities, "probabilities"))
    if priors.ndim not in (1, 2):
        raise ArgumentError(f"probabilities has shape {priors.shape}, but must be (k,) or (P, k)")
    epsilon = rounding(probabilities)
    for units in np.atleast_2d(priors):
        call(library.rcc_dysc_calibrate, address(units), units.size, epsilon)
    return Bernoulli(priors)

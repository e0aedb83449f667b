"""Draws of independent variables, given their sum.

>>> from rcc import dysc
>>> result = dysc.sample([dysc.Poisson(5)] * 5, total=100, draws=1000, seed=0)
>>> result.values.shape, result.exact, set(result.values.sum(axis=1).tolist())
((1000, 5), True, {100})
"""

from ._calibrate import calibrate
from ._priors import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Exponential,
    Gamma,
    IntegerUniform,
    LogNormal,
    MultivariateNormal,
    NegativeBinomial,
    Normal,
    Poisson,
    Prior,
    Uniform,
)
from ._sample import Draws, Sampler, sample

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Draws",
    "Exponential",
    "Gamma",
    "IntegerUniform",
    "LogNormal",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "Poisson",
    "Prior",
    "Sampler",
    "Uniform",
    "calibrate",
    "sample",
]

"""The multivariate normals of torch and SciPy."""

from typing import Any

import numpy as np

from .._convert import FLOAT64, reals
from .._steps import within
from ..errors import ArgumentError
from .forms import Correlated, Doubles, Normal

_MAX_SIZE = 4096


def read(source: Any, name: str) -> Correlated | Normal:
    """One with a diagonal covariance is an ordinary normal."""

    def doubles(value: Any, own_axes: int) -> Doubles:
        array = reals(value, name)
        # What was only broadcast is factorised once.
        batch = array.strides[: array.ndim - own_axes]
        return np.asarray(array[tuple(slice(None if step else 1) for step in batch)], FLOAT64)

    mean = reals(source.mean, name)
    identity = np.eye(within(mean.shape[-1], _MAX_SIZE, "the size of a vector"))
    if hasattr(source, "cov_factor"):
        factor, variances = doubles(source.cov_factor, 2), doubles(source.cov_diag, 1)
        root = _cholesky(factor @ factor.swapaxes(-1, -2) + variances[..., None] * identity, name)
    elif hasattr(source, "cov"):
        root = _cholesky(doubles(source.cov, 2), name)
    else:
        root = doubles(source.scale_tril, 2)
    if (root * (1 - identity)).any():
        return Correlated(mean, root)
    return Normal(mean, root.diagonal(0, -2, -1))


def _cholesky(covariance: Doubles, name: str) -> Doubles:
    try:
        return np.asarray(np.linalg.cholesky(covariance), FLOAT64)
    except np.linalg.LinAlgError:
        raise ArgumentError(f"the covariance of {name} must be positive definite") from None

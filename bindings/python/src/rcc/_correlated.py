"""The step of multivariate normals. NumPy does the factorisations that the library needs."""

import math
from typing import Any

import numpy as np

from ._convert import FLOAT64, Index, reals
from ._distributions.forms import Correlated, Doubles, Form, Normal
from ._steps import MAX_ELEMENTS, Step, allocate, broadcast, contiguous, gaussian, within
from .errors import ArgumentError, LimitError

_MAX_SIZE = 4096


def correlated(forms: dict[str, Form], shape: Any) -> Step:
    """The step of the prior "p", and of the target "q" if there is one. One is multivariate."""
    try:
        arrays: dict[str, Doubles] = {}
        for name, form in forms.items():
            arrays |= {f"{name}_{key}": value for key, value in _read(form, name).items()}
        if not any(key.endswith("root") for key in arrays):
            return gaussian(shape, None, **arrays)
        return _step(arrays, shape)
    except MemoryError as error:
        raise LimitError("there is no memory to factorise the covariances") from error


def _read(form: Form, name: str) -> dict[str, Doubles]:
    """The `mean`, and the covariance's Cholesky factor as `root`, or as `std` if it is diagonal."""

    def doubles(value: Any, own_axes: int) -> Doubles:
        array = reals(value, name)
        # What was only broadcast is factorised once.
        batch = array.strides[: array.ndim - own_axes]
        return np.asarray(array[tuple(slice(None if step else 1) for step in batch)], FLOAT64)

    if isinstance(form, Normal):
        return {"mean": np.asarray(form.mean, FLOAT64), "std": np.asarray(form.std, FLOAT64)}
    if not isinstance(form, Correlated):
        raise ArgumentError(f"{name} must be normal, since the other is a multivariate normal")
    source = form.source
    mean = np.asarray(reals(source.mean, name), FLOAT64)
    identity = np.eye(within(mean.shape[-1], _MAX_SIZE, "the size of a vector"))
    if hasattr(source, "cov_factor"):
        factor, variances = doubles(source.cov_factor, 2), doubles(source.cov_diag, 1)
        root = _cholesky(factor @ factor.swapaxes(-1, -2) + variances[..., None] * identity, name)
    elif hasattr(source, "cov"):
        root = _cholesky(doubles(source.cov, 2), name)
    else:
        root = doubles(source.scale_tril, 2)
    if (root * (1 - identity)).any():
        return {"mean": mean, "root": root}
    return {"mean": mean, "std": root.diagonal(0, -2, -1)}


def _cholesky(covariance: Doubles, name: str) -> Doubles:
    try:
        return np.asarray(np.linalg.cholesky(covariance), FLOAT64)
    except np.linalg.LinAlgError:
        raise ArgumentError(f"the covariance of {name} must be positive definite") from None


def _step(arrays: dict[str, Doubles], shape: Any) -> Step:
    shapes = {
        key: it.shape[:-1] if key.endswith("root") else it.shape for key, it in arrays.items()
    }
    joint = broadcast(shapes, shape)
    within(math.prod(joint), MAX_ELEMENTS, "the step's element count")
    size = joint[-1]
    for key, array in arrays.items():
        if not key.endswith("mean"):
            if not (np.isfinite(array).all() and (key.endswith("root") or (array > 0).all())):
                raise ArgumentError(f"the variances of {key[0]} must be positive and finite")
    if "q_mean" in arrays:
        arrays["q_basis"], arrays["q_scale"] = _diagonalise(arrays, size)
    arguments: dict[str, Any] = {"size": size}
    for key, array in arrays.items():
        if key not in ("q_root", "q_std"):
            own: Index = (size, size) if key in ("p_root", "q_basis") else (size,)
            if math.prod(array.shape[: -len(own)]) == 1:
                array, whole = array.reshape(array.shape[-len(own) :]), own
            else:
                whole = joint[:-1] + own
            arguments[key] = contiguous(array, whole, math.prod(whole))
    return Step("correlated", allocate(joint), shapes, arguments)


def _diagonalise(arrays: dict[str, Doubles], size: int) -> tuple[Doubles, Doubles]:
    """The rows along which the whitened target is independent, and its deviations there."""
    root: Any = (
        arrays["q_root"] if "q_root" in arrays else arrays["q_std"][..., None] * np.eye(size)
    )
    if "p_root" in arrays:
        root = np.linalg.solve(arrays["p_root"], root)
    else:
        root = root / arrays["p_std"][..., None]
    variances, columns = np.linalg.eigh(root @ root.swapaxes(-1, -2))
    if (variances[..., 0] > 1e-8 * variances[..., -1]).all():
        return columns.swapaxes(-1, -2), np.sqrt(variances)
    # Squaring has lost the least variances. This is several times slower, and keeps them.
    columns, scales, _ = np.linalg.svd(root)
    return columns.swapaxes(-1, -2), scales

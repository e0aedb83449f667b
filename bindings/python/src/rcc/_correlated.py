"""The step of multivariate normals. NumPy does the factorisations that the library needs."""

import math
from typing import Any

import numpy as np

from ._convert import FLOAT64, Index
from ._distributions.forms import Correlated, Doubles, Form, Normal
from ._steps import MAX_ELEMENTS, Step, allocate, contiguous, sample_shape, within
from .errors import ArgumentError


def correlated(forms: dict[str, Form], shape: Any, like: Any) -> Step:
    """The step of the prior "p", and of the target "q" if there is one. One is multivariate."""
    arrays: dict[str, Doubles] = {}
    for name, form in forms.items():
        if not isinstance(form, (Correlated, Normal)):
            raise ArgumentError(f"{name} must be normal, since the other is a multivariate normal")
        arrays |= {f"{name}_{key}": np.asarray(it, FLOAT64) for key, it in vars(form).items()}
    shapes = {
        key: it.shape[:-1] if key.endswith("root") else it.shape for key, it in arrays.items()
    }
    joint = sample_shape(shapes, shape, like)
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
        # NumPy 1 would take a matrix with one axis fewer for a stack of vectors.
        root = np.linalg.solve(*np.broadcast_arrays(arrays["p_root"], root))
    else:
        root = root / arrays["p_std"][..., None]
    variances, columns = np.linalg.eigh(root @ root.swapaxes(-1, -2))
    if (variances[..., 0] > 1e-8 * variances[..., -1]).all():
        return columns.swapaxes(-1, -2), np.sqrt(variances)
    # Squaring has lost the least variances. This is several times slower, and keeps them.
    columns, scales, _ = np.linalg.svd(root)
    return columns.swapaxes(-1, -2), scales

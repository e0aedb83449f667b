"""The caller's numbers as doubles, and the rounding that they had before."""

import numpy as np
from numpy.typing import NDArray

from .._convert import reals
from .._header import RCC
from .._steps import allocate, within

Numbers = float | NDArray[np.float64]

_EPSILONS = {"float32": 2.0**-23, "bfloat16": 2.0**-7, "float16": 2.0**-10, "float8": 2.0**-2}


def frozen(value: object, name: str) -> Numbers:
    """One number, or a copy of an array that nothing can change."""
    if isinstance(value, float) or (type(value) is int and value.bit_length() <= 64):
        return float(value)
    array = reals(value, name)
    if not array.ndim:
        return float(array)
    within(array.size, RCC["DYSC_MAX_VALUES"], f"the size of {name}")
    copy = allocate(array.shape)
    copy[...] = array
    copy.flags.writeable = False
    return copy


def rounding(value: object) -> float:
    """The epsilon of the coarsest type of float in `value`, or 0 if none is coarser than double."""
    if value is None or type(value) in (float, int):
        return 0.0
    if isinstance(value, (list, tuple)):
        return max(map(rounding, value), default=0.0)
    # Tables, for one, have no dtype of their own.
    dtype = value.dtype if hasattr(value, "dtype") else reals(value, "a number").dtype
    if isinstance(dtype, np.dtype) and dtype.itemsize >= 8:
        return 0.0
    name = (dtype.name if isinstance(dtype, np.dtype) else str(dtype)).lower()
    return next((epsilon for word, epsilon in _EPSILONS.items() if word in name), 0.0)

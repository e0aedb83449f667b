"""Gives a sample the type, dtype and device of the caller's tensor.

Libraries round differently: torch takes a double to float16 by way of float32, and NumPy does not.
So the sample is rounded here, once, and the library is left with a cast that is exact.
"""

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import ArgumentError, LimitError

if TYPE_CHECKING:
    import typing_extensions

    Like = typing_extensions.TypeVar("Like", default=NDArray[np.float64])
else:
    Like = TypeVar("Like")

Convert = Callable[[NDArray[np.float64]], Any]

# The binary digits of a dtype, and the exponent that `frexp` gives its least normal number.
_HALVES = {"float16": (11, -13), "bfloat16": (8, -125)}


def converter(like: Any) -> Convert:
    """What turns a sample into the kind of `like`. A refusal comes now, before the step."""
    if like is None:
        return _unchanged
    make: Any
    if isinstance(like, (np.ndarray, np.generic)):
        make = functools.partial(np.asarray, dtype=like.dtype)
    elif hasattr(type(like), "new_tensor"):
        make = like.new_tensor
    elif hasattr(library := _library(like), "asarray") and hasattr(like, "dtype"):
        make = functools.partial(_in_library, library, like.dtype, getattr(like, "device", None))
    else:
        kinds = "an array of NumPy, torch or another library with `asarray`"
        raise ArgumentError(f"like is of type {type(like).__name__}, but must be {kinds}")
    dtype = str(getattr(like.dtype, "name", like.dtype)).rpartition(".")[2].lower()
    if dtype not in (*_HALVES, "float32", "float64"):
        raise ArgumentError(f"like has dtype {dtype}, but must hold floats of 16, 32 or 64 bits")
    return functools.partial(_convert, make, dtype)


def _library(like: Any) -> Any:
    if hasattr(type(like), "__array_namespace__"):
        return like.__array_namespace__()
    return sys.modules.get(type(like).__module__.partition(".")[0])  # CuPy and Paddle


def _in_library(library: Any, dtype: Any, device: Any, values: NDArray[Any]) -> Any:
    if device is None:  # MLX's arrays and JAX's tracers have none.
        return library.asarray(values, dtype=dtype)
    if hasattr(device, "use"):  # CuPy's `asarray` takes the current device.
        with device:
            return library.asarray(values, dtype=dtype)
    return library.asarray(values, dtype=dtype, device=device)


def _unchanged(sample: NDArray[np.float64]) -> NDArray[np.float64]:
    return sample


def _convert(make: Any, dtype: str, sample: NDArray[np.float64]) -> Any:
    try:
        with np.errstate(all="ignore"):
            if dtype in _HALVES:
                digits, least = _HALVES[dtype]
                unit = np.maximum(np.frexp(sample)[1], least) - digits
                sample = np.ldexp(np.rint(np.ldexp(sample, -unit)), unit)
            return make(np.asarray(sample, np.float64 if dtype == "float64" else np.float32))
    except MemoryError as error:
        raise LimitError("there is no memory to convert the sample") from error

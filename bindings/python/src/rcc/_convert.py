"""Turns whatever the caller holds into an array of float32 or float64, or says what is wrong."""

import contextlib
import numbers
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import describe
from .errors import ArgumentError, Error, LimitError, element_error

Reals = NDArray[np.floating[Any]]
Index = tuple[int, ...]

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_MOST_DIMENSIONS = 32
_DLPACK_CPU = 1
_NUMPY = (np.ndarray, np.generic)
_UNREADABLE = (TypeError, ValueError, OverflowError, RuntimeError, BufferError, AttributeError)
# Floats that NumPy lacks. Libraries refuse to export them, or give their bits. float32 holds them.
_NARROW = re.compile(r"bfloat16|float[468]_|float8")


def reals(value: Any, name: str, at: Index = ()) -> Reals:
    """`value` as an array. `at` is its place in the argument `name`, if it is only a part."""
    if type(value) is np.ndarray and (value.dtype is FLOAT64 or value.dtype is FLOAT32):
        return value
    if type(value) is float:
        return np.array(value)
    try:
        if isinstance(value, (list, tuple)):
            return _from_list(value, name, at)
        # Under torch.compile, NumPy's arrays claim a tensor's attributes.
        array = np.asarray(value) if isinstance(value, _NUMPY) else _from_library(value)
        # np.asarray would drop a mask, and the values under it would be coded.
        if hasattr(value, "_mask") and np.ma.is_masked(value):
            raise element_error(name, at + _first(np.ma.getmaskarray(value)), "is masked")
        return _from_array(array, name, at)
    except Error:
        raise
    except MemoryError as error:
        raise LimitError(f"there is no memory to convert {name}") from error
    except _UNREADABLE as error:
        raise element_error(name, at, f"cannot be read as real numbers: {error}") from error


def real(value: object, name: str) -> float:
    """One real number."""
    if type(value) is float:
        return value
    array = reals(value, name)
    if array.ndim:
        raise ArgumentError(f"{name} has shape {array.shape}, but must be one number")
    return float(array)


def _first(flags: NDArray[np.bool_]) -> Index:
    return tuple(map(int, np.unravel_index(flags.argmax(), flags.shape)))


def _from_library(value: Any) -> NDArray[Any]:
    """Another library's array, on the host."""
    is_tensor = hasattr(value, "detach") and hasattr(value, "numpy")
    if is_tensor:
        value = value.detach().cpu()
    if hasattr(value, "resolve_neg"):
        value = value.resolve_neg()  # Torch only notes the sign of `z.conj().imag`.
    dtype = str(getattr(value, "dtype", "")).lower()
    if _NARROW.search(dtype):
        value = _widened(value)
    if not (hasattr(value, "__dlpack__") and hasattr(value, "__dlpack_device__")):
        return np.asarray(value.numpy() if is_tensor else value)
    # This way serves more arrays than DLPack, such as those spread over devices. CuPy refuses it.
    with contextlib.suppress(TypeError, RuntimeError):
        array = np.asarray(value.numpy() if is_tensor else value)
        # Integers that the library does not call so may be the bits of a type that NumPy lacks.
        if array.dtype.kind not in "iuO" or "int" in dtype:
            return array
    # NumPy has `device` from 2.1 on.
    copy: Any = {} if value.__dlpack_device__()[0] == _DLPACK_CPU else {"device": "cpu"}
    return np.from_dlpack(value, **copy)


def _widened(value: Any) -> Any:
    if hasattr(value, "float"):
        return value.float()
    has_api = hasattr(value, "__array_namespace__")
    return value.astype(value.__array_namespace__().float32 if has_api else "float32")


def _from_list(items: Sequence[Any], name: str, at: Index) -> Reals:
    if set(map(type, items)) <= {float, int, np.float32, np.float64}:
        return np.array(items, FLOAT64)
    if len(at) >= _MOST_DIMENSIONS:
        raise ArgumentError(f"{name} is nested more than {_MOST_DIMENSIONS} deep")
    parts = [reals(item, name, (*at, place)) for place, item in enumerate(items)]
    for place, part in enumerate(parts):
        if part.shape != parts[0].shape:
            reason = f"has shape {part.shape}, but {name}{[*at, 0]} has shape {parts[0].shape}"
            raise element_error(name, (*at, place), reason)
    return np.array(parts)


def _from_array(array: NDArray[Any], name: str, at: Index) -> Reals:
    dtype = array.dtype
    if dtype == "V2":  # What `np.load` makes of bfloat16.
        return np.asarray(array.view("<u2").astype(np.uint32) << np.uint32(16)).view(FLOAT32)
    # Extension types, such as the bfloat16 of JAX, are of kind V.
    if dtype.kind in "fiub" or (dtype.kind == "V" and np.can_cast(dtype, FLOAT64)):
        wide = FLOAT32 if dtype.kind == "f" and dtype.itemsize <= 4 else FLOAT64
        if dtype == wide:
            return array.view(wide)
        if 0 in array.strides:
            distinct = array[tuple(slice(None if step else 1) for step in array.strides)]
            return np.broadcast_to(distinct.astype(wide), array.shape)
        return array.astype(wide)
    if dtype.kind == "O" and array.ndim:
        return _from_list(array.tolist(), name, at)
    if dtype.kind == "O" and isinstance(array.item(), (numbers.Real, Decimal)):
        return np.array(float(array.item()))
    if not array.size:
        raise element_error(name, at, f"has dtype {dtype}, but must hold real numbers")
    if dtype.kind == "O" and any(hasattr(array.item(), key) for key in ("cdf", "log_prob", "rvs")):
        remedy = "distributions go to `rcc.encode`, `rcc.decode`, `rcc.rate` and `Encoder.send`"
        raise element_error(name, at, f"is a distribution, but must be an array: {remedy}")
    index = _first(array.imag != 0) if dtype.kind == "c" else (0,) * array.ndim
    found = describe(array.item(index))
    raise element_error(name, at + index, f"is {found}, but must be a real number")

"""Lays the arrays of a step out for C, broadcast as NumPy does."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import dimensions
from ._convert import FLOAT64, Index, Reals, reals
from .errors import ArgumentError, LimitError

_UINT32 = np.dtype(np.uint32)


def allocate(shape: Index, dtype: np.dtype[Any] = FLOAT64) -> NDArray[Any]:
    """np.empty, with rcc's errors."""
    try:
        return np.empty(shape, dtype)
    except (MemoryError, ValueError) as error:
        raise LimitError(f"cannot make an array of shape {shape}: {error}") from None


def within(count: int, limit: int, what: str) -> int:
    """Refuses a size before anything of that size is allocated."""
    if count > limit:
        raise LimitError(f"{what} is {count}, over the limit of {limit}")
    return count


def contiguous(array: Reals, shape: Index) -> _native.Array:
    """A view of `array` broadcast to `shape`. It is copied only if C cannot read it as it is."""
    flags = array.flags
    if not (flags.c_contiguous and flags.aligned and array.size == math.prod(shape)):
        copy = allocate(shape, array.dtype)
        copy[...] = array
        array = copy
    kind = _native.FLOATS if array.itemsize == 4 else _native.DOUBLES
    view = _native.Array(kind, array.ctypes.data, array.size)
    view.owner = array
    return view


def _repeats(array: Reals, axes: int) -> bool:
    """Whether an array is the same all along its first `axes` axes, by its strides alone."""
    pairs = zip(array.shape[:axes], array.strides, strict=False)
    return all(size == 1 or (size and not step) for size, step in pairs)


def _broadcast(shapes: dict[str, Index], shape: object, of: str = "shape") -> Index:
    """The shape of a step: the caller's, to which all of `shapes` must stretch, or else theirs."""
    wanted = None if shape is None else dimensions(shape)
    distinct = {*shapes.values(), wanted or ()} - {()}
    try:
        # Nearly every step has one shape and some scalars, and NumPy takes microseconds to agree.
        joint = np.broadcast_shapes(*distinct) if len(distinct) > 1 else next(iter(distinct), ())
        if wanted is None or joint == wanted:
            return joint
    except (ValueError, RuntimeError):
        pass
    listed = ", ".join(f"{name} has {of} {own}" for name, own in shapes.items())
    goal = "together" if wanted is None else f"to {wanted}"
    raise ArgumentError(f"{listed}: they do not broadcast {goal}")


class Step:
    """A step as C takes it: `views` of the inputs, and room for `count` values in `sample`."""

    __slots__ = ("_shapes", "count", "sample", "views")
    _shapes: dict[str, Index]
    count: int
    sample: NDArray[Any]
    views: list[_native.Array]

    def locate(self, name: str, place: int) -> Index:
        """Where an input holds the element or row that has this place in the step."""
        own, shape = self._shapes[name], self.sample.shape
        index = np.unravel_index(place, [size or 1 for size in shape])[len(shape) - len(own) :]
        return tuple(int(at) if size > 1 else 0 for at, size in zip(index, own, strict=True))


class GaussianStep(Step):
    """Means and deviations. A single number is passed as such."""

    __slots__ = ()

    def __init__(self, shape: object, **values: object) -> None:
        arrays, self._shapes = [], {}
        for name, value in values.items():
            array = value if type(value) is float else reals(value, name)
            arrays.append(array)
            self._shapes[name] = () if isinstance(array, float) else array.shape
        joint = _broadcast(self._shapes, shape)
        self.count = within(math.prod(joint), _native.MAX_ELEMENTS, "the step's element count")
        self.sample = allocate(joint)
        self.views = [self._view(array, joint) for array in arrays]

    @staticmethod
    def _view(array: Reals | float, shape: Index) -> _native.Array:
        if isinstance(array, float):
            return _native.Array(_native.SCALAR, None, 0, array)
        if array.size == 1 or (0 in array.strides and _repeats(array, array.ndim)):
            return _native.Array(_native.SCALAR, None, 0, array.item(0))
        return contiguous(array, shape)


class CategoricalStep(Step):
    """Rows of probabilities. A row that serves every sample is passed once."""

    __slots__ = ("symbols",)

    def __init__(self, shape: object, **values: object) -> None:
        arrays = {name: reals(value, name) for name, value in values.items()}
        for name, array in arrays.items():
            if not array.ndim:
                raise ArgumentError(f"{name} is one number, but needs a last axis of probabilities")
        self.symbols = within(arrays["p"].shape[-1], _native.MAX_ROWS, "the number of symbols")
        for name, array in arrays.items():
            if array.shape[-1] != self.symbols:
                sizes = f"{name} has {array.shape[-1]} symbols, but p has {self.symbols}"
                raise ArgumentError(f"{sizes} (their shapes: {array.shape}, {arrays['p'].shape})")
        self._shapes = {name: array.shape[:-1] for name, array in arrays.items()}
        joint = _broadcast(self._shapes, shape, "rows of shape")
        self.count = within(math.prod(joint), _native.MAX_ROWS, "the number of rows")
        self.sample = allocate(joint, _UINT32)
        self.views = [self._view(array, joint) for array in arrays.values()]

    def _view(self, array: Reals, shape: Index) -> _native.Array:
        if _repeats(array, array.ndim - 1):
            return contiguous(array[(0,) * (array.ndim - 1)], (self.symbols,))
        return contiguous(array, (*shape, self.symbols))

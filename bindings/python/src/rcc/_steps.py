"""A step of any kind as C takes it, with its arrays broadcast as NumPy does."""

import contextlib
import functools
import math
from collections.abc import Callable
from ctypes import addressof, c_char, c_double, c_size_t
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import dimensions
from ._callback import answer, callback
from ._convert import FLOAT64, Index, Reals, reals
from ._header import RCC, TYPES
from ._native import Handle, call, library
from .errors import ArgumentError, LimitError

Array = TYPES["rcc_array"]
SCALAR, FLOATS, DOUBLES = RCC["ARRAY_SCALAR"], RCC["ARRAY_FLOATS"], RCC["ARRAY_DOUBLES"]
MAX_ELEMENTS, MAX_ROWS = RCC["MAX_ELEMENTS"], RCC["MAX_ROWS"]

BOOL, UINT32, INT64 = np.dtype(np.bool_), np.dtype(np.uint32), np.dtype(np.int64)
_first_byte: Any = c_char.from_buffer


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


def address(array: NDArray[Any]) -> int:
    """Where the data of a contiguous array starts."""
    try:
        # A quarter of the cost of `array.ctypes`, but it refuses read-only and empty arrays.
        return addressof(_first_byte(array))
    except (TypeError, ValueError):
        return array.ctypes.data


def contiguous(array: Reals, shape: Index, size: int) -> Any:
    """An rcc_array that holds `array` broadcast to `shape`, copied only if C cannot read it."""
    flags = array.flags
    if not (array.size == size and flags.c_contiguous and flags.aligned):
        copy = allocate(shape, array.dtype)
        copy[...] = array
        array = copy
    view = Array(FLOATS if array.itemsize == 4 else DOUBLES, address(array), size)
    view.owner = array
    return view


def _repeats(array: Reals, axes: int) -> bool:
    """Whether an array is the same all along its first `axes` axes, by its strides alone."""
    pairs = zip(array.shape[:axes], array.strides, strict=False)
    return all(size == 1 or (size and not step) for size, step in pairs)


def broadcast(shapes: dict[str, Index], shape: object, of: str = "shape") -> Index:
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


def sample_shape(shapes: dict[str, Index], shape: object, like: Any) -> Index:
    """Likewise. A decoder that has no `shape` takes that of `like`, if its arrays stretch to it."""
    if like is not None and shape is None:
        with contextlib.suppress(ArgumentError):
            return broadcast(shapes, tuple(getattr(like, "shape", ())))
    return broadcast(shapes, shape)


Function = Callable[[int, NDArray[np.float64]], object]
"""`function(first, x)` gives the function of element `first + i` at `x[i]`, for each i."""


class Step:
    """A kind of step, its arguments by name, and room for its sample.

    An argument is an rcc_array, a float, an int, a str or a `Function`. None leaves it out.
    `shapes` holds the caller's shape of each array of elements or rows, for errors to name.
    """

    __slots__ = ("arguments", "kind", "sample", "shapes")

    def __init__(
        self, kind: str, sample: NDArray[Any], shapes: dict[str, Index], arguments: dict[str, Any]
    ) -> None:
        self.kind, self.sample, self.shapes, self.arguments = kind, sample, shapes, arguments

    def call(self, function: Any, before: tuple[Any, ...], after: tuple[Any, ...]) -> None:
        """Calls a function that takes an rcc_step between the arguments `before` and `after`."""
        step = Handle(library.rcc_step_new, library.rcc_step_free, self.kind.encode())
        failures: list[BaseException] = []
        callbacks = []
        for name, value in self.arguments.items():
            if type(value) is Array:
                setting = library.rcc_step_set_array, value
            elif value is None:
                continue
            elif isinstance(value, float):
                setting = library.rcc_step_set_array, Array(SCALAR, None, 0, value)
            elif isinstance(value, int):
                setting = library.rcc_step_set_integer, value
            elif isinstance(value, str):
                setting = library.rcc_step_set_text, value.encode("unicode_escape")
            else:
                callbacks.append(_callback(value, name, failures))
                call(library.rcc_step_set_function, step, name.encode(), callbacks[-1], None)
                continue
            # A setter seldom fails, and `call` would take longer than it does.
            if setting[0](step, name.encode(), setting[1], None):
                call(setting[0], step, name.encode(), setting[1])
        call(function, *before, step, *after, locate=self.locate, failures=failures)

    def locate(self, name: str, place: int) -> Index:
        """Where an input holds the element or row that has this place in the step."""
        own, shape = self.shapes.get(name, self.sample.shape), self.sample.shape
        index = np.unravel_index(place, [size or 1 for size in shape])[len(shape) - len(own) :]
        return tuple(int(at) if size > 1 else 0 for at, size in zip(index, own, strict=True))


def _callback(function: Function, name: str, failures: list[BaseException]) -> Any:
    def fill(first: int, x: int, out: int, count: int) -> None:
        answer(function(first, np.array((c_double * count).from_address(x))), name, out, count)

    return callback(fill, (c_size_t,) * 4, failures)


def by_element(kind: str, dtype: np.dtype[Any], shape: object, like: Any, **values: Any) -> Step:
    """A step with a value for each element. One number, however it is broadcast, is a scalar."""
    shapes: dict[str, Index] = {}
    for name, value in values.items():
        if type(value) is float:
            shapes[name] = ()
        else:
            values[name] = array = reals(value, name)
            shapes[name] = array.shape
    joint = sample_shape(shapes, shape, like)
    count = within(math.prod(joint), MAX_ELEMENTS, "the step's element count")
    sample = allocate(joint, dtype)
    for name, value in values.items():
        if type(value) is float:
            values[name] = Array(SCALAR, None, 0, value)
        elif value.size == 1 or (0 in value.strides and _repeats(value, value.ndim)):
            values[name] = Array(SCALAR, None, 0, value.item(0))
        else:
            values[name] = contiguous(value, joint, count)
    return Step(kind, sample, shapes, values)


gaussian = functools.partial(by_element, "gaussian", FLOAT64)


def by_row(kind: str, shape: object, **values: Any) -> Step:
    """A step with a row of `symbols` values for each symbol. A row for all is passed once."""
    arrays = {name: reals(value, name) for name, value in values.items()}
    for name, array in arrays.items():
        if not array.ndim:
            raise ArgumentError(f"{name} is one number, but needs a last axis of symbols")
    symbols = within(arrays["p"].shape[-1], MAX_ROWS, "the number of symbols")
    for name, array in arrays.items():
        if array.shape[-1] != symbols:
            sizes = f"{name} has {array.shape[-1]} symbols, but p has {symbols}"
            raise ArgumentError(f"{sizes} (their shapes: {array.shape}, {arrays['p'].shape})")
    shapes = {name: array.shape[:-1] for name, array in arrays.items()}
    joint = broadcast(shapes, shape, "rows of shape")
    count = within(math.prod(joint), MAX_ROWS, "the number of rows")
    for name, array in arrays.items():
        if _repeats(array, array.ndim - 1):
            values[name] = contiguous(array[(0,) * (array.ndim - 1)], (symbols,), symbols)
        else:
            values[name] = contiguous(array, (*joint, symbols), count * symbols)
    return Step(kind, allocate(joint, UINT32), shapes, {**values, "symbols": symbols})

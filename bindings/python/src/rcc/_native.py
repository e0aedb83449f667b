"""Calls into C: their errors, and the lifetime of their handles."""

from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint32, c_void_p
from typing import Any

from . import errors
from ._header import RCC
from ._header import library as library

_ERRORS: dict[int, type[errors.Error]] = {
    RCC["ERROR_ARGUMENT"]: errors.ArgumentError,
    RCC["ERROR_CORRUPT"]: errors.MessageError,
    RCC["ERROR_VERSION"]: errors.VersionError,
    RCC["ERROR_LIMIT"]: errors.LimitError,
    RCC["ERROR_STEPS"]: errors.StepsError,
    RCC["ERROR_UNCHECKED"]: errors.MessageError,
    RCC["ERROR_ENDED"]: errors.EndedError,
    RCC["ERROR_CANCELLED"]: errors.StateError,
    RCC["ERROR_BUSY"]: errors.StateError,
    RCC["ERROR_IMPOSSIBLE"]: errors.ImpossibleTotalError,
}
SIZE_MAX = c_size_t(-1).value

Locate = Callable[[str, int], tuple[int, ...]]
"""Gives the coordinates, in the named array, of an element or row of a step."""


def call(
    function: Any,
    *arguments: object,
    locate: Locate | None = None,
    failures: list[BaseException] | None = None,
) -> None:
    """Calls a function that returns a status, and raises its error, or that of its callbacks."""
    error = c_void_p()
    status = function(*arguments, byref(error))
    if not status:
        return
    try:
        if failures:
            raise failures.pop()
        raise _refusal(_ERRORS.get(status, errors.InternalError), error, locate)
    finally:
        library.rcc_error_free(error)


def _refusal(kind: type[errors.Error], error: c_void_p, locate: Locate | None) -> errors.Error:
    array = library.rcc_error_array(error).decode()
    if array and locate:
        index = locate(array, library.rcc_error_index(error))
        if (symbol := library.rcc_error_symbol(error)) != SIZE_MAX:
            index += (symbol,)
        refusal = errors.element_error(array, index, library.rcc_error_reason(error).decode(), kind)
    else:
        refusal = kind(library.rcc_error_text(error).decode())
    if (item := library.rcc_error_item(error)) != SIZE_MAX:
        refusal.item = item
        if refusal.array:
            refusal.args = (f"item {item}: {refusal}",)
    return refusal


def named(family: str, name: object) -> int:
    """The constant that the library reads a name as."""
    value = c_uint32()
    call(library.rcc_constant, family.encode(), str(name).encode("unicode_escape"), byref(value))
    return value.value


class Handle:
    """Owns a C object. Every call holds a reference, so nothing is freed while it is in use."""

    __slots__ = ("_as_parameter_", "_free", "borrowed")

    def __init__(self, new: Any, free: Any, *arguments: object) -> None:
        self._as_parameter_, self._free = c_void_p(), free
        self.borrowed: object = None
        call(new, *arguments, byref(self._as_parameter_))

    def __del__(self) -> None:
        # torch.compile makes instances without `__init__`, and those own nothing.
        if hasattr(self, "_free"):
            self._free(self._as_parameter_)

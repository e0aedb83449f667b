"""The C library: its declarations, its errors, and the lifetime of its handles."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from . import errors

MAX_ELEMENTS = 1 << 30
MAX_ROWS = 1 << 28
MAX_VARIABLES = 1 << 24
MAX_VALUES = 1 << 30
SCALAR, FLOATS, DOUBLES = 1, 2, 3


class Array(ctypes.Structure):
    """rcc_array. It keeps alive the NumPy array that it points into."""

    _fields_ = (("kind", c_uint32), ("data", c_void_p), ("length", c_size_t), ("scalar", c_double))
    __slots__ = ("owner",)
    owner: object


class Key(ctypes.Structure):
    """rcc_key."""

    _fields_ = tuple((name, c_uint64) for name in ("seed", "step", "tile", "block"))


class Choice(ctypes.Structure):
    """rcc_choice."""

    _fields_ = (
        ("index", c_uint64),
        ("iterations", c_uint64),
        ("exact", c_bool),
        ("hit_limit", c_bool),
    )


class Summary(ctypes.Structure):
    """rcc_dysc_summary."""

    _fields_ = (
        ("ess", c_double),
        ("log_evidence", c_double),
        ("log_evidence_error", c_double),
        ("exact", c_bool),
        ("integer", c_bool),
    )


LogRatios = ctypes.CFUNCTYPE(c_int, c_size_t, c_uint64, c_size_t, c_size_t)

_FILE = {"darwin": "librcc.dylib", "win32": "rcc.dll"}.get(sys.platform, "librcc.so")
# CDLL releases the GIL during each call.
library = ctypes.CDLL(str(Path(__file__).with_name(_FILE)))

_P = c_void_p
# These return a status, and take a pointer for the error after the arguments listed.
FALLIBLE: dict[str, tuple[Any, ...]] = {
    "options_new": (_P,),
    "options_set_method": (_P, c_uint32),
    "options_set_effort": (_P, c_uint32),
    "options_set_threads": (_P, c_size_t),
    "options_set_check": (_P, c_int),
    "encode_gaussian": (_P, c_uint64, *[Array] * 4, _P, c_size_t, _P, _P, c_size_t, _P),
    "encoder_new": (_P, c_uint64, _P),
    "encoder_gaussian": (_P, Array, Array, Array, Array, _P, c_size_t, _P),
    "encoder_categorical": (_P, Array, Array, c_size_t, c_uint32, c_uint64, _P, c_size_t),
    "encoder_key": (_P, _P),
    "encoder_index": (_P, c_uint64),
    "encoder_uniform_index": (_P, c_uint64, c_uint64),
    "encoder_message": (_P, _P, c_size_t, _P),
    "decoder_new": (_P, c_uint64, _P, c_size_t, _P),
    "decoder_new_view": (_P, c_uint64, _P, c_size_t, _P),
    "decoder_gaussian": (_P, Array, Array, _P, c_size_t),
    "decoder_categorical": (_P, Array, c_size_t, _P, c_size_t),
    "decoder_key": (_P, _P),
    "decoder_index": (_P, _P),
    "decoder_uniform_index": (_P, c_uint64, _P),
    "decoder_finish": (_P, _P),
    "random_uniforms": (Key, c_uint32, c_uint64, _P, c_size_t),
    "random_normals": (Key, c_uint32, c_uint64, _P, c_size_t),
    "select": (Key, c_uint32, c_uint64, c_double, LogRatios, _P, _P),
    "dysc_new": (_P,),
    "dysc_add": (_P, c_uint32, _P, c_size_t, c_double, c_double, c_double, c_size_t),
    "dysc_prepare": (_P, c_double, c_uint32),
    "dysc_draw": (_P, c_size_t, c_uint64, c_size_t, _P, c_size_t, _P, _P),
}
# These take one handle, and return the type listed.
INFALLIBLE: dict[str, Any] = {
    "error_text": c_char_p,
    "error_array": c_char_p,
    "error_index": ctypes.c_ssize_t,
    "error_symbol": ctypes.c_ssize_t,
    "error_reason": c_char_p,
    **{f"{kind}_free": None for kind in ("error", "options", "encoder", "decoder", "dysc")},
    **{f"{kind}_cancel": None for kind in ("encoder", "decoder", "dysc")},
}


def _declare() -> None:
    for name, arguments in FALLIBLE.items():
        getattr(library, f"rcc_{name}").argtypes = (*arguments, _P)
    for name, result in INFALLIBLE.items():
        function = getattr(library, f"rcc_{name}")
        function.argtypes, function.restype = (_P,), result
    library.rcc_version.restype = c_char_p


_declare()

_ERRORS: dict[int, type[errors.Error]] = {
    1: errors.ArgumentError,
    2: errors.MessageError,
    3: errors.VersionError,
    4: errors.LimitError,
    6: errors.StepsError,
    7: errors.MessageError,
    8: errors.StateError,
    9: errors.StateError,
    10: errors.ImpossibleTotalError,
}

Locate = Callable[[str, int], tuple[int, ...]]
"""Gives the coordinates, in the named array, of an element or row of a step."""


def call(function: Any, *arguments: object, locate: Locate | None = None) -> None:
    """Calls one of FALLIBLE, and raises its error."""
    error = c_void_p()
    status = function(*arguments, byref(error))
    if not status:
        return
    try:
        kind = _ERRORS.get(status, errors.InternalError)
        array = library.rcc_error_array(error).decode()
        if not (array and locate):
            raise kind(library.rcc_error_text(error).decode())
        index = locate(array, library.rcc_error_index(error))
        if (symbol := library.rcc_error_symbol(error)) >= 0:
            index += (symbol,)
        raise errors.element_error(array, index, library.rcc_error_reason(error).decode(), kind)
    finally:
        library.rcc_error_free(error)


class Handle:
    """Owns a C object. Every call holds a reference, so nothing is freed while it is in use."""

    __slots__ = ("_as_parameter_", "_free", "borrowed")
    borrowed: object

    def __init__(self, new: Any, free: Any, *arguments: object) -> None:
        self._free, self._as_parameter_ = free, c_void_p()
        call(new, *arguments, byref(self._as_parameter_))

    def __del__(self) -> None:
        self._free(self._as_parameter_)

"""Checks of arguments that are not arrays. ctypes would wrap a bad integer around silently."""

import functools
import operator
import reprlib
from typing import Any

import numpy as np

from ._native import SIZE_MAX, library
from .errors import ArgumentError

U32_MAX, U64_MAX = (1 << 32) - 1, (1 << 64) - 1

Seed = int | tuple[int, ...]


def describe(value: object) -> str:
    """A short text for any value."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"an integer of {value.bit_length()} bits"
    return reprlib.repr(value)


def integer(value: Any, name: str, low: int = 0, high: int = U64_MAX) -> int:
    """An integer from `low` to `high`."""
    if type(value) is int and low <= value <= high:
        return value
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool) or not low <= number <= high:
        wide = number is not None and number > high
        rule = f"must be at most {high}" if wide else f"must be an integer, at least {low}"
        raise ArgumentError(f"{name} is {describe(value)}, but {rule}")
    return number


def seed_number(seed: object) -> int:
    """The 64 bits that a seed stands for."""
    if seed is None:
        raise ArgumentError(
            "seed is required: messages that share a seed have correlated samples, so give each"
            " its own, such as seed=(round, client). Earlier releases took seed=0 if none was given"
        )
    if not (isinstance(seed, tuple) and seed):
        return integer(seed, "seed")
    parts = [integer(part, f"seed[{place}]") for place, part in enumerate(seed)]
    return functools.reduce(library.rcc_derive_seed, parts)


def flag(value: object, name: str) -> bool:
    """True or False, and nothing that merely has a truth value."""
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    raise ArgumentError(f"{name} is {describe(value)}, but must be True or False")


def thread_count(threads: object) -> int:
    """C's number for `threads`, in which 0 is one for each core."""
    return 0 if threads is None else integer(threads, "threads", 1, SIZE_MAX)


def dimensions(shape: Any) -> tuple[int, ...]:
    """A shape, given as NumPy takes one."""
    if isinstance(shape, np.ndarray):
        shape = shape.tolist()
    if not isinstance(shape, (tuple, list)):
        return (integer(shape, "shape"),)
    return tuple([integer(size, "a dimension of shape") for size in shape])

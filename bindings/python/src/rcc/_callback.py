"""A callback for C whose exceptions are not lost.

ctypes prints and drops an exception that leaves a callback. No `try` in a function can prevent
that, because Python raises a pending Ctrl-C on entering the function. A generator resumes inside
its `try`, so one stands in for the function.
"""

import ctypes
import functools
import itertools
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from ._convert import reals
from .errors import ArgumentError


def callback(
    fill: Callable[..., None], kinds: tuple[Any, ...], failures: list[BaseException]
) -> Any:
    """`fill` as a C function of a NULL context and integers of these `kinds`, the last of which is
    a count. Its exception is put in `failures`, and stops the library's work."""

    def serve() -> Generator[int, int, None]:
        try:
            while True:
                yield 0
                arguments = []
                for _ in kinds:
                    arguments.append((yield 0))
                fill(*arguments)
        except GeneratorExit:
            return
        except BaseException as failure:
            failures.append(failure)
        for rank in itertools.count(-1, -1):  # noqa: UP028
            yield rank

    next(server := serve())
    # `min` has no Python frame. It sends the arguments one by one, and returns the first, which is
    # 0, or after a failure the last, which is not.
    function = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t, *kinds)
    return function(functools.partial(min, key=server.send))


def answer(values: object, name: str, out: int, count: int) -> None:
    """Copies what the function `name` returned to the `count` doubles at the address `out`."""
    array = reals(values, name).astype(np.float64, "C", copy=False)
    if array.shape != (count,):
        raise ArgumentError(f"{name} has shape {array.shape}, but must have ({count},)")
    ctypes.memmove(out, array.ctypes.data, array.nbytes)

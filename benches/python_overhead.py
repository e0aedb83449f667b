"""What a call from Python adds to the C calls beneath it, on a tensor of 16 elements.

    python benches/python_overhead.py

The same work is timed through the package, and through bare ctypes calls whose arguments are ready.
The bare calls have a cost of their own, which is measured with calls that the library refuses at
once, and counted as overhead. Each time is the least of many short runs.
"""

import ctypes
import timeit
from collections.abc import Callable

import numpy as np

import rcc
from rcc._header import library
from rcc._steps import DOUBLES, FLOATS, Array

Out = ctypes.c_void_p | None
"""Where the sample goes. The library refuses None at once."""

SIZE, CALLS, RUNS = 16, 20, 1500
RNG = np.random.default_rng(0)
Q_MEAN, Q_STD = RNG.normal(size=SIZE).astype(np.float32), np.full(SIZE, 0.5, np.float32)
P_MEAN, P_STD, SAMPLE = np.zeros(SIZE), np.ones(SIZE), np.empty(SIZE)
ARRAYS = Q_MEAN, Q_STD, P_MEAN, P_STD
VIEWS = [Array(FLOATS if a.itemsize == 4 else DOUBLES, a.ctypes.data, SIZE) for a in ARRAYS]
DATA = rcc.encode_gaussian(*ARRAYS, seed=7).data

SEED, COUNT, OUT = ctypes.c_uint64(7), ctypes.c_size_t(SIZE), ctypes.c_void_p(SAMPLE.ctypes.data)
BUFFER, LENGTH = ctypes.create_string_buffer(256), ctypes.c_size_t()
ROOM = BUFFER, ctypes.c_size_t(len(BUFFER)), ctypes.byref(LENGTH)
MESSAGE = DATA, ctypes.c_size_t(len(DATA))


def encode_in_c(out: Out) -> object:
    return library.rcc_encode_gaussian(None, SEED, *VIEWS, out, COUNT, None, *ROOM, None)


def decode_in_c(out: Out) -> object:
    return library.rcc_decode_gaussian(None, SEED, *MESSAGE, *VIEWS[2:], out, COUNT, None)


def step_in_c(encoder: rcc.Encoder, out: Out) -> object:
    with encoder._loan as handle:
        return library.rcc_encoder_gaussian(handle, *VIEWS, out, COUNT, None, None)


def report(name: str, in_python: Callable[[], object], in_c: Callable[[Out], object]) -> None:
    assert in_c(OUT) == 0 and in_c(None) != 0
    calls = in_python, lambda: in_c(OUT), lambda: in_c(None)
    runs = [[timeit.timeit(call, number=CALLS) for call in calls] for _ in range(RUNS)]
    python, bare, refused = np.min(runs, axis=0) / CALLS * 1e6
    c = bare - refused
    print(f"{name:16} Python {python:6.1f} us   C {c:6.1f} us   overhead {python - c:5.1f} us")


if __name__ == "__main__":
    report("encode_gaussian", lambda: rcc.encode_gaussian(*ARRAYS, seed=7), encode_in_c)
    report("decode_gaussian", lambda: rcc.decode_gaussian(DATA, P_MEAN, P_STD, 7), decode_in_c)
    # The search of "auto" varies from step to step by more than the overhead.
    ours, twin = rcc.Encoder(7, "dither"), rcc.Encoder(7, "dither")
    report("Encoder.gaussian", lambda: ours.gaussian(*ARRAYS), lambda out: step_in_c(twin, out))

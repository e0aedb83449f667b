"""Many independent messages at once."""

import functools
import math
from collections.abc import Iterable
from ctypes import byref, c_size_t
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Seed, integer, seed_number
from ._coder import options
from ._decoder import Bytes, Shape, byte_view
from ._encoder import Encoded
from ._interrupt import interruptible
from ._like import Like, converter
from ._native import Handle, call, library
from ._steps import MAX_ELEMENTS, Step, address, allocate, gaussian, within
from .errors import ArgumentError, LimitError

_SIZE, _BYTE = np.dtype(np.uintp), np.dtype(np.uint8)


def encode_batch(
    q_mean: ArrayLike,
    q_std: ArrayLike,
    p_mean: ArrayLike = 0.0,
    p_std: ArrayLike = 1.0,
    seed: Seed | None = None,
    method: str = "auto",
    effort: int = 5,
    threads: int | None = None,
    *,
    check: bool = True,
    bits: int | None = None,
    like: Like | None = None,
) -> list[Encoded[Like]]:
    """Writes a message for each item along the first axis of the arrays' joint shape, in parallel.

    With `seed=7`, item i is byte for byte what `encode_gaussian` gives with `seed=(7, i)`. An error
    names the first item that was refused, in its attribute `item`. `bits` is each item's budget.

    >>> batch = encode_batch(q_mean=[[1.0, -2.0], [0.5, 3.0]], q_std=0.1, seed=7)
    >>> z = decode_batch([item.data for item in batch], seed=7, shape=(2, 2))
    >>> bool((z[1] == batch[1].sample).all())
    True
    """
    batch, convert = _batch(options(threads, check, method, effort), seed), converter(like)
    step = gaussian(None, None, q_mean=q_mean, q_std=q_std, p_mean=p_mean, p_std=p_std)
    if not step.sample.ndim:
        raise ArgumentError(
            "all four arrays are single numbers, but a batch needs an axis of items"
        )
    items = within(len(step.sample), MAX_ELEMENTS, "the number of items")
    step.arguments["bits"] = None if bits is None else integer(bits, "bits")
    lengths, kl_bits, delivered = allocate((items,), _SIZE), allocate((items,)), allocate((items,))
    # `ctypes` keeps its array alive as long as the work.
    outputs = lengths.ctypes, kl_bits.ctypes, delivered.ctypes
    _run(library.rcc_batch_encode_step, step, (batch,), outputs)
    data = allocate((int(lengths.sum()),), _BYTE)
    call(library.rcc_batch_messages, batch, address(data), data.size, byref(c_size_t()))
    try:
        sample, ends = convert(step.sample), [0, *lengths.cumsum().tolist()]
        return [
            Encoded(data[ends[item] : ends[item + 1]].tobytes(), sample[item, ...], *totals)
            for item, totals in enumerate(zip(kl_bits.tolist(), delivered.tolist(), strict=True))
        ]
    except MemoryError as error:
        raise LimitError("out of memory") from error


def decode_batch(
    data: Iterable[Bytes],
    p_mean: ArrayLike = 0.0,
    p_std: ArrayLike = 1.0,
    seed: Seed | None = None,
    shape: Shape = None,
    threads: int | None = None,
    *,
    check: bool = True,
    any_prior: bool = False,
    like: Like | None = None,
) -> Like:
    """Reads every message of `encode_batch`, in order, and returns the samples along a first axis.

    `shape` includes that axis. The other arguments are those of `decode_gaussian`.
    """
    batch, convert = _batch(options(threads, check, any_prior=any_prior), seed), converter(like)
    if isinstance(data, (bytes, bytearray, memoryview)) or not isinstance(data, Iterable):
        raise ArgumentError(
            f"data is of type {type(data).__name__}, but must be a list of messages"
        )
    try:
        messages = [byte_view(message, f"data[{at}]").tobytes() for at, message in enumerate(data)]
        joined, lengths = b"".join(messages), np.fromiter(map(len, messages), _SIZE)
    except MemoryError as error:
        raise LimitError("out of memory") from error
    step = gaussian(shape, like, p_mean=p_mean, p_std=p_std)
    if step.sample.shape[:1] != lengths.shape:
        sizes = f"there are {lengths.size} messages, but the sample has shape {step.sample.shape}"
        raise ArgumentError(f"{sizes}; pass shape=, with the items first")
    _run(library.rcc_batch_decode_step, step, (batch, joined, lengths.ctypes), ())
    return cast(Like, convert(step.sample))


def _batch(settings: Handle, seed: object) -> Handle:
    return Handle(library.rcc_batch_new, library.rcc_batch_free, settings, seed_number(seed))


def _run(function: Any, step: Step, inputs: tuple[Any, ...], outputs: tuple[Any, ...]) -> None:
    sample = step.sample
    sizes = len(sample), math.prod(sample.shape[1:]) if len(sample) else 0, sample.itemsize
    work = functools.partial(step.call, function, inputs, (address(sample), *sizes, *outputs))
    interruptible(work, functools.partial(library.rcc_batch_cancel, inputs[0]))

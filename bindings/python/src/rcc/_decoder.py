"""Reading messages."""

import contextlib
from collections.abc import Iterator, Sequence
from ctypes import byref, c_size_t, c_uint64
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Seed, flag, integer, seed_number
from ._coder import QUICK_ELEMENTS, Coder, Loan, options
from ._like import Like, converter
from ._native import Handle, call, library
from ._send import exchange
from ._steps import BOOL, address, allocate, by_element, by_row, gaussian
from .errors import ArgumentError, StepsError

Bytes = bytes | bytearray | memoryview | NDArray[np.uint8]
Shape = int | Sequence[int] | None


def byte_view(data: Any, name: str) -> memoryview:
    """Any buffer of single bytes."""
    try:
        view = memoryview(data)
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} is of type {type(data).__name__}, but must be bytes") from None
    if view.itemsize != 1:
        raise ArgumentError(f"{name} has items of {view.itemsize} bytes, but must be bytes")
    return view


def _borrow(data: Any) -> tuple[object, int]:
    """What ctypes passes as a pointer to the bytes and keeps them in place, and their number."""
    if isinstance(data, bytes):
        return data, len(data)
    view = byte_view(data, "data")
    array = np.asarray(view)
    if not view.c_contiguous:
        array = allocate(array.shape, array.dtype)
        array[...] = np.asarray(view)
    return array.ctypes, array.size


class Decoder(Coder):
    """Reads the steps of an `Encoder`'s message, in their order and with their sizes.

    Call `finish` or `checkpoint` before trusting the samples: only they can tell that the steps and
    priors were the encoder's. `copy.copy` gives an independent decoder.

    Args:
        data: The message.
        seed: The encoder's seed. It is required.
        threads: The most threads to use, or None for one on each core.
        check: Whether to refuse a message that was written with `check=False`.
        prefix: Whether other bytes may follow the message. `finish` tells where it ends. The data
            is then not copied, and must not change meanwhile.
        any_prior: Whether to take whatever sample the priors give, though it is not the encoder's.
        partial: Whether the message may be cut, or still on its way. Reading past its bytes then
            raises `EndedError`, and leaves the decoder as it was.
    """

    _name, _step_function, _reports = "decoder", library.rcc_decoder_step, ()

    def __init__(
        self,
        data: Bytes,
        seed: Seed | None = None,
        threads: int | None = None,
        *,
        check: bool = True,
        prefix: bool = False,
        any_prior: bool = False,
        partial: bool = False,
    ) -> None:
        settings = options(threads, check, any_prior=any_prior, partial=partial)
        seed = seed_number(seed)
        new = library.rcc_decoder_new_view if flag(prefix, "prefix") else library.rcc_decoder_new
        pointer, length = _borrow(data)
        handle = Handle(new, library.rcc_decoder_free, settings, seed, pointer, length)
        handle.borrowed = pointer if prefix else None
        self._loan = Loan(self._name, handle)

    def gaussian(
        self,
        p_mean: ArrayLike = 0.0,
        p_std: ArrayLike = 1.0,
        shape: Shape = None,
        *,
        like: Like | None = None,
    ) -> Like:
        """Reads a step of `Encoder.gaussian`.

        `shape` is the sample's. It is needed unless `like` has it, or `p_mean` and `p_std`
        broadcast to it.
        """
        convert, step = converter(like), gaussian(shape, like, p_mean=p_mean, p_std=p_std)
        return cast(Like, self._deliver(convert, self._step(step)))

    def receive(self, p: Any, shape: Shape = None, *, like: Any = None) -> Any:
        """Reads a step of `Encoder.send`, whatever its target was.

        `shape` is the sample's. It is needed unless `p` or `like` has it.
        """
        return exchange(self, shape, like, p=p)

    def bernoulli(self, p: ArrayLike, shape: Shape = None) -> NDArray[np.bool_]:
        """Reads a step of `Encoder.bernoulli`.

        `shape` is the sample's. It is needed unless `p` has it.
        """
        return self._step(by_element("bernoulli", BOOL, shape, None, p=p))

    def categorical(
        self, p: ArrayLike, shape: Shape = None, *, logits: bool = False
    ) -> NDArray[np.int64]:
        """Reads a step of `Encoder.categorical`.

        `shape` is that of the symbols returned. It is needed unless `p` has a row for each.
        `logits` tells whether `p` holds logits.
        """
        step = by_row("categorical", shape, p=p)
        step.arguments["logits"] = flag(logits, "logits")
        return self._symbols(step)

    def index(self, count: int | None = None) -> int:
        """Reads a step of `Encoder.index`, which must have had the same `count`."""
        if count is None:
            return int(self._get(library.rcc_decoder_index, c_uint64).value)
        count = integer(count, "count")
        return int(self._get(library.rcc_decoder_uniform_index, c_uint64, count).value)

    def checkpoint(self) -> None:
        """Reads an `Encoder.checkpoint`, and raises unless every step before it gave what the
        encoder had."""
        self._call(library.rcc_decoder_checkpoint)

    def feed(self, data: Bytes) -> None:
        """Adds the next bytes of a `partial` message, however many. A call that raised
        `EndedError` can then be made again."""
        self._call(library.rcc_decoder_feed, *_borrow(data))

    def flush(self) -> None:
        """Moves on to the next packet, where the encoder called `flush`."""
        self._call(library.rcc_decoder_flush)

    def finish(self) -> int:
        """Checks that the message ends here and gave what the encoder had, and ends the decoder's
        use. Returns the length of the message in bytes."""
        length = c_size_t()
        with self._loan as handle:
            call(library.rcc_decoder_finish, handle, byref(length))
            self._loan.close()
        return length.value


@contextlib.contextmanager
def _advice(shape: Shape) -> Iterator[None]:
    """Names the likeliest cause of wrong steps in a message of one."""
    try:
        yield
    except StepsError as error:
        if shape is not None:
            raise
        advice = "the sample was taken to have the prior's shape: pass shape= if it has another"
        raise StepsError(f"{advice}. Or else {error}") from None


def decode(
    data: Bytes,
    p: Any,
    seed: Seed | None = None,
    shape: Shape = None,
    threads: int | None = None,
    *,
    check: bool = True,
    any_prior: bool = False,
    like: Any = None,
) -> Any:
    """Reads the message of `encode`, and returns the encoder's sample. The arguments are those of
    `Decoder` and of its `receive`."""
    with _advice(shape):
        decoder = Decoder(data, seed, threads, check=check, any_prior=any_prior)
        sample = decoder.receive(p, shape, like=like)
        decoder.finish()
    return sample


def decode_gaussian(
    data: Bytes,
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
    """Reads the message of `encode_gaussian`, and returns the encoder's sample bit for bit.

    The message does not hold the sample's `shape`. That and the other arguments are those of
    `Decoder` and of its `gaussian`.
    """
    convert, step = converter(like), gaussian(shape, like, p_mean=p_mean, p_std=p_std)
    with _advice(shape):
        if step.sample.size <= QUICK_ELEMENTS:
            settings = options(threads, check, any_prior=any_prior)
            inputs = settings, seed_number(seed), *_borrow(data), *step.arguments.values()
            outputs = address(step.sample), step.sample.size
            call(library.rcc_decode_gaussian, *inputs, *outputs, locate=step.locate)
        else:
            decoder = Decoder(data, seed, threads, check=check, any_prior=any_prior)
            decoder._step(step)
            decoder.finish()
    return cast(Like, convert(step.sample))

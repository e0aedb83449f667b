"""Writing messages."""

import ctypes
from ctypes import byref, c_double, c_size_t, c_uint64
from dataclasses import dataclass
from typing import Any, Generic, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Seed, flag, integer, seed_number
from ._coder import QUICK_ELEMENTS, Coder, Loan, options
from ._convert import real
from ._like import Like, converter
from ._native import Handle, call, library
from ._send import exchange
from ._steps import BOOL, Step, address, by_element, by_row, gaussian

_FIRST_CAPACITY = 1024
_FirstBuffer = ctypes.c_char * _FIRST_CAPACITY
_TOTALS = {"bits": c_uint64, "kl_bits": c_double, "delivered_bits": c_double}
# A step with a budget may try so many codes.
_TRIALS = 8


@dataclass(frozen=True, eq=False)
class Encoded(Generic[Like]):
    """The result of `encode` or `encode_gaussian`, or one item of `encode_batch`."""

    data: bytes
    """The message."""
    sample: Like
    """The sample that the decoder will get, bit for bit."""
    kl_bits: float
    """KL(target||prior). For continuous ones it is an estimate, unless both are normal. For a
    normal target that is very sharp or far out, it is the KL from the prior's stand-in."""
    delivered_bits: float
    """How much of that the sample shows. Without `bits` it is all."""


class Encoder(Coder):
    """Writes a sequence of steps into one message.

    Every step gets fresh randomness, and its prior may depend on the samples before it. A refused
    step leaves the encoder as it was. `copy.copy` gives an independent encoder.

    Args:
        seed: Required, and the decoder needs it too: an integer from 0 to 2**64 - 1, or a tuple of
            them such as `(round, client)`. Messages that share a seed have correlated samples.
        method: How Gaussian steps are sent. "trellis" is faithful and near KL; "dither" is exact
            and longer; "auto" takes the cheaper of the two; "exact" is exact and near KL, but
            slow; "orc" is biased and slow.
        effort: From 1 to 9. Each level doubles the search, for a slightly shorter message.
        threads: The most threads to use, or None for one on each core. No result depends on it.
        check: Whether to add five bytes that catch damage, and a wrong seed, step or prior.

    >>> encoder = Encoder(seed=7)
    >>> coarse = encoder.gaussian(q_mean=[1.0, -2.0], q_std=0.5)
    >>> fine = encoder.gaussian(q_mean=[1.0, -2.0], q_std=0.1, p_mean=coarse, p_std=0.5)
    >>> data = encoder.finish()
    """

    _name, _step_function, _reports = "encoder", library.rcc_encoder_step, (None, None)
    _final_totals: dict[str, float] | None = None

    def __init__(
        self,
        seed: Seed | None = None,
        method: str = "auto",
        effort: int = 5,
        threads: int | None = None,
        *,
        check: bool = True,
    ) -> None:
        settings, seed = options(threads, check, method, effort), seed_number(seed)
        handle = Handle(library.rcc_encoder_new, library.rcc_encoder_free, settings, seed)
        self._loan = Loan(self._name, handle)
        self._method = method
        # So many elements take a few tenths of a second at worst.
        elements = (1 << 14 if method in ("orc", "exact") else 1 << 21) >> int(effort)
        self._quick_elements = min(QUICK_ELEMENTS, elements)

    @property
    def kl_bits(self) -> float:
        """The sum of KL(target||prior) over the steps so far. Index steps add nothing."""
        return self._total("kl_bits")

    @property
    def delivered_bits(self) -> float:
        """How much of `kl_bits` the samples show. Only a step with `bits` may give less."""
        return self._total("delivered_bits")

    @property
    def bits(self) -> int:
        """The length of `message()` in bits, with its header and check."""
        return int(self._total("bits"))

    def _total(self, name: str) -> float:
        if self._final_totals:
            return self._final_totals[name]
        with self._loan as handle:
            return _total(handle, name)

    def gaussian(
        self,
        q_mean: ArrayLike,
        q_std: ArrayLike,
        p_mean: ArrayLike = 0.0,
        p_std: ArrayLike = 1.0,
        *,
        bits: int | None = None,
        like: Like | None = None,
    ) -> Like:
        """Sends a sample of N(q_mean, q_std**2), given the prior N(p_mean, p_std**2).

        Returns the sample that the decoder will get, in the shape to which the four broadcast.
        It is a float64 array, or has the type, dtype and device of `like`, rounded once to nearest.

        With `bits`, the step takes at most so many, and fewer if they reach the target. Its sample
        is as near to the target as they allow, and is **not a draw from it**. They count neither
        the message's header nor its check, and the decoder needs to know nothing of them.
        """
        convert = converter(like)
        step = gaussian(None, None, q_mean=q_mean, q_std=q_std, p_mean=p_mean, p_std=p_std)
        return cast(Like, self._deliver(convert, self._gaussian(step, bits)))

    def _gaussian(self, step: Step, bits: int | None) -> NDArray[np.float64]:
        if bits is None:
            return self._step(step)
        step.arguments["bits"] = integer(bits, "bits")
        return self._step(step, _TRIALS * step.sample.size <= self._quick_elements)

    def send(
        self, q: Any, p: Any, shape: Any = None, *, bits: int | None = None, like: Any = None
    ) -> Any:
        """Sends a sample of the target `q`, given the prior `p`, by the shortest step for them.

        Each is a distribution of torch or SciPy, or any object with `cdf` and `ppf` (or `icdf`)
        that take float64 arrays. Only the target's `cdf` and the prior's `ppf` are needed.

        Returns the sample that the decoder will get, in `shape` or else in the shape to which the
        two broadcast. It is a tensor if either is torch's: on the target's device, with the
        prior's dtype. `like` asks for another type. Two normals may have `bits`, as in `gaussian`.
        """
        return exchange(self, shape, like, self._method, bits, q=q, p=p)

    def bernoulli(
        self, q: ArrayLike, p: ArrayLike, *, tolerance: float | None = None
    ) -> NDArray[np.bool_]:
        """Sends independent bits, such as a mask, that are one with the probabilities `q`, given
        the prior's probabilities `p`. Both may be exactly 0 or 1.

        Returns the bits that the decoder will get, in the shape to which the two broadcast.

        It gets them if each of its probabilities differs from `p` by at most `tolerance`. That
        costs about 4 * tolerance bits an element, and never changes the sample. The default, 1e-6,
        covers float32. For float16, pass 2.5e-4.
        """
        step = by_element("bernoulli", BOOL, None, None, q=q, p=p)
        step.arguments["tolerance"] = _tolerance(tolerance)
        return self._step(step)

    def categorical(
        self,
        q: ArrayLike,
        p: ArrayLike,
        method: str = "auto",
        candidates: int | None = None,
        *,
        logits: bool = False,
        tolerance: float | None = None,
    ) -> NDArray[np.int64]:
        """Sends one symbol from each row of `q`, given the rows of `p`.

        Args:
            q: The target's probabilities, of shape (..., V). Rows need not sum to 1.
            p: The prior's, likewise. The leading axes of the two broadcast.
            method: "auto" is exact and does not search. "rs", "greedy" and "pfr" are exact
                searches, and "mrc" and "orc" approximate ones. "steered" sends each binary digit
                of the symbols as `bernoulli` does: it is faithful, and far shorter for many rows
                of a few symbols that lie near their prior.
            candidates: For an exact search, the limit for a row (2**26 if None); reaching it is an
                error. For an approximate one, the number to choose among; None takes enough to keep
                the total variation under 2**-8.
            logits: Whether `q` and `p` hold logits, where -inf rules a symbol out.
            tolerance: Under "auto" and "steered", a decoder gets the same symbol if its log
                probabilities differ from those of `p` by amounts that span at most so many nats. It
                changes the size of the message, and never the sample. The default of "auto", 1e-3,
                covers a network in float32. That of "steered", 4e-6, covers rounding to float32.

        Returns:
            The symbols that the decoder will get, from 0, of shape (...).
        """
        limit = None if candidates is None else integer(candidates, "candidates", 1)
        step = by_row("categorical", None, q=q, p=p)
        step.arguments.update(method=str(method), candidates=limit, logits=flag(logits, "logits"))
        step.arguments["tolerance"] = _tolerance(tolerance)
        return self._symbols(step, {"auto": 0, "steered": 256}.get(str(method), limit or 1 << 26))

    def index(self, index: int, count: int | None = None) -> None:
        """Sends an integer from 0, such as the index that `select` chose.

        With `count`, the integer must be below it, and costs log2(count) bits. Without, small ones
        cost least at first, and the code adapts to those sent before.
        """
        index = integer(index, "index")
        if count is None:
            self._call(library.rcc_encoder_index, index)
        else:
            self._call(library.rcc_encoder_uniform_index, index, integer(count, "count"))

    def checkpoint(self) -> None:
        """Adds at most three bytes that vouch for the steps so far, even if the message is cut
        later on. It changes no sample. The decoder must call `checkpoint` at the same place."""
        self._call(library.rcc_encoder_checkpoint)

    def flush(self) -> bytes:
        """Returns a packet: the bytes since the last flush, with which a decoder can read every
        step so far. The packets, joined, are the start of what `finish` gives.

        It rounds the message up to a whole byte, and changes no sample. The decoder must call
        `flush` at the same place.
        """
        with self._loan as handle:
            return _bytes(library.rcc_encoder_flush, handle)

    def message(self) -> bytes:
        """The whole message for the steps so far. More steps may follow."""
        with self._loan as handle:
            return _bytes(library.rcc_encoder_message, handle)

    def finish(self) -> bytes:
        """Returns the message, and ends the encoder's use."""
        with self._loan as handle:
            message = _bytes(library.rcc_encoder_message, handle)
            self._final_totals = {name: _total(handle, name) for name in _TOTALS}
            self._loan.close()
        return message


def _total(encoder: Handle, name: str) -> float:
    total: Any = _TOTALS[name]()
    call(getattr(library, f"rcc_encoder_{name}"), encoder, byref(total))
    return float(total.value)


def _tolerance(value: float | None) -> float | None:
    return None if value is None else real(value, "tolerance")


def _bytes(function: Any, encoder: Handle) -> bytes:
    buffer, length = _FirstBuffer(), c_size_t()
    if function(encoder, buffer, _FIRST_CAPACITY, byref(length), None):
        buffer = ctypes.create_string_buffer(length.value)
        call(function, encoder, buffer, len(buffer), byref(length))
    return bytes(memoryview(buffer)[: length.value])


def encode(
    q: Any,
    p: Any,
    seed: Seed | None = None,
    method: str = "auto",
    effort: int = 5,
    threads: int | None = None,
    *,
    check: bool = True,
    shape: Any = None,
    bits: int | None = None,
    like: Any = None,
) -> Encoded[Any]:
    """Writes a message that gives a sample of the distribution `q` to whoever knows the prior `p`,
    the seed and the shape. The arguments are those of `Encoder` and of its `send`."""
    encoder = Encoder(seed, method, effort, threads, check=check)
    sample = encoder.send(q, p, shape, bits=bits, like=like)
    return Encoded(encoder.finish(), sample, encoder.kl_bits, encoder.delivered_bits)


def encode_gaussian(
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
) -> Encoded[Like]:
    """Writes a message that gives a sample of N(q_mean, q_std**2) to whoever knows the prior
    N(p_mean, p_std**2), the seed and the shape.

    The four arrays broadcast as in NumPy. The other arguments are those of `Encoder` and of its
    `gaussian`. With `bits` the sample is **not a draw** from the target.
    """
    convert = converter(like)
    settings, seed = options(threads, check, method, effort), seed_number(seed)
    step = gaussian(None, None, q_mean=q_mean, q_std=q_std, p_mean=p_mean, p_std=p_std)
    if bits is None and step.sample.size <= _FIRST_CAPACITY // 16:
        # A tiny tensor is worth a try in one call. The way below deals with any failure.
        buffer, length, kl_bits = _FirstBuffer(), c_size_t(), c_double()
        inputs = settings, seed, *step.arguments.values(), address(step.sample), step.sample.size
        outputs = byref(kl_bits), buffer, _FIRST_CAPACITY, byref(length)
        if not library.rcc_encode_gaussian(*inputs, *outputs, None):
            data = buffer.raw[: length.value]
            return Encoded(data, convert(step.sample), kl_bits.value, kl_bits.value)
    encoder = Encoder(seed, method, effort, threads, check=check)
    sample = encoder._gaussian(step, bits)
    return Encoded(encoder.finish(), convert(sample), encoder.kl_bits, encoder.delivered_bits)

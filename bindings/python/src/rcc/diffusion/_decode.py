"""Reading the steps of a reverse process, from a whole message or as its bytes arrive."""

import sys
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _decoder
from .._arguments import Seed
from .._decoder import Bytes, Shape
from ..errors import ArgumentError, EndedError, StateError, StepsError
from ._models import generate
from ._process import DTYPES, SHARES, Denoiser, Process, State, Word, falling

Result = TypeVar("Result")


def decode(
    data: Bytes,
    denoise: Denoiser,
    sigmas: ArrayLike,
    seed: Seed,
    shape: Shape = None,
    *,
    like: Any = None,
    realistic: bool = False,
    partial: bool = False,
    check: bool = True,
    any_prior: bool = False,
) -> Any:
    """Gives the model's estimate of x0, or if `realistic`, a sample that `generate` makes from it.

    With `partial`, the message may be cut, and gives the result at its last checkpoint. The other
    arguments are those of `Decoder`.
    """
    options: dict[str, Any] = {"like": like, "check": check, "any_prior": any_prior}
    state = Decoder(denoise, sigmas, seed, shape, data=data, partial=partial, **options).feed(b"")
    if state is None:
        raise EndedError("the message is cut before its first checkpoint")
    return generate(state, denoise) if realistic else state.estimate


class Decoder:
    """Decodes a message as its bytes arrive.

    Args:
        denoise: The encoder's, and so are `sigmas` and `seed`.
        shape: That of x0, unless `like` has it.
        like: A tensor whose type, dtype and device the model's inputs and the results get. Without
            it they have the dtype of x0, and are NumPy's, or torch's if `shape` is a `torch.Size`.
        data: The bytes that are there already.
        partial: Whether more may follow.
        check: As for `rcc.Decoder`, and so is `any_prior`.
    """

    state: State | None = None
    """The last that a checkpoint or the end has vouched for. It stays after an error."""
    done = False
    """Whether the message has ended."""

    def __init__(
        self,
        denoise: Denoiser,
        sigmas: ArrayLike,
        seed: Seed,
        shape: Shape = None,
        *,
        like: Any = None,
        data: Bytes = b"",
        partial: bool = True,
        check: bool = True,
        any_prior: bool = False,
    ) -> None:
        if shape is None and not hasattr(like, "shape"):
            raise ArgumentError("the message does not hold its shape: pass shape= or like=")
        try:
            sizes = np.broadcast_shapes(like.shape if shape is None else shape)
        except (TypeError, ValueError):
            raise ArgumentError(f"shape is {shape!r}, but must hold sizes") from None
        self._steps = _decoder.Decoder(
            data, seed, check=check, any_prior=any_prior, partial=partial
        )

        def start(dtype: str) -> Process:
            return Process(denoise, sizes, _empty(shape, dtype) if like is None else like)

        self._reading = self._read(start, falling(sigmas))

    def feed(self, data: Bytes) -> State | None:
        """Runs the steps that these bytes complete, and gives `state`."""
        if len(_decoder.byte_view(data, "data")):
            self._steps.feed(data)
        if next(self._reading, "over") == "over" and not self.done:
            raise StateError("the decoder has failed, and reads no further")
        return self.state

    def _read(self, start: Callable[[str], Process], levels: list[float]) -> Iterator[None]:
        """Yields whenever it needs more bytes."""
        steps, state, stride, word = self._steps, None, 1, -1
        process = start(DTYPES[(yield from _patiently(steps.index, len(DTYPES)))])
        while word not in (Word.END, Word.LAST_STEP):
            word = yield from _patiently(steps.index)
            if word == Word.CHECKPOINT:
                yield from _patiently(steps.checkpoint)
                self.state = state
            elif word == Word.STRIDE:
                stride = 1 + (yield from _patiently(steps.index))
            elif word in (Word.STEP, Word.LAST_STEP) and stride <= len(levels):
                sigma, levels = levels[stride - 1], levels[stride:]
                if word == Word.LAST_STEP:
                    number = yield from _patiently(steps.index, len(SHARES))
                    sigma = process.part_way(sigma, SHARES[number])
                mean, std, _ = process.prior(sigma)
                state = process.advance((yield from _patiently(steps.gaussian, mean, std)), sigma)
            elif word != Word.END or state is None:
                raise StepsError("the message is damaged, or has other sigmas or another shape")
        yield from _patiently(steps.finish)
        self.state, self.done = state, True


def _patiently(read: Callable[..., Result], *arguments: Any) -> Generator[None, None, Result]:
    while True:
        try:
            return read(*arguments)
        except EndedError:
            yield


def _empty(shape: Shape, dtype: str) -> Any:
    torch = sys.modules.get("torch")
    if torch and isinstance(shape, torch.Size):
        return torch.empty(0, dtype=getattr(torch, dtype))
    return np.empty(0, dtype.replace("bfloat16", "float32"))

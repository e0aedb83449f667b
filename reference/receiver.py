"""The two ways to read a message of any version: whole, or as in check.md, "Cut messages"."""

from collections.abc import Callable
from copy import deepcopy
from typing import TypeVar

from coder import Refused, Truncated
from message import Decoder
from v1 import DecoderV1

T = TypeVar("T")


def decoder_for(
    message: bytes,
    seed: int,
    require_check: bool = True,
    any_prior: bool = False,
    cut: bool = False,
) -> Decoder:
    version = DecoderV1 if message and message[0] >> 5 == 1 else Decoder
    return version(message, seed, require_check, any_prior, cut)


class Ended(Exception):
    """The bytes so far do not hold what was asked for. Ask again once there are more."""


class Receiver:
    """Reads a message that may be cut, or still on its way."""

    def __init__(self, seed: int, require_check: bool = True, any_prior: bool = False) -> None:
        self.options = seed, require_check, any_prior
        self.data = b""
        self.decoder: Decoder | None = None

    def feed(self, more: bytes) -> None:
        self.data += more
        if self.decoder:
            self.decoder.coder.feed(more)

    def read(self, call: Callable[[Decoder], T]) -> T:
        """Makes one call of the decoder, such as `Decoder.index`. If that fails, nothing moves."""
        decoder = deepcopy(self.decoder)
        try:
            decoder = decoder or decoder_for(self.data, *self.options, cut=True)
            result = call(decoder)
        except Refused as refusal:
            may_be_over = decoder and len(self.data) <= decoder.possible_end
            if isinstance(refusal, Truncated) or may_be_over:
                raise Ended from refusal
            raise
        self.decoder = decoder
        return result

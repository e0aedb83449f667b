"""Reverse channel coding.

The encoder knows a target q. Both sides know a prior p and a seed. A message of about KL(q||p) bits
gives the decoder a sample of q, the same on every machine.

>>> import rcc
>>> sent = rcc.encode_gaussian(q_mean=[1.0, -2.0, 0.5], q_std=0.1, seed=7)
>>> bool((rcc.decode_gaussian(sent.data, seed=7, shape=3) == sent.sample).all())
True
"""

from . import _native, diffusion, dysc
from ._batch import decode_batch, encode_batch
from ._decoder import Decoder, decode, decode_gaussian
from ._encoder import Encoded, Encoder, encode, encode_gaussian
from ._select import Choice, Key, select
from ._sizes import estimate_bits, kl_bits, rate
from .errors import (
    ArgumentError,
    EndedError,
    Error,
    ImpossibleTotalError,
    InternalError,
    LimitError,
    MessageError,
    StateError,
    StepsError,
    VersionError,
)

__version__: str = _native.library.rcc_version().decode()

__all__ = [
    "ArgumentError",
    "Choice",
    "Decoder",
    "Encoded",
    "Encoder",
    "EndedError",
    "Error",
    "ImpossibleTotalError",
    "InternalError",
    "Key",
    "LimitError",
    "MessageError",
    "StateError",
    "StepsError",
    "VersionError",
    "decode",
    "decode_batch",
    "decode_gaussian",
    "diffusion",
    "dysc",
    "encode",
    "encode_batch",
    "encode_gaussian",
    "estimate_bits",
    "kl_bits",
    "rate",
    "select",
]

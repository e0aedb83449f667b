"""The compressed file: a header, one rcc message and a checksum."""

import json
import math
import struct
import zlib
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAGIC, SECOND_MAGIC, FIRST_MAGIC = b"RCD3", b"RCD2", b"RCD1"
"""old_files.py reads the two earlier kinds."""
LONGEST_SIDE = 1024
HEADER = struct.Struct("<4sHH?BHI4s")
OVERHEAD = HEADER.size + 4
SCHEDULE = [
    "num_train_timesteps",
    "beta_schedule",
    "beta_start",
    "beta_end",
    "trained_betas",
    "rescale_betas_zero_snr",
]
"""The settings of a scheduler that decide its noise. The noise itself rounds by the machine."""
PROBE_UNITS_PER_LEVEL = {MAGIC: 2, SECOND_MAGIC: 4, FIRST_MAGIC: 4}
CLEAR_DRIFT = 16
"""In those units. The probes of an unrelated picture lie so near once in a thousand times."""

Array = NDArray[np.float64]
Pixels = NDArray[np.uint8]
"""Of shape (height, width, 3), or (height, width, 1) if grey."""


class CodecError(Exception):
    """A refusal, in one line for the user."""


@dataclass(frozen=True)
class File:
    magic: bytes
    height: int
    width: int
    grey: bool
    steps: int
    model: int
    """A fingerprint and not a name, so that a file cannot choose what gets loaded."""
    digest: int
    probes: bytes
    message: bytes
    whole: bool = True
    """Whether the checksum held. If not, only the message's checkpoints vouch for anything."""

    @property
    def seed(self) -> int | tuple[int, ...]:
        """Holds the header's fields, so that checkpoints vouch for them too.

        Pictures are decoded one by one, so two of them may share a seed.
        """
        return 0 if self.magic == FIRST_MAGIC else (self.height, self.width, int(self.grey))

    def to_bytes(self) -> bytes:
        body = HEADER.pack(*astuple(self)[:-2]) + self.message
        return body + checksum(body)

    @staticmethod
    def from_bytes(data: bytes) -> "File":
        if not data.startswith((MAGIC, SECOND_MAGIC, FIRST_MAGIC)):
            raise CodecError("the input is not a file of this codec")
        whole = len(data) > OVERHEAD and data[-4:] == checksum(data[:-4])
        if not whole and (len(data) <= HEADER.size or data.startswith(FIRST_MAGIC)):
            raise CodecError("the file is damaged or cut short")
        magic, height, width, grey, steps, model, digest, probes = HEADER.unpack_from(data)
        if 0 in (height, width, steps) or max(height, width) > LONGEST_SIDE:
            raise CodecError("the file's header is out of range")
        message = data[HEADER.size : -4 if whole else None]
        return File(magic, height, width, grey, steps, model, digest, probes, message, whole)


def fingerprint(magic: bytes, weights_crc: int, scheduler: Mapping[str, Any]) -> int:
    """Sixteen bits that tell a model from others."""
    if magic == FIRST_MAGIC:
        return weights_crc & 0xFFFF
    # A setting that is absent, null or false means the same in every release of diffusers.
    names = [*SCHEDULE, "prediction_type"] if magic == MAGIC else SCHEDULE
    settings = json.dumps([scheduler.get(name) or None for name in names])
    return zlib.crc32(settings.encode(), weights_crc) & 0xFFFF


def checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4, "little")


def digest(sample: Array) -> int:
    """Tells whether two samples are the same, bit for bit."""
    return zlib.crc32(sample.astype("<f8").tobytes())


def probes(magic: bytes, picture: Array) -> bytes:
    """Tells how far apart two pictures are: four random projections, each modulo 256.

    An error of r in the root mean square moves each projection by a draw from N(0, r**2).
    """
    # Unlike default_rng, RandomState gives the same numbers in every release of NumPy.
    directions = np.random.RandomState(0).standard_normal((4, picture.size))
    levels = directions @ picture.ravel() * 127.5 / np.sqrt(picture.size)
    return bytes(round(level * PROBE_UNITS_PER_LEVEL[magic]) % 256 for level in levels)


def drift(file: File, picture: Array) -> float:
    """About how far a picture lies from the compressor's: the root mean square, in levels out of
    255. It is infinite where the probes cannot tell."""
    ours, theirs = (np.frombuffer(p, np.int8) for p in (probes(file.magic, picture), file.probes))
    units = math.sqrt(np.mean((ours - theirs).astype(float) ** 2))
    return units / PROBE_UNITS_PER_LEVEL[file.magic] if units <= CLEAR_DRIFT else math.inf

"""The compressed file: a header, one rcc message and a checksum."""

import struct
import zlib
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

MAGIC = b"RCD1"
LONGEST_SIDE = 1024
HEADER = struct.Struct("<HH?BHI4s")
PROBE_UNITS_PER_LEVEL = 4


class CodecError(Exception):
    """A refusal, in one line for the user."""


@dataclass(frozen=True)
class File:
    height: int
    width: int
    grey: bool
    steps: int
    model: int
    """A fingerprint and not a name, so that a file cannot choose what gets loaded."""
    digest: int
    probes: bytes
    message: bytes

    def to_bytes(self) -> bytes:
        body = MAGIC + HEADER.pack(*astuple(self)[:-1]) + self.message
        return body + checksum(body)

    @staticmethod
    def from_bytes(data: bytes) -> "File":
        if not data.startswith(MAGIC):
            raise CodecError("the input is not a file of this codec")
        body, start = data[:-4], len(MAGIC) + HEADER.size
        if len(body) <= start or data[-4:] != checksum(body):
            raise CodecError("the file is damaged or cut short")
        height, width, grey, steps, model, digest, probes = HEADER.unpack_from(body, len(MAGIC))
        if 0 in (height, width, steps) or max(height, width) > LONGEST_SIDE:
            raise CodecError("the file's header is out of range")
        return File(height, width, grey, steps, model, digest, probes, body[start:])


def checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4, "little")


def digest(sample: NDArray[np.float64]) -> int:
    """Tells whether two samples are the same, bit for bit."""
    return zlib.crc32(sample.astype("<f8").tobytes())


def probes(estimate: NDArray[np.float64]) -> bytes:
    """Tells how far apart two pictures are: four random projections, each modulo 256.

    An error of r in the root mean square moves each projection by a draw from N(0, r**2).
    """
    # Unlike default_rng, RandomState gives the same numbers in every release of NumPy.
    directions = np.random.RandomState(0).standard_normal((4, estimate.size))
    levels = directions @ estimate.ravel() * 127.5 / np.sqrt(estimate.size)
    return bytes(round(level * PROBE_UNITS_PER_LEVEL) % 256 for level in levels)


def drift(ours: bytes, theirs: bytes) -> float:
    """Estimates the root mean square difference of two pictures, in levels out of 255."""
    wrapped = np.frombuffer(ours, np.int8) - np.frombuffer(theirs, np.int8)
    return float(np.sqrt(np.mean((wrapped / PROBE_UNITS_PER_LEVEL) ** 2)))

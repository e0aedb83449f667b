"""message.md, "Shared randomness"."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from hashlib import sha256
from math import sqrt
from typing import NamedTuple, TypeVar

from portable import ln, normal_quantile

MULTIPLIER = 6364136223846793005

T = TypeVar("T")


class Purpose(IntEnum):
    CANDIDATES = 0
    ARRIVALS = 1
    SHUFFLE = 4
    DITHER = 5
    MASKS = 6
    ROTATION = 7
    CHECK = 8
    ALONG = 9


class Stream:
    def __init__(self, seed: int, step: int, tile: int, block: int, purpose: Purpose) -> None:
        digest = sha256(struct.pack("<5Q", seed, step, tile, block, purpose)).digest()
        a, b = struct.unpack("<2Q", digest[:16])
        self.increment: int = (2 * b + 1) % 2**64
        self.state: int = ((a + self.increment) * MULTIPLIER + self.increment) % 2**64

    def word(self) -> int:
        old = self.state
        self.state = (old * MULTIPLIER + self.increment) % 2**64
        x = (((old >> 18) ^ old) >> 27) % 2**32
        r = old >> 59
        return ((x >> r) | (x << (32 - r))) % 2**32

    def skip(self, k: int) -> None:
        m, c = MULTIPLIER, self.increment
        while k > 0:
            if k & 1:
                self.state = (self.state * m + c) % 2**64
            m, c, k = m * m % 2**64, (m + 1) * c % 2**64, k >> 1

    def uniform(self) -> float:
        low = self.word()
        high = self.word()
        return (((high * 2**32 + low) >> 11) | 1) / 2**53

    def exponential(self) -> float:
        return -ln(self.uniform())

    def normal(self) -> float:
        return normal_quantile(self.uniform())

    def chi(self) -> float:
        g = self.normal()
        return sqrt(g * g + 2 * self.exponential())


class Hashed:
    def __init__(self, s: Stream) -> None:
        self.k0, self.k1 = s.word(), s.word()

    def word(self, n: int) -> int:
        x = (n * 0x9E3779B9 + self.k0) % 2**32
        x = ((x ^ (x >> 16)) * 0x21F0AAAD + self.k1) % 2**32
        x = (x ^ (x >> 15)) * 0x735A2D97 % 2**32
        return x ^ (x >> 15)


def derive(a: int, b: int) -> int:
    return int.from_bytes(sha256(struct.pack("<2Q", a, b)).digest()[:8], "little")


class Tile(NamedTuple):
    """The numbers that all the streams of a tile share."""

    seed: int
    step: int
    tile: int

    def stream(self, block: int, purpose: Purpose) -> Stream:
        return Stream(self.seed, self.step, self.tile, block, purpose)


def runs(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """Each run is the next `size` items, or all that are left."""
    return [items[start : start + size] for start in range(0, len(items), size)]

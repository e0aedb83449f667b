"""trellis.md, "Codes" and "Codewords"."""

from array import array
from collections.abc import Sequence
from math import sqrt
from operator import add, sub

from coder import Coder, require
from portable import LN_2
from streams import Purpose, Stream, Tile

# A factor and a word.
Scaled = tuple[float, Sequence[float]]


def pow2_above(x: int) -> int:
    return 1 << max(x - 1, 0).bit_length()


class Stage:
    """Stage j of a tile of n elements."""

    def __init__(self, coder: Coder, tile: Tile, n: int, j: int) -> None:
        self.coder, self.tile, self.n, self.j = coder, tile, n, j
        self.least = max(512, pow2_above(n))
        self.rotation = self.stream(Purpose.ROTATION)
        self.u = self.rotation.uniform() - 0.5
        self.g = self.rotation.normal()

    def stream(self, purpose: Purpose) -> Stream:
        return self.tile.stream(self.j, purpose)

    def shared_draw(self) -> Scaled:
        s = self.stream(Purpose.CANDIDATES)
        return 1.0, array("f", [s.normal() for _ in range(self.n)])

    def full(self, length: int, K: int) -> Scaled:
        code = Code(self, length, K)
        radius = sqrt(code.reach(length) + self.across(code.N))
        return code.codeword(length, radius, (4 if length < 64 else 3) + code.more)

    def across(self, size: int) -> float:
        f = size - 1
        c = 2 / (9 * f)
        root = 1 - c + sqrt(c) * self.g
        return f * root * root * root


class Code:
    def __init__(self, stage: Stage, capacity: int, K: int) -> None:
        require(capacity <= max(stage.least, 8192), "the capacity is in range")
        self.stage, self.capacity, self.K = stage, capacity, K
        self.N = max(stage.least, pow2_above(capacity * 5 // 2))
        self.lead = min(capacity, K // 2)
        self.more = 2 if self.N <= 1024 else 0

    def covered(self, t: int) -> int:
        return (t * ((self.N << 16) // self.capacity)) >> 16

    def reach(self, length: int) -> float:
        linear = 2 * LN_2 * length / (1 + 0.8 / self.K)
        return linear * (1 + linear / (2 * self.N))

    def codeword(self, length: int, radius: float, rounds: int) -> Scaled:
        bits = self.stage.coder.path(length)
        word = rotate(self.entries(bits), self.stage.rotation, rounds)
        return radius / (self.N * sqrt(self.N ** (rounds - 2) * self.covered(length))), word

    def entries(self, bits: list[int]) -> list[float]:
        s = self.stage.tile.stream(0, Purpose.MASKS)
        mask = []
        for _ in range(self.N // 2):
            w = s.word()
            mask += [w % 2**16, w >> 16]
        word = [0.0] * self.N
        high = 2**self.K

        def fill(window: int, start: int, end: int) -> None:
            for c in range(start, end):
                taps = high + 2 * (mask[c] % (high // 2)) + 1
                entry = 1 + (mask[c] - 32768) / 2**22
                word[c] = -entry if (window & taps).bit_count() % 2 else entry

        window = 0
        for t, bit in enumerate(bits):
            window = (2 * window + bit) % (2 * high)
            if t >= self.lead:
                fill(window, self.covered(t), self.covered(t + 1))
        fill(2 * window, 0, self.covered(self.lead))
        return word


def rotate(word: Sequence[float], s: Stream, rounds: int) -> Sequence[float]:
    N = len(word)
    flips = [s.word() for _ in range(rounds * N // 32)]
    for round in reversed(range(rounds)):
        # Each pass pairs neighbours, and rotates the bits of every position right by one. So the
        # passes have strides 1, 2, 4, ..., and the last puts everything back in its place.
        for _ in range(N.bit_length() - 1):
            even, odd = word[0::2], word[1::2]
            word = array("f", [*map(add, even, odd), *map(sub, even, odd)])
        word = [
            -value if (flips[(round * N + c) // 32] >> (c % 32)) & 1 else value
            for c, value in enumerate(word)
        ]
    return word


def add_stage(x: list[float], variance: float, scaled: Scaled) -> list[float]:
    factor, word = scaled
    gain = sqrt(variance) * factor
    return [value + gain * word[i] for i, value in enumerate(x)]

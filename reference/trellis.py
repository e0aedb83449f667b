"""format-faithful.md, "Trellis"."""

from array import array
from collections.abc import Sequence
from math import floor, isqrt, sqrt
from operator import add, sub

from coder import Coder, require
from models import AdaptiveBit, AdaptiveInteger, AdaptiveSigned, rare
from portable import LN_2, ladder, single
from streams import Purpose, Stream, Tile


class Trellis:
    """Reads the schedules and stages of one message."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder = coder
        self.K = 5 + effort
        self.SPLIT_COUNT = rare(coder, AdaptiveInteger(coder))
        self.SPLIT = [AdaptiveSigned(coder), AdaptiveSigned(coder)]
        self.CODED = AdaptiveBit(coder, 0, 0)
        self.ROOT = [AdaptiveSigned(coder), AdaptiveSigned(coder)]
        self.SLACK = rare(coder, AdaptiveInteger(coder))
        self.RADIUS = rare(coder, AdaptiveSigned(coder))
        self.NEGATED = AdaptiveBit(coder, 255, 0)
        self.root = [7, 7]

    def read(self, tile: Tile, n: int) -> list[float]:
        x = [0.0] * n
        free_stages = 0
        for j, variance in enumerate(self.schedule()):
            if self.CODED():
                factor, word = self.coded(tile, n, j)
            else:
                free_stages += 1
                require(free_stages <= 8, "a tile has at most 8 free stages")
                s = tile.stream(j, Purpose.CANDIDATES)
                factor, word = 1.0, [single(s.normal()) for _ in range(n)]
            gain = sqrt(variance) * factor
            x = [x[i] + gain * word[i] for i in range(n)]
        return x

    def schedule(self) -> list[float]:
        count = self.SPLIT_COUNT()
        require(count <= 1023, "a tile has at most 1024 stages")
        v = []
        remaining = 1.0
        split = 0
        for j in range(count):
            split += self.SPLIT[min(j, 1)]()
            require(-16 <= split <= 8, "a split is in range")
            rest = remaining / (1 + ladder(split))
            v.append(remaining - rest)
            remaining = rest
        require(remaining >= 1e-30, "the last stage has variance")
        return [*v, remaining]

    def coded(self, tile: Tile, n: int, j: int) -> tuple[float, Sequence[float]]:
        k = min(j, 1)
        self.root[k] += self.ROOT[k]()
        require(0 <= self.root[k] <= 65535, "a root is in range")
        length = self.root[k] ** 2 + self.coder.uniform(2 * self.root[k] + 1)
        slack = self.SLACK()
        correction = self.RADIUS()
        negated = self.NEGATED()

        K = self.K
        require(length >= K // 2, "a path is as long as its lead")
        least = max(512, pow2_above(n))
        level = (length**2 + 4 * least - 1) // (4 * least) + slack
        capacity = isqrt(4 * least * level)
        require(capacity <= max(least, 8192), "the capacity is in range")
        N = max(least, pow2_above(capacity * 5 // 2))
        covered = [(t * ((N << 16) // capacity)) >> 16 for t in range(length + 1)]

        bits = []
        for start in range(0, length, 32):
            size = min(32, length - start)
            w = self.coder.raw(size)
            bits += [(w >> b) & 1 for b in range(size)]
        word = codeword(tile.stream(0, Purpose.MASKS), K, N, covered, bits)

        s = tile.stream(j, Purpose.ROTATION)
        r = radius(s, K, N, length, correction)
        factor = (-r if negated else r) / (N * sqrt(N * covered[length]))
        return factor, rotate(s, word)


def pow2_above(x: int) -> int:
    return 1 << (x - 1).bit_length()


def codeword(masks: Stream, K: int, N: int, covered: list[int], bits: list[int]) -> list[float]:
    mask = []
    for _ in range(N // 2):
        w = masks.word()
        mask += [w % 2**16, w >> 16]
    word = [0.0] * N

    def fill(window: int, start: int, end: int) -> None:
        for c in range(start, end):
            taps = (1 << K) + 2 * (mask[c] % (1 << (K - 1))) + 1
            entry = 1 + (mask[c] - 32768) / 2**22
            word[c] = -entry if (window & taps).bit_count() % 2 else entry

    lead = K // 2
    window = 0
    for t, bit in enumerate(bits):
        window = (2 * window + bit) % (1 << (K + 1))
        if t >= lead:
            fill(window, covered[t], covered[t + 1])
    fill(2 * window, 0, covered[lead])
    return word


def radius(s: Stream, K: int, N: int, length: int, correction: int) -> float:
    offset = s.uniform() - 0.5
    g = s.normal()
    f = N - 1
    width = sqrt(2 * f)
    remainder = f + sqrt(f * (11 / 6)) * g + (g * g - 1) * (8 / 11)
    linear = 2 * LN_2 * length / (1 + 0.8 / K)
    guess = floor(linear * (1 + linear / (2 * N)) / width - offset + 0.5)
    cell = min(guess + correction, 2**63 - 1)
    return sqrt(max((cell + offset) * width + remainder, 0.0))


def rotate(s: Stream, word: Sequence[float]) -> Sequence[float]:
    N = len(word)
    flips = [s.word() for _ in range(3 * N // 32)]
    for round in (2, 1, 0):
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

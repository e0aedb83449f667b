"""docs/format/bernoulli.md."""

from collections.abc import Callable, Sequence
from functools import reduce
from math import floor, ldexp
from operator import add

from coder import Coder
from models import AdaptiveBit, AdaptiveChoice
from portable import normal_quantile
from streams import Hashed, Purpose, Tile, runs
from trellis import Trellis

# The bit of element i under the probability p.
Test = Callable[[int, float], bool]


class Bits:
    """Reads vectors of bits with one set of models."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.DOUBLINGS = AdaptiveChoice(coder, [1, 1, 1, 1], 4)
        self.STAGES = AdaptiveChoice(coder, [8] + [1] * 11, 8)
        self.ANY = [AdaptiveBit(coder, 0, 0), AdaptiveBit(coder, 7, 0)]
        self.FLIP = [AdaptiveBit(coder, 0, 0), AdaptiveBit(coder, 0, 0)]
        self.NEW_LEVEL = AdaptiveBit(coder, 3, 0)
        self.coder, self.trellis = coder, Trellis(coder, effort)
        self.level, self.t = 89, 0.0

    def read_tolerance(self) -> None:
        if self.coder.version > 2:
            if self.NEW_LEVEL():
                self.level = self.coder.raw(8)
            self.t = ldexp(8 + self.level % 8, self.level // 8 - 34) if self.level else 0

    def vector(self, seed: int, step: int, digit: int, p: Sequence[float]) -> list[int]:
        size = 131072 << (self.DOUBLINGS() if len(p) > 131072 else 0)
        bit = []
        for i, part in enumerate(runs(p, size)):
            bit += self.tile(Tile(seed, step, digit * 2**32 + i), part)
        return bit

    def tile(self, tile: Tile, p: Sequence[float]) -> list[int]:
        J = [0, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64][self.STAGES()]
        test = drawn(tile, len(p)) if J == 0 else self.steered(tile, len(p), J)
        bit = [int(test(i, chance)) for i, chance in enumerate(p)]
        k = min(J, 1)
        for stretch in runs(range(len(p)), 8192):
            if self.ANY[k]():
                for i in stretch:
                    bit[i] ^= self.FLIP[k]()
        if self.t > 0:
            y = []
            while self.coder.choice([2048, 1 + floor(2048 * (min(4 * self.t, 1) * len(p)))]):
                y.append(self.coder.raw(1))
            for i, chance in enumerate(p):
                if test(i, chance - self.t) != test(i, chance + self.t):
                    bit[i] = lookup(tile, y, i)
        return bit

    def steered(self, tile: Tile, n: int, J: int) -> Test:
        schedule = [
            ((units(J - j) - units(J - j - 1)) / units(J), units(J - j - 1) / units(J))
            for j in range(J)
        ]
        x = self.trellis.stages(tile, n, schedule, faithful=True)
        return lambda i, p: x[i] > -normal_quantile(min(max(p, 2**-53), 1 - 2**-53))

    def symbols(self, seed: int, step: int, weights: Sequence[list[float]], V: int) -> list[int]:
        """The rows of the method `steered`."""
        self.read_tolerance()
        symbol = [0] * len(weights)
        for d in reversed(range((V - 1).bit_length())):
            p = []
            for weight, first in zip(weights, symbol, strict=True):
                low, high = total(weight, first, 2**d), total(weight, first + 2**d, 2**d)
                p.append(high / (low + high) if high > 0 else 0)
            for r, bit in enumerate(self.vector(seed, step, d, p)):
                if bit and symbol[r] + 2**d < V:
                    symbol[r] += 2**d
        return symbol


def drawn(tile: Tile, n: int) -> Test:
    s = tile.stream(0, Purpose.CANDIDATES)
    u = [s.uniform() for _ in range(n)]
    return lambda i, p: u[i] < p


def lookup(tile: Tile, y: list[int], i: int) -> int:
    words, width = Hashed(tile.stream(1, Purpose.CHECK)), min(len(y), 128)
    first = words.word(5 * i + 4) * (len(y) - width + 1) >> 32
    return sum(y[first + j] & words.word(5 * i + j // 32) >> j % 32 for j in range(width)) % 2


def units(k: int) -> int:
    return k * (k + 1) * (k + 2)


def total(weight: list[float], first: int, count: int) -> float:
    # Python's own `sum` may compensate for rounding.
    return reduce(add, weight[first : first + count], 0.0)

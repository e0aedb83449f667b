"""bernoulli.md."""

from collections.abc import Callable, Sequence
from math import floor, ldexp

from coder import Coder
from models import AdaptiveBit, AdaptiveChoice
from portable import in_order, normal_quantile
from streams import Hashed, Purpose, Tile, runs
from trellis import Trellis

# The bit of element i under the prior p.
Test = Callable[[int, float], bool]


class Bits:
    """Reads vectors of bits with one set of models."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder = coder
        self.DOUBLINGS = AdaptiveChoice(coder, [1, 1, 1, 1], 4)
        self.STAGES = AdaptiveChoice(coder, [8] + [1] * 11, 8)
        self.ANY = [AdaptiveBit(coder, 0, 0), AdaptiveBit(coder, 7, 0)]
        self.FLIP = [AdaptiveBit(coder, 0, 0), AdaptiveBit(coder, 0, 0)]
        self.NEW_LEVEL = AdaptiveBit(coder, 3, 0)
        self.level = 89
        self.trellis = Trellis(coder, effort)

    def tolerance(self) -> float:
        if self.coder.version == 2:
            return 0
        if self.NEW_LEVEL():
            self.level = self.coder.raw(8)
        return ldexp(8 + self.level % 8, self.level // 8 - 34) if self.level > 0 else 0

    def vector(self, seed: int, step: int, digit: int, p: Sequence[float], t: float) -> list[int]:
        size = 131072 << (self.DOUBLINGS() if len(p) > 131072 else 0)
        bit = []
        for i, part in enumerate(runs(p, size)):
            bit += self.tile(Tile(seed, step, digit * 2**32 + i), part, t)
        return bit

    def tile(self, tile: Tile, p: Sequence[float], t: float) -> list[int]:
        n = len(p)
        J = [0, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64][self.STAGES()]
        test = drawn(tile, n) if J == 0 else self.steered(tile, n, J)
        bit = [int(test(i, p[i])) for i in range(n)]
        k = min(J, 1)
        for stretch in runs(range(n), 8192):
            if self.ANY[k]():
                for i in stretch:
                    bit[i] ^= self.FLIP[k]()
        if t > 0:
            y = []
            while self.coder.choice([2048, 1 + floor(2048 * min(4 * t, 1) * n)]):
                y.append(self.coder.raw(1))
            words = Hashed(tile.stream(1, Purpose.CHECK))
            for i in range(n):
                if test(i, p[i] - t) != test(i, p[i] + t):
                    bit[i] = lookup(words, y, i)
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
        t = self.tolerance()
        symbol = [0] * len(weights)
        for d in reversed(range((V - 1).bit_length())):
            p = []
            for weight, first in zip(weights, symbol, strict=True):
                low = in_order(weight[first : first + 2**d])
                high = in_order(weight[first + 2**d : first + 2 * 2**d])
                p.append(high / (low + high) if high > 0 else 0)
            for r, bit in enumerate(self.vector(seed, step, d, p, t)):
                if bit and symbol[r] + 2**d < V:
                    symbol[r] += 2**d
        return symbol


def drawn(tile: Tile, n: int) -> Test:
    s = tile.stream(0, Purpose.CANDIDATES)
    u = [s.uniform() for _ in range(n)]
    return lambda i, p: u[i] < p


def lookup(words: Hashed, y: list[int], i: int) -> int:
    width = min(len(y), 128)
    first = words.word(5 * i + 4) * (len(y) - width + 1) >> 32
    return sum(y[first + j] & (words.word(5 * i + j // 32) >> j % 32) for j in range(width)) % 2


def units(k: int) -> int:
    return k * (k + 1) * (k + 2)

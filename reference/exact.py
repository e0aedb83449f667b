"""docs/format/exact.md."""

from collections.abc import Iterable
from math import floor, frexp, pi, sqrt

from blocks import shuffled
from coder import Coder, require
from codes import path
from models import AdaptiveBit, AdaptiveInteger, rare
from portable import LN_2, single
from streams import Hashed, Purpose, Stream, Tile
from trellis import LOG2_E, Schedule, near

H, PI_4 = single(sqrt(0.5)), single(pi / 4)
LN = [single(2 / k) for k in (9, 7, 5, 3, 1)]
SINE = [single(1 / k) for k in (362880, -5040, 120, -6, 1)]
COSINE = [single(1 / k) for k in (40320, -720, 24, -2, 1)]


class Exact:
    """Reads exact stages, and keeps their models from tile to tile."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder, self.S, self.K = coder, 4 + 2 * effort, min(7 + effort, 15)
        self.HAS_PATHS = AdaptiveBit(coder, 0, 0)
        self.PIECES = rare(coder, AdaptiveInteger(coder))
        self.expected, self.doubt = 8.0, 49.0

    def stages(self, tile: Tile, n: int, schedule: Schedule) -> list[float]:
        sums = [0.0] * n
        for j, (v, _) in enumerate(schedule):
            closed = j == len(schedule) - 1
            has_paths = self.HAS_PATHS() if closed else True
            count = self.PIECES() + 1
            require(count <= n, "every piece has an element")
            epsilon = 0 if not closed else 1 / 64 if has_paths else 1
            values: list[float] = []
            for p in range(count):
                rows, block = (n + p) // count, j * 2**32 + p
                z = [0.0] * rows
                if has_paths:
                    sign = self.codeword(tile, block, epsilon, closed)
                    z = product(sign, tile.stream(block, Purpose.ROTATION), rows)
                values += self.close(z, tile, block, epsilon) if closed else z
            sums = [total + sqrt(v) * z for total, z in zip(sums, values, strict=True)]
        x = [0.0] * n
        for position, total in zip(shuffled(tile, n, 0), sums, strict=True):
            x[position] = (1 - 2**-20) * total
        return x

    def close(self, z: list[float], tile: Tile, block: int, epsilon: float) -> list[float]:
        trials: list[int] = []
        while trials[-1:] != [1]:
            trials.append(self.coder.choice([6, 9, 1]))
        kept = [number for number, trial in enumerate(trials) if trial > 0]
        z = [value * sqrt(1 - epsilon) for value in z]
        for number in kept:
            s = tile.stream(block, Purpose.CANDIDATES)
            s.skip(2 * len(z) * number)
            z = [value + sqrt(epsilon / len(kept)) * s.normal() for value in z]
        return z

    def aim(self, s: Stream, epsilon: float) -> float:
        width = 2 * sqrt(1 - epsilon / 2) * s.chi()
        offset = s.uniform() - 0.5
        centre, spread = self.expected / width - offset, 0.75 * sqrt(self.doubt) / width
        aim = (near(self.coder, centre, spread, -(2**60), 2**60) + offset) * width
        error, doubt = max(aim, 0) - self.expected, self.doubt
        self.expected += error * doubt / (doubt + 1)
        self.doubt += 0.375 * (min(max(error * error - 1, 0.0625), 16 * doubt) - doubt)
        return aim

    def codeword(self, tile: Tile, block: int, epsilon: float, closed: bool) -> list[int]:
        S, K = self.S, self.K
        distance = self.aim(tile.stream(block, Purpose.ALONG), epsilon) / sqrt(1 - epsilon)
        rate = LOG2_E * (1 + 0.75 / S) * (1 + 0.66 / (K - 1.4))
        mean = min(distance * distance / 2 * rate + 2, 8192)
        spread = 1 + sqrt(mean / S)
        lead, length = min(floor(mean), K // 2), floor(mean)
        if closed:
            length = near(self.coder, mean, spread, lead, floor(mean + (4 + 3 * spread)) + 1)
        windows = [0]
        for bit in path(self.coder, length):
            windows.append((2 * windows[-1] + bit) % 2 ** (K + 1))
        s = tile.stream(block, Purpose.MASKS)
        return [
            1 - 2 * ((window & (2**K + 2 * (s.word() % 2 ** (K - 1)) + 1)).bit_count() % 2)
            for window in [2 * windows[-1]] * lead + windows[lead + 1 :]
            for _ in range(S)
        ]


def product(sign: list[int], s: Stream, rows: int) -> list[float]:
    z = []
    for _ in range(rows):
        h = Hashed(s)
        part = [0.0] * 128
        for c, weight in enumerate(sign):
            part[c % 128] = single(part[c % 128] + weight * normal(h, c))
        for half in (64, 32, 16, 8, 4, 2, 1):
            part = [single(part[k] + part[k + half]) for k in range(half)]
        z.append(part[0] / sqrt(len(sign)))
    return z


def horner(coefficients: Iterable[float], x: float) -> float:
    """In singles."""
    total, *later = coefficients
    for c in later:
        total = single(single(total * x) + c)
    return total


def normal(h: Hashed, c: int) -> float:
    side = (c >> 6) & 1
    first = c - 64 * side
    m, e = frexp(single(h.word(first) | 1))
    if m < H:
        m, e = 2 * m, e - 1
    t = single(single(m - 1) / single(m + 1))
    log = single(t * horner(LN, single(t * t)))
    radius = single(sqrt(single(single((32 - e) * single(LN_2)) - log)))

    w = h.word(first + 64)
    angle = single(single(w if w < 2**31 else w - 2**32) * (PI_4 / 2**31))
    sine = single(angle * horner(SINE, single(angle * angle)))
    cosine = horner(COSINE, single(angle * angle))
    size = single(radius * single(cosine + sine if side else cosine - sine))
    return -size if (w >> side) & 1 else size

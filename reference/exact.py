"""exact.md."""

from math import floor, frexp, sqrt

from blocks import shuffled
from coder import Coder, require
from models import AdaptiveBit, AdaptiveInteger, Rare
from portable import LN_2, single
from streams import Hashed, Purpose, Stream, Tile
from trellis import LOG2_E, near

H, PI_4, SINGLE_LN_2 = single(0.70710677), single(0.7853982), single(LN_2)
LOGARITHM = [single(c) for c in (2 / 9, 2 / 7, 2 / 5, 2 / 3, 2)]
SINE = [single(c) for c in (1 / 362880, -1 / 5040, 1 / 120, -1 / 6, 1)]
COSINE = [single(c) for c in (1 / 40320, -1 / 720, 1 / 24, -1 / 2, 1)]


class Exact:
    """Reads exact stages, and keeps their models from tile to tile."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder, self.S, self.K = coder, 4 + 2 * effort, min(7 + effort, 15)
        self.HAS_PATHS = AdaptiveBit(coder, 0, 0)
        self.PIECES = Rare(coder, AdaptiveInteger)
        self.expected, self.doubt = 8.0, 49.0

    def stages(self, tile: Tile, n: int, v: list[float]) -> list[float]:
        total = [0.0] * n
        for j in range(len(v)):
            closed = j == len(v) - 1
            has_paths = self.HAS_PATHS() if closed else True
            count = self.PIECES() + 1
            require(count <= n, "every piece has an element")
            epsilon = 0 if not closed else 1 / 64 if has_paths else 1
            stage = []
            for p in range(count):
                rows, block = (n + p) // count, j * 2**32 + p
                z = [0.0] * rows
                if has_paths:
                    sign = self.codeword(tile, block, epsilon, closed)
                    z = product(tile.stream(block, Purpose.ROTATION), rows, sign)
                stage += self.close(tile, block, epsilon, z) if closed else z
            total = [a + sqrt(v[j]) * b for a, b in zip(total, stage, strict=True)]
        x = [0.0] * n
        for position, value in zip(shuffled(tile, n, 0), total, strict=True):
            x[position] = (1 - 2**-20) * value
        return x

    def close(self, tile: Tile, block: int, epsilon: float, z: list[float]) -> list[float]:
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

    def codeword(self, tile: Tile, block: int, epsilon: float, closed: bool) -> list[int]:
        S, K, expected, doubt = self.S, self.K, self.expected, self.doubt
        s = tile.stream(block, Purpose.ALONG)
        width = 2 * sqrt(1 - epsilon / 2) * s.chi()
        offset = s.uniform() - 0.5
        centre = expected / width - offset
        cell = near(self.coder, centre, 0.75 * sqrt(doubt) / width, -(2**60), 2**60)
        aim = (cell + offset) * width

        error = max(aim, 0) - expected
        self.expected = expected + error * doubt / (doubt + 1)
        self.doubt = doubt + 0.375 * (min(max(error * error - 1, 0.0625), 16 * doubt) - doubt)

        distance = aim / sqrt(1 - epsilon)
        rate = LOG2_E * (1 + 0.75 / S) * (1 + 0.66 / (K - 1.4))
        mean = min(distance * distance / 2 * rate + 2, 8192)
        spread = 1 + sqrt(mean / S)
        lead, length = min(floor(mean), K // 2), floor(mean)
        if closed:
            length = near(self.coder, mean, spread, lead, floor(mean + (4 + 3 * spread)) + 1)

        # The window of each run of S columns.
        windows, window = [], 0
        for bit in self.coder.path(length):
            window = (2 * window + bit) % 2 ** (K + 1)
            windows.append(window)
        windows[:lead] = [2 * window] * lead
        masks = tile.stream(block, Purpose.MASKS)
        taps = [2**K + 2 * (masks.word() % 2 ** (K - 1)) + 1 for _ in range(S * length)]
        return [-1 if (windows[c // S] & taps[c]).bit_count() % 2 else 1 for c in range(S * length)]


def product(s: Stream, rows: int, sign: list[int]) -> list[float]:
    z = []
    for _ in range(rows):
        h = Hashed(s)
        part = [0.0] * 128
        for c in range(len(sign)):
            part[c % 128] = single(part[c % 128] + sign[c] * normal(h, c))
        for half in (64, 32, 16, 8, 4, 2, 1):
            part = [single(part[k] + part[k + half]) for k in range(half)]
        z.append(part[0] / sqrt(len(sign)))
    return z


def normal(h: Hashed, c: int) -> float:
    side = (c >> 6) & 1
    first = c - 64 * side
    m, e = frexp(single(h.word(first) | 1))
    if m < H:
        m, e = 2 * m, e - 1
    t = single(single(m - 1) / single(m + 1))
    radius = single(single((32 - e) * SINGLE_LN_2) - single(t * series(LOGARITHM, t)))
    radius = single(sqrt(radius))

    w = h.word(first + 64)
    angle = single(single(w if w < 2**31 else w - 2**32) * (PI_4 / 2**31))
    sine, cosine = single(angle * series(SINE, angle)), series(COSINE, angle)
    value = single(radius * single(cosine + sine if side else cosine - sine))
    return -value if (w >> side) & 1 else value


def series(coefficients: list[float], x: float) -> float:
    """`horner(coefficients, x * x)` in singles."""
    total, square = coefficients[0], single(x * x)
    for c in coefficients[1:]:
        total = single(single(total * square) + c)
    return total

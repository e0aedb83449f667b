"""docs/format/check.md, up to "Cut messages"."""

from collections.abc import Iterable, Sequence
from functools import reduce
from math import copysign, floor, frexp, ldexp, sqrt
from operator import add

from coder import require
from portable import LN_2, ln, single
from streams import Hashed, Purpose, Stream, derive


class Tags:
    """What both sides keep."""

    def __init__(self, seed: int, version: int) -> None:
        self.seed = self.hash = seed
        self.version = version
        self.sums, self.samples, self.gaussians = [0.0] * 6, 0, 0

    def add(self, *values: int) -> None:
        for value in values:
            self.hash = derive(self.hash, value)

    def project(self, step: int, z: Sequence[float], p_std: Sequence[float]) -> None:
        largest = max(map(abs, z), default=0.0)
        if largest < 2.0**-900:
            return
        hashed = Hashed(Stream(self.seed, step, 0, 0, Purpose.CHECK))
        n, e = len(z), min(frexp(largest)[1] - 1, 1000)
        words = [hashed.word(i) for i in range(n + 3)]
        y = [ldexp(x, -e) for x in z]
        mean = in_order(in_order(y[lane::32]) for lane in range(32)) / n
        if n < 8 or self.version == 2:
            mean = 0
        v = [single(x - 31 / 32 * mean) for x in y]
        square = total(v, v)
        log_size = ln(square) / 2 + e * LN_2
        offset = mean * sqrt(n) / sqrt(square)
        offset = copysign(ln(abs(offset) + sqrt(offset * offset + 1)), offset)
        log_std = mean_log(p_std) if self.version > 2 else 0
        for k in range(6):
            *weights, a, b, c = (((word >> (5 * k)) & 31) - 15.5 for word in words)
            direction = total(v, weights) / sqrt(square)
            self.sums[k] += direction + a * log_size + b * offset + c * (log_std / 2)
        self.samples += 1

    def test(self, t: int, bits: int) -> None:
        s = Stream(self.hash, 0, 0, bits, Purpose.CHECK)
        require(t >> 18 == s.word() >> (50 - bits), "the tag's high bits match", "steps")
        unit, miss = 9.233 * 0.11 * sqrt(max(self.samples, 1)), 0.0
        for k in range(6):
            point = self.sums[k] / unit + 8 * s.uniform()
            d = (point - ((t >> (3 * k)) & 7) - 0.5) % 8
            d = max(min(d, 8 - d) - 0.5, 0)
            miss += d * d
        require(miss <= (0.7 if self.samples else 0), "the fingerprint matches", "steps")

    def close(self, t: int, bits: int) -> None:
        self.test(t, bits)
        self.add(0)
        self.sums, self.samples, self.gaussians = [0.0] * 6, 0, 0


def mean_log(p_std: Sequence[float]) -> float:
    logs = []
    for m, e in map(frexp, filter(None, p_std)):
        f = floor(8192 * m) - 4096
        logs.append(4096 * (e + 1022) + f + ((f * (4096 - f) * 355) >> 22))
    return sum(logs) / max(len(logs), 1) * (LN_2 / 4096)


def in_order(terms: Iterable[float]) -> float:
    # Python's own `sum` may compensate for rounding.
    return reduce(add, terms, 0.0)


def total(a: Sequence[float], b: Sequence[float]) -> float:
    """The sum of the products."""
    result = 0.0
    for start in range(0, len(a), 32768):
        lanes = [0.0] * 128
        for i in range(start, min(start + 32768, len(a))):
            lanes[i % 128] = single(lanes[i % 128] + single(a[i] * b[i]))
        result += in_order(lanes)
    return result

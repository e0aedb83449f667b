"""check.md, up to "Tags in the stream"."""

import struct
from collections.abc import Sequence
from math import copysign, frexp, ldexp, sqrt
from zlib import crc32

from coder import require
from portable import LN_2, in_order, ln, single
from streams import Hashed, Purpose, Stream, derive


class Tags:
    """What both sides keep."""

    def __init__(self, seed: int, version: int, any_prior: bool) -> None:
        self.seed = self.hash = seed
        self.version, self.any_prior = version, any_prior
        self.sums, self.samples, self.gaussians = [0.0] * 6, 0, 0
        self.rests_on_prior = False

    def add(self, *values: int) -> None:
        for value in values:
            self.hash = derive(self.hash, value)

    def add_symbols(self, data: bytes) -> None:
        self.add(crc32(data))
        self.rests_on_prior = True

    def project(self, step: int, z: Sequence[float], p_std: Sequence[float]) -> None:
        self.gaussians += 1
        n, largest = len(z), max(map(abs, z), default=0.0)
        if largest < 2.0**-900:
            return
        e = min(frexp(largest)[1] - 1, 1000)
        y = [ldexp(x, -e) for x in z]
        mean = in_order(in_order(y[j::32]) for j in range(32)) / n if n >= 8 else 0
        logs = [log(std) for std in p_std if std != 0]
        log_std = sum(logs) / max(len(logs), 1) * (LN_2 / 4096)
        if self.version == 2:
            mean = log_std = 0
        v = [single(x - 31 / 32 * mean) for x in y]
        square = total(v, v)
        log_size = ln(square) / 2 + e * LN_2
        r = mean * sqrt(n) / sqrt(square)
        offset = copysign(ln(abs(r) + sqrt(r * r + 1)), r)

        hashed = Hashed(Stream(self.seed, step, 0, 0, Purpose.CHECK))
        words = [hashed.word(i) for i in range(n + 3)]
        for k in range(6):
            *weights, a, b, c = (((word >> (5 * k)) & 31) - 15.5 for word in words)
            direction = total(v, weights) / sqrt(square)
            self.sums[k] += direction + a * log_size + b * offset + c * (log_std / 2)
        self.samples += 1

    def test(self, t: int, bits: int) -> None:
        s = Stream(self.hash, 0, 0, bits, Purpose.CHECK)
        exact = s.word() >> (50 - bits)
        if not (self.any_prior and self.rests_on_prior):
            require(t >> 18 == exact, "the tag's high bits match", "steps")
        unit, miss = 9.233 * 0.11 * sqrt(max(self.samples, 1)), 0.0
        for k in range(6):
            point = self.sums[k] / unit + 8 * s.uniform()
            d = (point - ((t >> (3 * k)) & 7) - 0.5) % 8
            d = max(min(d, 8 - d) - 0.5, 0)
            miss += d * d
        if not self.any_prior:
            require(miss <= (0.7 if self.samples else 0), "the fingerprint matches", "steps")

    def in_stream(self, t: int, bits: int) -> None:
        self.test(t, bits)
        self.add(0)
        self.sums, self.samples, self.gaussians = [0.0] * 6, 0, 0


def log(x: float) -> int:
    h = int.from_bytes(struct.pack(">d", x), "big") >> 40
    f = h & 4095
    return h + (f * (4096 - f) * 355 >> 22)


def total(a: Sequence[float], b: Sequence[float]) -> float:
    """The sum of the products."""
    result = 0.0
    for start in range(0, len(a), 32768):
        lanes = [0.0] * 128
        for i in range(start, min(start + 32768, len(a))):
            lanes[i % 128] = single(lanes[i % 128] + single(a[i] * b[i]))
        result += in_order(lanes)
    return result

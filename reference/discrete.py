"""discrete.md."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import frexp, inf, ldexp

from bernoulli import Bits
from coder import Coder, require
from models import AdaptiveBit, AdaptiveInteger
from portable import LN_2, horner
from streams import Purpose, Stream

ROUNDER = 3 * 2.0**51
AUTO, STEERED = 0, 6


class Row:
    """A row of the prior. Only one of logits has `log`."""

    def __init__(self, x: Sequence[float], logits: bool) -> None:
        if logits:
            if not all(value < inf for value in x) or (top := max(x)) == -inf:
                raise ValueError("a row of logits is out of range")
            self.log = [value - top for value in x]
            self.weight = [
                0.0 if log == -inf else 2.0**-1000 if log < -690 else exp(log) for log in self.log
            ]
        else:
            if not all(0 <= value <= 2.0**900 for value in x) or max(x) < 2.0**-900:
                raise ValueError("a row of probabilities is out of range")
            self.log = []
            self.weight = [max(value, 2.0**-1000) if value > 0 else 0.0 for value in x]


class Discrete:
    """Reads the categorical and index steps of one message."""

    LAST_METHOD = STEERED

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder = coder
        self.digits = Bits(coder, effort)
        self.INDEX = AdaptiveInteger(coder)
        self.METHOD = AdaptiveInteger(coder)
        self.DEPTHS = AdaptiveInteger(coder)
        self.RANKS = AdaptiveInteger(coder)
        self.CLASS_RANKS = AdaptiveInteger(coder)
        self.CANDIDATES = AdaptiveInteger(coder)
        self.GUARDED = AdaptiveBit(coder, 3, 0)

    def categorical(self, seed: int, step: int, rows: Sequence[Row], V: int) -> list[int]:
        method = self.METHOD()
        require(method <= self.LAST_METHOD, "the categorical method is known")
        if method == STEERED:
            return self.digits.symbols(seed, step, [row.weight for row in rows], V)
        read = self.named if method == AUTO else self.candidate
        return [read(seed, step, r, row) for r, row in enumerate(rows)]

    def named(self, seed: int, step: int, r: int, row: Row) -> int:
        V = len(row.weight)
        B = max(1, (V - 1).bit_length())
        if not self.GUARDED():
            depth, prefix, rank = 0, 0, self.RANKS()
        else:
            depth = self.DEPTHS()
            require(depth < B, "a class is less deep than a tag")
            if depth == 0:
                return self.coder.uniform(V)
            prefix, rank = self.coder.raw(depth), self.CLASS_RANKS()
        multiplier = (2654435769 >> (32 - B)) | 1
        members = (i for i in range(V) if (i * multiplier % 2**B) >> (B - depth) == prefix)
        s = arrivals(seed, step, r, V)
        draws = [-quick_ln(s.uniform()) for _ in range(V)]
        if row.log:
            score = [log + (4 - quick_ln(e)) for log, e in zip(row.log, draws, strict=True)]
        else:
            score = [weight / e for weight, e in zip(row.weight, draws, strict=True)]
        return in_place(rank, members, score)

    def candidate(self, seed: int, step: int, r: int, row: Row) -> int:
        index = self.CANDIDATES() + 1
        require(index < 2**64, "a candidate's index fits 64 bits")
        sums = list(accumulate(row.weight))
        s = Stream(seed, step, 0, r, Purpose.CANDIDATES)
        s.skip(2 * (index - 1))
        return bisect_right(sums, s.uniform() * sums[-1])


def arrivals(seed: int, step: int, r: int, V: int) -> Stream:
    T = max(1, 16384 // V)
    s = Stream(seed, step, r // T, 0, Purpose.ARRIVALS)
    s.skip(2 * V * (r % T))
    return s


def in_place(rank: int, members: Iterable[int], score: list[float]) -> int:
    order = sorted(members, key=lambda i: (-score[i], i))
    require(rank < len(order), "a class holds more symbols than the rank")
    return order[rank]


def quick_ln(x: float) -> float:
    m, e = frexp(x)
    if m < 0.7071067811865476:
        m, e = 2 * m, e - 1
    t = (m - 1) / (m + 1)
    return e * LN_2 + t * horner([0.4, 2 / 3, 2], t * t)


def exp(x: float) -> float:
    k = (x * 1.4426950408889634 + ROUNDER) - ROUNDER
    d = x - k * LN_2
    even = horner([30, 3360, 30240], d * d)
    odd = d * horner([1, 420, 15120], d * d)
    return ldexp((even + odd) / (even - odd), int(k))

"""format-discrete.md."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from coder import Coder, require
from models import AdaptiveInteger
from streams import Purpose, Stream


class Discrete:
    """Reads the categorical and index steps of one message."""

    def __init__(self, coder: Coder) -> None:
        self.METHOD = AdaptiveInteger(coder)
        self.RANKS = AdaptiveInteger(coder)
        self.CANDIDATES = AdaptiveInteger(coder)
        self.INDEX = AdaptiveInteger(coder)

    def categorical(self, seed: int, step: int, rows: Sequence[Sequence[float]]) -> list[int]:
        method = self.METHOD()
        require(method <= 5, "the categorical method is known")
        read = self.ranked if method == 0 else self.candidate
        return [read(seed, step, r, weights(row)) for r, row in enumerate(rows)]

    def ranked(self, seed: int, step: int, r: int, weight: list[float]) -> int:
        V = len(weight)
        index = self.RANKS() + 1
        require(index <= V, "a rank is at most the number of symbols")
        T = max(1, 16384 // V)
        s = Stream(seed, step, r // T, 0, Purpose.ARRIVALS)
        s.skip(2 * V * (r % T))
        score = [w / s.exponential() for w in weight]
        return sorted(range(V), key=lambda i: (-score[i], i))[index - 1]

    def candidate(self, seed: int, step: int, r: int, weight: list[float]) -> int:
        index = self.CANDIDATES() + 1
        require(index < 2**64, "a candidate's index fits 64 bits")
        sums = list(accumulate(weight))
        s = Stream(seed, step, 0, r, Purpose.CANDIDATES)
        s.skip(2 * (index - 1))
        return bisect_right(sums, s.uniform() * sums[-1])


def weights(row: Sequence[float]) -> list[float]:
    if not all(0 <= x <= 2.0**900 for x in row) or max(row) < 2.0**-900:
        raise ValueError("a row of the prior is out of range")
    return [max(x, 2.0**-1000) if x > 0 else 0.0 for x in row]

"""continuous.md."""

from collections.abc import Callable, Sequence
from math import isfinite, ldexp
from typing import NamedTuple

from bernoulli import Bits
from coder import Coder, require
from models import AdaptiveChoice, AdaptiveInteger
from portable import normal_quantile
from streams import Purpose, Stream

TAIL = 0.049984905539121376


class Normal(NamedTuple):
    """An element's prior, if it is normal."""

    p_mean: float
    p_std: float

    def stand_in(self) -> tuple[float, float]:
        return self

    def value(self, is_upper: int, m: float) -> float:
        x = normal_quantile(m)
        return self.p_mean + self.p_std * (-x if is_upper else x)


class Functions(NamedTuple):
    """An element's prior, by the value that has a given mass below it, and perhaps above it."""

    lower: Callable[[float], float]
    upper: Callable[[float], float] | None = None

    def stand_in(self) -> tuple[float, float]:
        low, high = self.lower(TAIL), self.lower(1 - TAIL)
        if not low <= high:
            raise ValueError("the prior's quantiles do not rise")
        p_mean, p_std = low / 2 + high / 2, (high - low) / 3.29
        return (p_mean, p_std) if 1e-100 <= p_std <= 1e100 else (0.0, 1.0)

    def value(self, is_upper: int, m: float) -> float:
        if not is_upper:
            return self.lower(m)
        if self.upper is None or 1 - (1 - m) == m:
            return self.lower(1 - m)
        return self.upper(m)


Quantiles = Normal | Functions


class Digits:
    """Reads the steps of form 3 of one message."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.NEXT = [
            AdaptiveChoice(coder, w, 2) for w in ([18, 3, 2, 1], [3, 8, 8, 1], [1, 2, 26, 3])
        ]
        self.INDEX = AdaptiveInteger(coder)
        self.bits = Bits(coder, effort)

    def read(self, seed: int, step: int, prior: Sequence[Quantiles]) -> list[float]:
        def shared(level: int) -> Stream:
            return Stream(seed, step, level * 2**32, 0, Purpose.CANDIDATES)

        n, last, level = len(prior), 0, 0
        mass = [0.0] * n
        while (last := self.NEXT[last]()) != 3:
            require(level < 960, "a step has at most 960 levels")
            if last == 0:
                bit = self.bits.vector(seed, step, level, [0.5] * n, 0)
            else:
                index = 1 + self.INDEX() if last == 1 else 0
                require(index <= 65536, "a candidate's index is in range")
                bit = candidate(shared(level), index, n)
            if level == 0:
                is_upper = bit
            else:
                mass = [mass[i] + ldexp(bit[i], -(level + 1)) for i in range(n)]
            level += 1
        require(level > 0, "a step has a level")
        s = shared(level)
        z = [prior[i].value(is_upper[i], mass[i] + ldexp(s.uniform(), -level)) for i in range(n)]
        if not all(map(isfinite, z)):
            raise ValueError("the prior gave a value that is not finite")
        return z


def candidate(s: Stream, index: int, n: int) -> list[int]:
    count = (n + 31) // 32
    s.skip(index * count)
    words = [s.word() for _ in range(count)]
    return [(words[i // 32] >> (i % 32)) & 1 for i in range(n)]

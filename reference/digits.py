"""docs/format/continuous.md."""

from collections.abc import Callable
from typing import NamedTuple

from bernoulli import Bits
from coder import Coder, require
from models import AdaptiveChoice, AdaptiveInteger
from portable import normal_quantile
from streams import Purpose, Stream, Tile


class Prior(NamedTuple):
    """The prior of one element. A normal one has no functions."""

    p_mean: float
    p_std: float
    lower: Callable[[float], float] | None = None
    upper: Callable[[float], float] | None = None

    def value(self, is_upper: int, m: float) -> float:
        if self.lower is None:
            x = normal_quantile(m)
            return self.p_mean + self.p_std * (-x if is_upper else x)
        if not is_upper:
            return self.lower(m)
        return self.lower(1 - m) if self.upper is None or 1 - (1 - m) == m else self.upper(m)


def with_stand_in(lower: Callable[[float], float], upper: Callable[[float], float] | None) -> Prior:
    low, high = lower(0.05), lower(0.95)
    if not low <= high:
        raise ValueError("the prior is out of range")
    p_mean, p_std = low / 2 + high / 2, (high - low) / 3.29
    return (
        Prior(p_mean, p_std, lower, upper)
        if 1e-100 <= p_std <= 1e100
        else Prior(0, 1, lower, upper)
    )


class Digits:
    """Reads the steps of one message that have the form 3."""

    def __init__(self, coder: Coder, effort: int) -> None:
        weights = [18, 3, 2, 1], [3, 8, 8, 1], [1, 2, 26, 3]
        self.NEXT = [AdaptiveChoice(coder, list(each), 2) for each in weights]
        self.INDEX = AdaptiveInteger(coder)
        self.bits = Bits(coder, effort)

    def read(self, seed: int, step: int, priors: list[Prior]) -> list[float]:
        n, level, last = len(priors), 0, 0
        mass = [0.0] * n
        while (last := self.NEXT[last]()) != 3:
            require(level < 960, "a step has at most 960 levels")
            if last == 0:
                bit = self.bits.vector(seed, step, level, [0.5] * n)
            else:
                index = 1 + self.INDEX() if last == 1 else 0
                require(index <= 65536, "a level has at most 65537 candidates")
                bit = candidate(shared(seed, step, level), index, n)
            if level == 0:
                is_upper = bit
            else:
                mass = [m + b * 2.0 ** -(level + 1) for m, b in zip(mass, bit, strict=True)]
            level += 1
        require(level > 0, "a step has a level")
        s = shared(seed, step, level)
        return [
            prior.value(is_upper[i], mass[i] + s.uniform() * 2.0**-level)
            for i, prior in enumerate(priors)
        ]


def shared(seed: int, step: int, level: int) -> Stream:
    return Tile(seed, step, level * 2**32).stream(0, Purpose.CANDIDATES)


def candidate(s: Stream, index: int, n: int) -> list[int]:
    s.skip(index * ((n + 31) // 32))
    words = [s.word() for _ in range(0, n, 32)]
    return [(words[i // 32] >> (i % 32)) & 1 for i in range(n)]

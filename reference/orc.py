"""orc.md."""

from functools import cache
from math import frexp, ldexp

from blocks import shuffled
from coder import Coder, require
from models import AdaptiveInteger, AdaptiveSigned, bell, zipf
from portable import normal_quantile, single
from streams import Purpose, Tile, runs


def read(coder: Coder, tile: Tile, n: int) -> list[float]:
    sizes = block_sizes(coder, n)
    indices = index_list(coder, len(sizes))
    outliers = outlier_list(coder, n)
    groups = runs(outliers, 4)
    group_indices = index_list(coder, len(groups)) if groups else []

    x = [0.0] * n
    positions = iter(shuffled(tile, n, 0))
    for b, d in enumerate(sizes):
        s = tile.stream(b, Purpose.CANDIDATES)
        s.skip((indices[b] - 1) * d)
        for _ in range(d):
            x[next(positions)] = word_normal(s.word())

    for g, group in enumerate(groups):
        s = tile.stream(2**32 + g, Purpose.CANDIDATES)
        s.skip((group_indices[g] - 1) * 2 * len(group))
        for position, exponent, cell in group:
            x[position] = ldexp(cell + s.uniform(), exponent)
    return x


def block_sizes(coder: Coder, n: int) -> list[int]:
    CODE = AdaptiveInteger(coder)
    sizes = []
    left = n
    while left > 0:
        size = 1
        for _ in range(CODE()):
            require(size < left, "a block's size code is no higher than it needs")
            size += max(1, size // 2)
        sizes.append(min(size, left))
        left -= sizes[-1]
    return sizes


def index_list(coder: Coder, count: int) -> list[int]:
    b = coder.uniform(21)
    indices = [zipf(coder, 65536, 1 << b) for _ in range(count)]
    require(2 * max(indices) > 1 << b, "an index list needs its bits")
    return indices


def outlier_list(coder: Coder, n: int) -> list[tuple[int, int, int]]:
    """The position, exponent and cell of each outlier."""
    GAP = AdaptiveInteger(coder)
    EXPONENT = AdaptiveSigned(coder)
    count = coder.gamma() - 1
    require(count <= n, "a tile has no more outliers than elements")
    outliers = []
    position = -1
    for _ in range(count):
        position += 1 + GAP()
        require(position < n, "an orc outlier is in its tile")
        exponent = EXPONENT()
        require(-328 <= exponent <= 336, "an exponent is in range")
        cell = bell(coder, -32768, 1 << min(max(16 - exponent, 4), 58))
        require(-(2**42) <= cell <= 2**42, "an outlier's cell is in range")
        outliers.append((position, exponent, cell))
    return outliers


@cache
def coefficients(b: int) -> list[float]:
    if b == 31:
        return [0.0] * 5
    X = [1, 1.15625, 1.5, 1.84375, 2]
    c = [-normal_quantile(ldexp(x, b - 32)) for x in X]
    for k in (1, 2, 3, 4):
        for i in range(4, k - 1, -1):
            c[i] = (c[i] - c[i - 1]) / (X[i] - X[i - k])
    for k in (3, 2, 1, 0):
        for i in range(k, 4):
            c[i] = c[i] - X[k] * c[i + 1]
    return [single(value) for value in c]


def word_normal(word: int) -> float:
    v = single((word | 1) - (word >> 31) * 2**32)
    m, b = frexp(abs(v))
    m, b = 2 * m, b - 1
    c = coefficients(b)
    y = c[4]
    for i in (3, 2, 1, 0):
        y = single(single(y * m) + c[i])
    return -y if v < 0 else y

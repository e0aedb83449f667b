"""tile.md, "Blocks"."""

from math import floor

from coder import Coder
from models import halve
from portable import half_octaves, normal_quantile
from streams import Hashed, Purpose, Tile

# A size, and the index of a candidate.
Block = tuple[int, int]


class Blocks:
    """Reads blocks, and keeps their weights from tile to tile."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder = coder
        self.SIZES = [2 + bump(96, 9, r - 5) for r in range(41)]
        self.FULL = [bump(256, 38, o - (effort + 5)) for o in range(31)]
        self.LAST = [bump(128, 38, max(o - (effort + 3), 0)) for o in range(31)]
        self.LAST[0] *= 2

    def read(self, tile: Tile, n: int) -> list[float]:
        blocks = []
        left = n
        while left > 0:
            count = sum(size(r) < left for r in range(41))
            later = self.SIZES[count:]
            r = self.coder.choice([*self.SIZES[:count], sum(later)])
            reinforce(self.SIZES, r if r < count else count + later.index(max(later)), [48, 24, 4])
            taken = min(size(r), left)
            left -= taken

            weights = self.FULL if left > 0 else self.LAST
            octave = self.coder.choice(weights)
            reinforce(weights, octave, [64, 24, 12])
            blocks.append((taken, 2**octave + self.coder.raw(octave) - 1))
        return candidates(tile, blocks, 0)


def size(r: int) -> int:
    return floor(half_octaves(r + 1))


def reinforce(weights: list[int], seen: int, more: list[int]) -> None:
    for i in range(max(seen - 2, 0), min(seen + 3, len(weights))):
        weights[i] += more[abs(i - seen)]
    if sum(weights) > 2**16:
        weights[:] = halve(weights)


def bump(height: int, c: int, d: int) -> int:
    return max(1, height * c // (c + d * d) * c // (c + d * d))


def shuffled(tile: Tile, n: int, shuffle: int) -> list[int]:
    order = list(range(n))
    s = tile.stream(shuffle, Purpose.SHUFFLE)
    for i in range(1, n):
        j = (s.word() * (i + 1)) >> 32
        order[i], order[j] = order[j], order[i]
    return order


def candidates(tile: Tile, blocks: list[Block], shuffle: int) -> list[float]:
    indices = [index for taken, index in blocks for _ in range(taken)]
    x = [0.0] * len(indices)
    s = tile.stream(0, Purpose.CANDIDATES)
    for position, index in zip(shuffled(tile, len(x), shuffle), indices, strict=True):
        h = Hashed(s)
        k = h.word(index) * 2**20 + (h.word(2**32 - 1 - index) >> 12)
        x[position] = normal_quantile((2 * k + 1) / 2**53)
    return x

"""message.md, "Gaussian steps"."""

from collections.abc import Sequence

from blocks import candidates
from coder import Coder, require
from codes import Stage, add_stage
from continuous import Digits, Quantiles
from models import AdaptiveBit, AdaptiveInteger, OpenChoice
from streams import Tile, runs
from tile import Tiles


class Gaussian:
    """Reads the Gaussian steps of one message."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder, self.effort = coder, effort
        self.tiles = Tiles(coder, effort)
        self.digits = Digits(coder, effort)
        self.FORM = OpenChoice(coder, [27, 3, 2], 64)
        self.DOUBLINGS = AdaptiveInteger(coder)
        self.SAME = AdaptiveBit(coder, 0, 0)
        self.POWER = AdaptiveBit(coder, 0, 0)
        self.budget = 0

    def read(
        self,
        seed: int,
        step: int,
        p_mean: Sequence[float],
        p_std: Sequence[float],
        quantiles: Sequence[Quantiles] | None,
    ) -> list[float]:
        """Only a continuous step has `quantiles`."""
        start = self.coder.spent()
        form = self.form()
        if form == 3 and quantiles is not None:
            return self.digits.read(seed, step, quantiles)
        require(form <= 2, "the form is known", "method")
        x = iter(self.whitened(seed, step, [std != 0 for std in p_std], form, start))
        return [m + std * next(x) if std else m for m, std in zip(p_mean, p_std, strict=True)]

    def form(self) -> int:
        return self.FORM()

    def whitened(
        self, seed: int, step: int, live: list[bool], form: int, start: tuple[int, int]
    ) -> list[float]:
        if form == 0:
            return self.tiled(seed, step, live)
        self.read_budget()
        length = self.budget - self.coder.bits_since(start)
        require(length >= 1, "a budget leaves a bit for its code")
        m = sum(live)
        require(len(live) <= 2**20 and m > 0, "a step with a budget has a size in range")
        read = self.one_stage if form == 1 else self.even_blocks
        return read(Tile(seed, step, 0), m, length)

    def tiled(self, seed: int, step: int, live: list[bool]) -> list[float]:
        doublings = self.DOUBLINGS() if len(live) > 32768 else 0
        require(doublings <= 5, "tiles double at most 5 times")
        x = []
        for number, part in enumerate(runs(live, 32768 << doublings)):
            if any(part):
                x += self.tiles.read(Tile(seed, step, number), sum(part))
        return x

    def read_budget(self) -> None:
        if not (self.budget and self.SAME()):
            octave = self.coder.choice([1, 1, 2, 8, 24, 16, 16, 12, 12, 8, 6, 4, 2, 1, 1])
            self.budget = 2**octave + (0 if self.POWER() else self.coder.raw(octave))

    def one_stage(self, tile: Tile, m: int, length: int) -> list[float]:
        extra = sum(length < 2048 * 2**e for e in range(4))
        scaled = Stage(self.coder, tile, m, 0).full(length, min(5 + self.effort + extra, 15))
        return add_stage([0.0] * m, 1, scaled)

    def even_blocks(self, tile: Tile, m: int, length: int) -> list[float]:
        widest, shuffle = 12 + self.effort, 0
        if length > widest + 4:
            shuffle = self.coder.raw(4)
            length -= 4
        count = (length + widest - 1) // widest
        require(count <= m, "every block has an element")
        blocks = [((m + b) // count, self.coder.raw((length + b) // count)) for b in range(count)]
        return candidates(tile, blocks, shuffle)


def correlate(
    x: Sequence[float], p_mean: Sequence[float], L: Sequence[Sequence[float]]
) -> list[float]:
    """`L[at]` is the row of element `at` in its vector's matrix, up to the diagonal."""
    z = []
    for at, row in enumerate(L):
        total = row[-1] * x[at]
        for back in range(1, len(row)):
            total += row[-1 - back] * x[at - back]
        z.append(total + p_mean[at])
    return z

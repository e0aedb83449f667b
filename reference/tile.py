"""tile.md, up to "Dithered values"."""

from math import ldexp

import orc
from blocks import Blocks
from coder import Coder, require
from exact import Exact
from models import AdaptiveBit, AdaptiveInteger, AdaptiveSigned, OpenChoice, Rare, bell
from portable import half_octaves
from streams import Purpose, Tile
from trellis import Schedule, Trellis

BLOCKS, FAITHFUL, LOSSY, DITHERED, EXACT, ORC = range(6)

# W, H0 and H1 for each grade.
GRADES = [(3.25, 0, 0), (3.625, 5, 2), (3.75, 19, 4), (3.75, 67, 20), (3.875, 333, 242)]


class Tiles:
    """Reads the Gaussian tiles of one message. Version 1 overrides the short methods."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder, self.effort = coder, effort
        self.blocks = Blocks(coder, effort)
        self.trellis = Trellis(coder, effort)
        self.exact = Exact(coder, effort)
        self.SMALL_KIND = OpenChoice(coder, [24, 3, 2, 2, 1], 32)
        self.LARGE_KIND = OpenChoice(coder, [4, 18, 7, 2, 1], 32)
        self.CENTRED = AdaptiveBit(coder, 0, 0)
        self.HAS_FRAME = AdaptiveBit(coder, 7, 0)
        self.FINE = AdaptiveBit(coder, 7, 0)
        self.GAP = AdaptiveInteger(coder)
        self.DEPTH = AdaptiveInteger(coder)
        self.DEVIATION = AdaptiveSigned(coder)
        self.SPLIT = [AdaptiveSigned(coder), AdaptiveSigned(coder)]
        self.TOP = AdaptiveSigned(coder)
        self.SPREAD = AdaptiveSigned(coder)
        self.SPLIT_COUNT = Rare(coder, AdaptiveInteger)
        self.OUTLIER_COUNT = Rare(coder, AdaptiveInteger)
        self.top = 0

    def read(self, tile: Tile, n: int) -> list[float]:
        kind = self.kind(n)
        if kind == ORC:
            return orc.read(self.coder, tile, n)
        if kind == DITHERED:
            return self.dithered(tile, n)
        frame = None
        if kind == BLOCKS:
            x = self.blocks.read(tile, n)
        else:
            if self.HAS_FRAME():
                frame = self.frame(n)
            x = self.stages(tile, n, self.schedule(), kind)
        positions = []
        position = -1
        for _ in range(self.OUTLIER_COUNT()):
            position += 1 + self.GAP()
            require(position < n, "an outlier is in its tile")
            positions.append(position)
        if positions:
            for position, value in zip(positions, self.dithered(tile, len(positions)), strict=True):
                x[position] = value
        if frame is not None:
            centre, deviation = frame
            x = [centre[i] + deviation * x[i] for i in range(n)]
        return x

    def kind(self, n: int) -> int:
        kind = self.SMALL_KIND() if n <= 256 else self.LARGE_KIND()
        require(kind <= ORC, "the kind of tile is known", "method")
        return ORC if kind == 4 and self.coder.version == 2 else kind

    def stages(self, tile: Tile, n: int, schedule: Schedule, kind: int) -> list[float]:
        if kind == EXACT:
            return self.exact.stages(tile, n, [v for v, _ in schedule])
        return self.trellis.stages(tile, n, schedule, faithful=kind == FAITHFUL)

    def schedule(self) -> Schedule:
        count = self.SPLIT_COUNT()
        require(count <= 1023, "a tile has at most 1024 stages")
        schedule = []
        remaining = 1.0
        split = 0
        for j in range(count):
            split += self.SPLIT[min(j, 1)]()
            require(-16 <= split <= 8, "a split is in range")
            rest = remaining / (1 + half_octaves(split))
            schedule.append((remaining - rest, rest))
            remaining = rest
        require(remaining >= 1e-30, "the last stage has variance")
        return [*schedule, (remaining, 0.0)]

    def frame(self, n: int) -> tuple[list[float], float]:
        code = self.DEVIATION()
        require(-43520 <= code <= 768, "the frame's code is in range")
        deviation = ldexp(1 + (code & 127) / 128, code >> 7)
        if not self.CENTRED():
            return [0.0] * n, deviation
        W, H0, H1 = GRADES[self.grade()]
        s = self.coder.uniform(288)
        state = 0
        width = W * deviation
        centre = []
        for _ in range(n):
            cell = bell(self.coder, 0, (8 + s % 8) << (s // 8 + 8))
            require(-(2**31) <= cell < 2**31, "a centre's cell fits 32 bits")
            centre.append((cell + (state & 1) / 2) * width)
            state = (state ^ (H0 * (state & 1)) ^ (H1 * (cell & 1))) >> 1
        return centre, deviation

    def grade(self) -> int:
        return self.coder.uniform(5)

    def dithered(self, tile: Tile, count: int) -> list[float]:
        base = self.coder.uniform(16) * 2**20 + self.fine()
        self.top += self.TOP()
        require(-340 <= self.top <= 340, "the top octave is in range")
        octaves = []
        for _ in range(count):
            octaves.append(self.top - self.DEPTH())
            require(octaves[-1] >= -340, "an octave is in range")
        spread = {}
        for o in sorted(set(octaves)):
            spread[o] = self.SPREAD() + min(max(-2 * o, 0), 96)
            require(-32 <= spread[o] <= 96, "a spread is in range")
        s = tile.stream(0, Purpose.DITHER)
        values = []
        for o in octaves:
            width = 2 * ldexp(1 + base / 2**24, o) * s.chi()
            offset = s.uniform() - 0.5
            scaled = min(half_octaves(2 * o + spread[o]) / width * 65536, 2.0**62)
            cell = bell(self.coder, int(-offset * 65536), int(scaled))
            values.append((cell + offset) * width)
        return values

    def fine(self) -> int:
        return self.coder.raw(20) if self.FINE() else 0

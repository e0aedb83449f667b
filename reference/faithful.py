"""format-faithful.md, up to "Trellis"."""

from math import ldexp, sqrt

from coder import Coder, require
from models import AdaptiveBit, AdaptiveInteger, AdaptiveSigned, bell, rare
from portable import ladder
from streams import Purpose, Tile
from trellis import Trellis

# W, H0 and H1 for each effort from 5 up.
CENTRE_CODES = [(3.25, 0, 0), (3.625, 5, 2), (3.75, 19, 4), (3.75, 67, 20), (3.875, 333, 242)]


class Faithful:
    """Reads the faithful tiles of one message."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder = coder
        self.effort = effort
        self.trellis = Trellis(coder, effort)
        self.ALL_DITHERED = AdaptiveBit(coder, 2, 0)
        self.HAS_FRAME = AdaptiveBit(coder, 7, 0)
        self.CENTRED = AdaptiveBit(coder, 0, 0)
        self.OUTLIER_COUNT = rare(coder, AdaptiveInteger(coder))
        self.GAP = AdaptiveInteger(coder)
        self.DEPTH = AdaptiveInteger(coder)
        self.RUNG = AdaptiveSigned(coder)
        self.TOP = AdaptiveSigned(coder)
        self.SPREAD = AdaptiveSigned(coder)
        self.top = 0

    def read(self, tile: Tile, n: int) -> list[float]:
        if self.ALL_DITHERED():
            return self.dithered(tile, n)
        frame = self.frame(n) if self.HAS_FRAME() else None
        x = self.trellis.read(tile, n)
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

    def frame(self, n: int) -> tuple[list[float], float]:
        rung = self.RUNG()
        require(-43520 <= rung <= 768, "the frame's rung is in range")
        deviation = ldexp(1 + (rung & 127) / 128, rung >> 7)
        if not self.CENTRED():
            return [0.0] * n, deviation
        W, H0, H1 = CENTRE_CODES[max(self.effort - 5, 0)]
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

    def dithered(self, tile: Tile, count: int) -> list[float]:
        base = self.coder.uniform(16)
        self.top += self.TOP()
        require(-340 <= self.top <= 340, "the top octave is in range")
        octaves = [self.top - self.DEPTH() for _ in range(count)]
        require(min(octaves) >= -340, "an octave is in range")
        spread = {}
        for o in sorted(set(octaves)):
            spread[o] = self.SPREAD() + min(max(-2 * o, 0), 96)
            require(-32 <= spread[o] <= 96, "a spread is in range")
        s = tile.stream(0, Purpose.DITHER)
        values = []
        for o in octaves:
            g = s.normal()
            chi_square = g * g + 2 * s.exponential()
            width = 2 * ldexp(1 + base / 16, o) * sqrt(chi_square)
            offset = s.uniform() - 0.5
            scaled = min(ladder(2 * o + spread[o]) / width * 65536, 2.0**62)
            cell = bell(self.coder, int(-offset * 65536), int(scaled))
            values.append((cell + offset) * width)
        return values

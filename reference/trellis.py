"""trellis.md, "Models" and "The stages"."""

from math import floor, sqrt

from coder import Coder
from codes import Code, Scaled, Stage, add_stage
from models import AdaptiveBit, AdaptiveInteger, Rare
from portable import ln
from streams import Purpose, Tile

LOG2_E = 1.4426950408889634

# Each stage's `v` and `rest`.
Schedule = list[tuple[float, float]]


def near(coder: Coder, centre: float, spread: float, low: int, high: int) -> int:
    def F(k: int) -> float:
        t = (k - 0.5 - centre) / spread
        s = t / sqrt(4 + t * t)
        return s * (3 - s * s)

    while high - low > 1:
        middle = (low + high) >> 1
        a, b = max(F(middle) - F(low), 1e-13), max(F(high) - F(middle), 1e-13)
        w = 1 + floor(a / (a + b) * (2**24 - 2))
        if coder.choice([w, 2**24 - w]):
            low = middle
        else:
            high = middle
    return low


class Trellis:
    """Reads stages, and keeps their models and their forecast from tile to tile."""

    def __init__(self, coder: Coder, effort: int) -> None:
        self.coder, self.effort = coder, effort
        self.CODED = AdaptiveBit(coder, 0, 3)
        self.SKIPPED = Rare(coder, AdaptiveInteger)
        self.SLACK = Rare(coder, AdaptiveInteger)
        self.first = 8.0
        self.doubt = [49.0, 2.0, 4.0]
        # Stage 0 of every tile sets these for the stages after it.
        self.rate = self.slope = self.part = 0.0

    def stages(self, tile: Tile, n: int, schedule: Schedule, faithful: bool) -> list[float]:
        J = len(schedule)
        x = [0.0] * n
        for j, (v, rest) in enumerate(schedule):
            stage = Stage(self.coder, tile, n, j)
            last = j == J - 1
            if last and not self.CODED():
                scaled = stage.shared_draw()
            else:
                role = 0 if j == 0 else 2 if last else 1
                expected = (
                    self.first if j == 0 else self.rate * sqrt(v) * (1 + self.slope * self.part)
                )
                scale = 0.75 * sqrt(self.doubt[role])
                if faithful and last:
                    reading, noise, scaled = self.aimed(stage, J, expected, scale)
                else:
                    reading, noise, scaled = self.best(stage, J, expected, scale, faithful)
                self.learn(role, v, rest, expected, reading, noise)
            x = add_stage(x, v, scaled)
        return x

    def best(
        self, stage: Stage, J: int, expected: float, scale: float, faithful: bool
    ) -> tuple[float, float, Scaled]:
        """The reading, its noise, and the codeword."""
        distance = near(self.coder, expected / 2, scale / 2, 0, 2**10)
        draw = stage.stream(Purpose.ALONG).normal() if faithful else 0
        along = max(2 * distance + draw, 0)
        length = floor(max(0.75 * along * along, 2))
        return 2 * distance, 4 / 12, stage.full(length, self.states(stage, J, along))

    def aimed(
        self, stage: Stage, J: int, expected: float, scale: float
    ) -> tuple[float, float, Scaled]:
        """The reading, its noise, and the codeword."""
        s = stage.stream(Purpose.ALONG)
        s.skip(6 * self.SKIPPED() % 2**64)
        width = max(2 * (255 / 256) * s.chi(), 1 / 256)
        offset = s.uniform() - 0.5
        cell = near(self.coder, expected / width - offset, scale / width, -(2**19), 2**19)
        along = (cell + offset) * width

        K = self.states(stage, J, along)
        ideal = stage.least / 2 * LOG2_E * ln(1 + along * along / stage.across(stage.least))
        mean = ideal * (1 + 0.66 / (K - 1.4)) + 2 - 0.5
        spread = 1.25 + abs(along) / 10 + along * along / 1536
        code = Code(stage, floor(mean + (6 + 3 * spread) * 2 ** min(self.SLACK(), 64)), K)
        length = near(self.coder, mean, spread, code.lead, code.capacity + 1)
        radius = sqrt(along * along + stage.across(code.N))
        radius = -radius if along < 0 else radius
        return max(along, 0), 1, code.codeword(length, radius, 4 + code.more)

    def states(self, stage: Stage, J: int, along: float) -> int:
        quick = 512 // J + stage.least // 24
        extra = sum(floor(0.75 * along * along) <= quick >> e for e in range(1, 6))
        return min(5 + self.effort + extra, 15)

    def learn(
        self, role: int, v: float, rest: float, expected: float, reading: float, noise: float
    ) -> None:
        doubt = self.doubt[role]
        error = reading - expected
        norm = expected + error * doubt / (doubt + noise)
        if role == 0:
            self.first, self.slope = norm, 0.25
        else:
            lever = self.rate * sqrt(v) * self.part
            self.slope = min(max(self.slope + 0.5 * error * lever / (lever * lever + 16), -0.5), 1)
        square = min(max(error * error - noise, 0.0625), 16 * doubt)
        self.doubt[role] = doubt + 0.375 * (square - doubt)
        self.rate, self.part = norm / sqrt(v), v / (v + rest)

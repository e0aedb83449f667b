"""v1.md: each class overrides what differs from version 2."""

from collections.abc import Sequence
from itertools import compress
from math import floor, isqrt, sqrt
from zlib import crc32

import orc
from coder import Coder, Refused, Truncated, require
from codes import Code, Scaled, Stage, add_stage
from continuous import Normal, Quantiles
from discrete import Discrete, Row, arrivals, in_place
from gaussian import Gaussian
from message import Decoder
from models import AdaptiveBit, AdaptiveInteger, AdaptiveSigned, Rare
from streams import Tile, runs
from tile import DITHERED, FAITHFUL, Tiles
from trellis import Schedule


class DecoderV1(Decoder):
    VERSIONS = (1,)

    def open(self, message: bytes) -> None:
        effort, start = message[0] & 15, 5 if self.checked else 1
        require(1 <= effort <= 9, "the effort is 1 to 9")
        if len(message) < start:
            raise Truncated
        self.head, self.digest, self.trailer = message[:start], 0, 0
        self.coder = Coder(message[start:], 1)
        if self.checked and not self.cut:
            self.expected(self.coder.data)
        self.gaussians = GaussianV1(self.coder, effort)
        self.discrete = DiscreteV1(self.coder, effort)

    def expected(self, payload: bytes) -> int:
        crc = crc32(self.seed.to_bytes(8, "little") + self.head[:1] + payload)
        digest = int.from_bytes(self.head[1:], "little") ^ crc
        require(digest < 2**16, "the check's high bits match", "check")
        return digest

    def outline(self, *values: int) -> None:
        for value in values:
            self.digest = (self.digest * 40503 + value) % 65521

    def bernoulli(self, p: Sequence[float]) -> list[int]:
        raise Refused("corrupt", "version 1 has no Bernoulli steps")

    def continuous(self, prior: Sequence[Quantiles]) -> list[float]:
        require(all(isinstance(p, Normal) for p in prior), "version 1 has only normal priors")
        return super().continuous(prior)

    def correlated(self, p_mean: Sequence[float], L: Sequence[Sequence[float]]) -> list[float]:
        raise Refused("corrupt", "version 1 has no correlated priors")

    def checkpoint(self) -> None:
        raise Refused("corrupt", "version 1 has no checkpoints")

    def test(self, expected: int) -> None:
        require(expected == self.digest, "the digest matches", "steps")


class GaussianV1(Gaussian):
    def __init__(self, coder: Coder, effort: int) -> None:
        super().__init__(coder, effort)
        self.tiles = TilesV1(coder, effort)
        self.IS_ORC = AdaptiveBit(coder, 15, 0)

    def form(self) -> int:
        return 0

    def tiled(self, seed: int, step: int, live: list[bool]) -> list[float]:
        if self.IS_ORC():
            x = []
            for number, part in enumerate(runs(live, 32768)):
                x += orc.read(self.coder, Tile(seed, step, number), len(part))
        else:
            x = super().tiled(seed, step, [True] * len(live))
        return list(compress(x, live))


class TilesV1(Tiles):
    def __init__(self, coder: Coder, effort: int) -> None:
        super().__init__(coder, effort)
        self.ALL_DITHERED = AdaptiveBit(coder, 2, 0)
        self.CODED = AdaptiveBit(coder, 0, 0)
        self.NEGATED = AdaptiveBit(coder, 255, 0)
        self.ROOT = [AdaptiveSigned(coder), AdaptiveSigned(coder)]
        self.SLACK = Rare(coder, AdaptiveInteger)
        self.RADIUS = Rare(coder, AdaptiveSigned)
        self.root = [7, 7]

    def kind(self, n: int) -> int:
        return DITHERED if self.ALL_DITHERED() else FAITHFUL

    def grade(self) -> int:
        return max(self.effort - 5, 0)

    def fine(self) -> int:
        return 0

    def stages(self, tile: Tile, n: int, schedule: Schedule, kind: int) -> list[float]:
        x = [0.0] * n
        shared_draws = 0
        for j, (v, _) in enumerate(schedule):
            stage = Stage(self.coder, tile, n, j)
            if self.CODED():
                scaled = self.coded(stage)
            else:
                shared_draws += 1
                require(shared_draws <= 8, "a tile has at most 8 shared draws")
                scaled = stage.shared_draw()
            x = add_stage(x, v, scaled)
        return x

    def coded(self, stage: Stage) -> Scaled:
        k = min(stage.j, 1)
        self.root[k] += self.ROOT[k]()
        require(0 <= self.root[k] <= 65535, "a root is in range")
        length = self.root[k] ** 2 + self.coder.uniform(2 * self.root[k] + 1)
        K = 5 + self.effort
        require(length >= K // 2, "a path is as long as its lead")
        level = (length**2 + 4 * stage.least - 1) // (4 * stage.least) + self.SLACK()
        code = Code(stage, isqrt(4 * stage.least * level), K)

        f, u, g = code.N - 1, stage.u, stage.g
        width = sqrt(2 * f)
        remainder = f + sqrt(f * (11 / 6)) * g + (g * g - 1) * (8 / 11)
        cell = min(floor(code.reach(length) / width - u + 0.5) + self.RADIUS(), 2**63 - 1)
        radius = sqrt(max((cell + u) * width + remainder, 0.0))
        return code.codeword(length, -radius if self.NEGATED() else radius, 3)


class DiscreteV1(Discrete):
    LAST_METHOD = 5

    def named(self, seed: int, step: int, r: int, row: Row) -> int:
        V = len(row.weight)
        s = arrivals(seed, step, r, V)
        return in_place(self.RANKS(), range(V), [w / s.exponential() for w in row.weight])

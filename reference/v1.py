"""docs/format/v1.md: each class overrides what differs from later versions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from math import floor, isqrt, sqrt
from zlib import crc32

import orc
from coder import Coder, Refused, require
from codes import Code, Scaled, Stage, add_stage
from discrete import Discrete, Row, arrivals, in_place
from gaussian import Gaussian
from message import Decoder, Kind
from models import AdaptiveBit, AdaptiveInteger, AdaptiveSigned, rare
from streams import Tile, runs
from tile import DITHERED, FAITHFUL, Tiles
from trellis import Schedule


class DecoderV1(Decoder):
    def open(self, message: bytes) -> None:
        effort, payload = message[0] & 15, message[1:]
        require(1 <= effort <= 9, "the effort is 1 to 9")
        if self.checked:
            require(len(payload) >= 4, "the check is whole")
            check, payload = int.from_bytes(payload[:4], "little"), payload[4:]
            self.expected = check ^ crc32(self.seed.to_bytes(8, "little") + message[:1] + payload)
            require(self.expected < 2**16, "the check's high bits match", "check")
        self.digest = 0
        self.coder = Coder(payload, 1)
        self.gaussians = GaussianV1(self.coder, effort)
        self.discrete = DiscreteV1(self.coder, effort)

    @contextmanager
    def step(self, kind: Kind, *sizes: int) -> Iterator[int]:
        for value in (kind, *sizes):
            self.digest = (self.digest * 40503 + value) % 65521
        with super().step(kind, *sizes) as number:
            yield number

    def bernoulli(self, p: Sequence[float]) -> list[int]:
        raise Refused("corrupt", "version 1 has no Bernoulli steps")

    def checkpoint(self) -> None:
        raise Refused("corrupt", "version 1 has no checkpoints")

    def finish(self) -> None:
        if self.checked:
            require(self.expected == self.digest, "the digest matches", "steps")
        self.coder.finish()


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
        self.SLACK = rare(coder, AdaptiveInteger(coder))
        self.RADIUS = rare(coder, AdaptiveSigned(coder))
        self.root = [7, 7]

    def kind(self, n: int) -> int:
        return DITHERED if self.ALL_DITHERED() else FAITHFUL

    def grade(self) -> int:
        return max(self.effort - 5, 0)

    def fine(self) -> int:
        return 0

    def stages(self, tile: Tile, n: int, schedule: Schedule, faithful: bool) -> list[float]:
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

"""docs/format/message.md, "Envelope", and what each kind of step adds to the check."""

import struct
from binascii import crc_hqx
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from math import isfinite
from zlib import crc32

from bernoulli import Bits
from coder import Coder, require
from digits import Digits, Prior
from discrete import Discrete, Row
from gaussian import Gaussian
from tags import Tags


class Kind(IntEnum):
    GAUSSIAN = 1
    CATEGORICAL = 2
    INDEX = 3
    UNIFORM = 4
    BERNOULLI = 5


class Decoder:
    """Call one method for each step of a whole message, and then `finish`."""

    def __init__(self, message: bytes, seed: int, require_check: bool = True) -> None:
        require(len(message) >= 1, "there is a header")
        require(1 <= message[0] >> 5 <= 3, "the version is known", "version")
        self.checked = bool(message[0] & 16)
        require(self.checked or not require_check, "there is a check", "unchecked")
        self.seed, self.steps, self.tags = seed, 0, Tags(seed, message[0] >> 5)
        self.open(message)

    def open(self, message: bytes) -> None:
        """Starts the coder and the models."""
        if self.checked:
            crc = crc_hqx(self.seed.to_bytes(8, "little") + message[:-2], 0xFFFF)
            require(len(message) >= 6, "the check is whole", "check")
            require(message[-2:] == crc.to_bytes(2, "big"), "the CRC matches", "check")
            self.expected = int.from_bytes(message[-5:-2], "big")
        self.coder = Coder(message, message[0] >> 5)
        effort = 1 + self.coder.choice([1, 1, 1, 1, 32, 1, 1, 1, 4])
        self.gaussians = Gaussian(self.coder, effort)
        self.bits = Bits(self.coder, effort)
        self.digits = Digits(self.coder, effort)
        self.discrete = Discrete(self.coder, effort)

    @contextmanager
    def step(self, kind: Kind, *sizes: int) -> Iterator[int]:
        """Surrounds the reading of a step, and gives its number."""
        if kind == Kind.GAUSSIAN:
            if self.checked and self.coder.version > 2 and self.tags.gaussians == 64:
                self.tags.close(self.coder.raw(18), 18)
            self.tags.gaussians += 1
        self.tags.add(kind, *sizes)
        with self.coder.span():
            yield self.steps
        self.steps += 1

    def gaussian(self, p_mean: Sequence[float], p_std: Sequence[float]) -> list[float]:
        if not all(map(isfinite, p_mean)) or not all(s == 0 or 1e-150 <= s <= 1e150 for s in p_std):
            raise ValueError("the prior is out of range")
        with self.step(Kind.GAUSSIAN, len(p_mean)) as step:
            z = self.gaussians.read(self.seed, step, p_mean, p_std)
        self.tags.project(step, z, p_std)
        return z

    def continuous(self, priors: list[Prior]) -> list[float]:
        p_mean, p_std = [prior.p_mean for prior in priors], [prior.p_std for prior in priors]
        with self.step(Kind.GAUSSIAN, len(priors)) as step:
            z = self.gaussians.read(
                self.seed, step, p_mean, p_std, lambda: self.digits.read(self.seed, step, priors)
            )
        self.tags.project(step, z, p_std)
        return z

    def correlated(
        self, p_mean: Sequence[float], p_root: Sequence[float], size: int
    ) -> list[float]:
        n = len(p_mean)
        with self.step(Kind.GAUSSIAN, n) as step:
            x = self.gaussians.read(self.seed, step, [0.0] * n, [1.0] * n)
        diagonal, z = [p_root[i * size + i % size] for i in range(n)], []
        for i in range(n):
            total = diagonal[i] * x[i]
            for back in range(1, i % size + 1):
                total += p_root[i * size + i % size - back] * x[i - back]
            z.append(total + p_mean[i])
        self.tags.project(step, z, diagonal)
        return z

    def bernoulli(self, p: Sequence[float]) -> list[int]:
        if not all(0 <= chance <= 1 for chance in p):
            raise ValueError("the prior is out of range")
        with self.step(Kind.BERNOULLI, len(p)) as step:
            self.bits.read_tolerance()
            sample = self.bits.vector(self.seed, step, 0, p)
        self.tags.add(crc32(bytes(sample)))
        return sample

    def categorical(
        self, rows: Sequence[Sequence[float]], symbols: int, logits: bool = False
    ) -> list[int]:
        prior = [Row(x, logits) for x in rows]
        with self.step(Kind.CATEGORICAL, len(rows), symbols) as step:
            sample = self.discrete.categorical(self.seed, step, prior, symbols)
        self.tags.add(crc32(struct.pack(f"<{len(sample)}I", *sample)))
        return sample

    def index(self) -> int:
        with self.step(Kind.INDEX):
            self.tags.add(index := self.discrete.INDEX())
        return index

    def uniform(self, count: int) -> int:
        with self.step(Kind.UNIFORM, count % 2**32, count // 2**32):
            self.tags.add(index := self.coder.uniform(count))
        return index

    def checkpoint(self) -> None:
        self.tags.close(self.coder.raw(23), 23)

    def flush(self) -> None:
        self.coder.flush()

    def finish(self) -> None:
        if self.checked:
            self.tags.test(self.expected, 24)
        self.coder.finish(5 if self.checked else 0)

"""message.md, "Envelope" and "Steps", and what each kind of step adds to the check."""

import struct
from binascii import crc_hqx
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isfinite

from bernoulli import Bits
from coder import Coder, Truncated, require
from continuous import Quantiles
from discrete import Discrete, Row
from gaussian import Gaussian, correlate
from tags import Tags


class Decoder:
    """Call one method for each step, checkpoint and flush of a message, and then `finish`."""

    VERSIONS: tuple[int, ...] = (2, 3)

    def __init__(
        self, message: bytes, seed: int, require_check: bool, any_prior: bool, cut: bool
    ) -> None:
        if not message:
            raise Truncated
        self.version, self.checked = message[0] >> 5, bool(message[0] & 16)
        require(self.version in self.VERSIONS, "the version is known", "version")
        require(self.checked or not require_check, "there is a check", "unchecked")
        self.seed, self.cut, self.steps = seed, cut, 0
        self.tags = Tags(seed, self.version, any_prior)
        self.trailer = 5 if self.checked else 0
        # The message's length, if it ends with a checkpoint that has been read.
        self.possible_end = 0
        self.open(message)

    def open(self, message: bytes) -> None:
        """Starts the coder and the models."""
        self.coder = Coder(message, self.version)
        if self.checked and not self.cut:
            self.expected(message)
        effort = 1 + self.coder.choice([1, 1, 1, 1, 32, 1, 1, 1, 4])
        self.gaussians = Gaussian(self.coder, effort)
        self.bits = Bits(self.coder, effort)
        self.discrete = Discrete(self.coder, effort)

    def expected(self, message: bytes) -> int:
        """Verifies the CRC, and gives the check's tag."""
        crc = crc_hqx(self.seed.to_bytes(8, "little") + message[:-2], 0xFFFF)
        require(len(message) >= 6, "the check is whole", "check")
        require(message[-2:] == crc.to_bytes(2, "big"), "the CRC matches", "check")
        return int.from_bytes(message[-5:-2], "big")

    @contextmanager
    def step(self, kind: int, *sizes: int) -> Iterator[int]:
        """Goes around a step's fields, and gives its number."""
        if kind == 1 and self.version > 2 and self.checked and self.tags.gaussians == 64:
            self.tags.in_stream(self.coder.raw(18), 18)
        self.outline(kind, *sizes)
        with self.coder.span():
            yield self.steps
        self.steps += 1

    def outline(self, *values: int) -> None:
        self.tags.add(*values)

    def gaussian(
        self,
        p_mean: Sequence[float],
        p_std: Sequence[float],
        quantiles: Sequence[Quantiles] | None = None,
    ) -> list[float]:
        if not all(map(isfinite, p_mean)) or not all(s == 0 or 1e-150 <= s <= 1e150 for s in p_std):
            raise ValueError("the prior is out of range")
        with self.step(1, len(p_mean)) as step:
            z = self.gaussians.read(self.seed, step, p_mean, p_std, quantiles)
        self.tags.project(step, z, p_std)
        return z

    def continuous(self, prior: Sequence[Quantiles]) -> list[float]:
        normals = [element.stand_in() for element in prior]
        return self.gaussian([mean for mean, _ in normals], [std for _, std in normals], prior)

    def correlated(self, p_mean: Sequence[float], L: Sequence[Sequence[float]]) -> list[float]:
        """L has each element's row of its vector's matrix, up to the diagonal."""
        if not all(map(isfinite, p_mean)) or not all(
            row[-1] >= 1e-150 and all(abs(entry) <= 1e150 for entry in row) for row in L
        ):
            raise ValueError("the prior is out of range")
        n = len(p_mean)
        with self.step(1, n) as step:
            x = self.gaussians.read(self.seed, step, [0.0] * n, [1.0] * n, None)
        z = correlate(x, p_mean, L)
        self.tags.project(step, z, [row[-1] for row in L])
        return z

    def bernoulli(self, p: Sequence[float]) -> list[int]:
        if not all(0 <= chance <= 1 for chance in p):
            raise ValueError("the prior is out of range")
        with self.step(5, len(p)) as step:
            sample = self.bits.vector(self.seed, step, 0, p, self.bits.tolerance())
        self.tags.add_symbols(bytes(sample))
        return sample

    def categorical(
        self, rows: Sequence[Sequence[float]], symbols: int, logits: bool = False
    ) -> list[int]:
        prior = [Row(x, logits) for x in rows]
        with self.step(2, len(rows), symbols) as step:
            sample = self.discrete.categorical(self.seed, step, prior, symbols)
        self.tags.add_symbols(struct.pack(f"<{len(sample)}I", *sample))
        return sample

    def index(self) -> int:
        with self.step(3):
            self.tags.add(index := self.discrete.INDEX())
        return index

    def uniform(self, count: int) -> int:
        with self.step(4, count % 2**32, count // 2**32):
            self.tags.add(index := self.coder.uniform(count))
        return index

    def checkpoint(self) -> None:
        self.tags.in_stream(self.coder.raw(23), 23)
        end, fits = self.coder.ending()
        if fits:
            self.possible_end = end + self.trailer

    def flush(self) -> None:
        self.coder.flush()

    def finish(self) -> None:
        data, length = self.coder.data, self.coder.ending()[0] + self.trailer
        if len(data) < length:
            raise Truncated
        self.coder.flush()
        require(self.cut or len(data) == length, "no byte is left over")
        # The check's place is now known, so what it refuses is refused for good.
        self.possible_end = 0
        if self.checked:
            self.test(self.expected(data[:length]))

    def test(self, expected: int) -> None:
        self.tags.test(expected, 24)

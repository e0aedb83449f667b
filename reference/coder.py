"""The range decoder: entropy.md, from "The coder" to "Elias gamma and delta"."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from math import inf


class Refused(Exception):
    """A message that must not be decoded. `reason` is the word that the vectors use."""

    def __init__(self, reason: str, rule: str) -> None:
        super().__init__(f"{reason}: {rule}")
        self.reason = reason


class Truncated(Refused):
    """The bytes stop too soon. In a whole message, that is corrupt."""

    def __init__(self) -> None:
        super().__init__("corrupt", "the message is whole")


def require(holds: bool, rule: str, reason: str = "corrupt") -> None:
    if not holds:
        raise Refused(reason, rule)


class Coder:
    """It also carries the message's version, for the few fields that differ in version 2."""

    def __init__(self, data: bytes, version: int) -> None:
        self.data, self.version = data, version
        after_nibble = version > 1
        self.window = 0
        self.range = 2**60 if after_nibble else 2**64 - 1
        self.offset = self.number(0, 8) % (2**60 if after_nibble else 2**64)
        # The last window at which the span is still short, and then `at` and `length`.
        self.short_until = inf
        self.told: tuple[int, int] | None = None

    def feed(self, more: bytes) -> None:
        """New bytes take the place of the zeros in the window."""
        self.offset -= self.number(self.window, 8)
        self.data += more
        self.offset += self.number(self.window, 8)

    def number(self, start: int, count: int) -> int:
        """Big-endian bytes of the data, with zeros past its end."""
        return int.from_bytes(self.data[start : start + count].ljust(count, b"\0"), "big")

    def slot(self, total: int) -> int:
        """The first half of `symbol(total)`. The model finds the symbol and calls `consume`."""
        if self.window > self.short_until:
            self.short_until = inf
            self.told = self.window, self.raw(32)
        slot = self.offset // (self.range // total)
        require(slot < total, "the slot is below the total")
        return slot

    def consume(self, start: int, size: int, total: int) -> None:
        width = self.range // total
        self.offset -= start * width
        self.range = size * width
        present = len(self.data) - self.window
        if present < 8 and self.offset + 256 ** (8 - present) > self.range:
            raise Truncated
        while self.range < 2**56:
            self.offset = 256 * self.offset + self.number(self.window + 8, 1)
            self.range *= 256
            self.window += 1

    def ending(self) -> tuple[int, bool]:
        """The stream's length if it ends here, and whether it does so as an encoder ends it."""
        if self.range == 2**64 - 1:
            return self.window, True
        low = (self.number(self.window, 8) - self.offset) % 2**64
        for k in (1, 2):
            cell = 256 ** (8 - k)
            distance = -low % cell
            if distance + cell <= self.range:
                break
        return self.window + k, distance <= self.offset < distance + cell

    def flush(self) -> None:
        end, fits = self.ending()
        require(fits, "the stream ends as an encoder ends it")
        self.window, self.range, self.offset = end, 2**64 - 1, self.number(end, 8)

    @contextmanager
    def span(self) -> Iterator[None]:
        self.short_until, self.told = self.window + 4096 if self.version > 2 else inf, None
        yield
        self.short_until = inf
        if self.told:
            at, length = self.told
            require(length == min(self.window - at, 2**32 - 1), "a span is as long as it told")

    def spent(self) -> tuple[int, int]:
        """The `whole` and the `fraction` of the pair (window, range)."""
        zeros = 64 - self.range.bit_length()
        return 8 * self.window + zeros, self.range << zeros

    def bits_since(self, start: tuple[int, int]) -> int:
        whole, fraction = self.spent()
        return whole - start[0] + (fraction <= start[1])

    def choice(self, weights: Iterable[int]) -> int:
        starts = [0, *accumulate(weights)]
        i = bisect_right(starts, self.slot(starts[-1])) - 1
        self.consume(starts[i], starts[i + 1] - starts[i], starts[-1])
        return i

    def equal(self, total: int) -> int:
        slot = self.slot(total)
        self.consume(slot, 1, total)
        return slot

    def uniform(self, count: int) -> int:
        if count == 1:
            return 0
        last = count - 1
        shift = (last >> 32).bit_length()
        value = self.equal((last >> shift) + 1) << shift
        if shift > 0:
            value += self.equal(min(1 << shift, count - value))
        return value

    def raw(self, n: int) -> int:
        return self.uniform(1 << n)

    def path(self, length: int) -> list[int]:
        """The bits of a codeword, as trellis.md and exact.md read them."""
        bits = []
        for start in range(0, length, 32):
            size = min(32, length - start)
            w = self.raw(size)
            bits += [(w >> b) & 1 for b in range(size)]
        return bits

    def gamma(self) -> int:
        e = 0
        while self.raw(1) == 0:
            e += 1
            require(e < 64, "gamma has under 64 zeros")
        return (1 << e) + self.raw(e)

    def delta(self) -> int:
        e = self.gamma() - 1
        require(e <= 63, "delta has at most 64 bits")
        return (1 << e) + self.raw(e)

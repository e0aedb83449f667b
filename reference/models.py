"""The models: entropy.md, from "Adaptive models" to "Bell"."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from math import factorial

from coder import Coder, require


def halve(weights: list[int]) -> list[int]:
    return [(w + 1) // 2 for w in weights]


class AdaptiveBit:
    def __init__(self, coder: Coder, a: int, b: int) -> None:
        self.coder = coder
        self.weights = [max(1, 2 * a), max(1, 2 * b)]

    def __call__(self) -> int:
        bit = self.coder.choice(self.weights)
        self.weights[bit] += 2
        if sum(self.weights) > 2**14:
            self.weights = halve(self.weights)
        return bit


class AdaptiveChoice:
    def __init__(self, coder: Coder, weights: list[int], increment: int) -> None:
        self.coder, self.weights, self.increment = coder, weights, increment

    def __call__(self) -> int:
        value = self.coder.choice(self.weights)
        self.weights[value] += self.increment
        if sum(self.weights) > 2**10:
            self.weights = halve(self.weights)
        return value


class AdaptiveInteger:
    def __init__(self, coder: Coder) -> None:
        self.coder = coder
        self.weights = [2**14 // ((n + 2) * (n + 3)) for n in range(65)]
        self.bits: dict[tuple[int, int], AdaptiveBit] = {}

    def __call__(self) -> int:
        n = self.coder.choice(self.weights)
        self.weights[n] += 2**12
        if sum(self.weights) > 2**24:
            self.weights = halve(self.weights)
        if n == 0:
            return 0
        value = 1
        for _ in range(min(n - 1, 3)):
            value = 2 * value + self.bits.setdefault((n, value), AdaptiveBit(self.coder, 1, 1))()
        rest = max(n - 4, 0)
        return (value << rest) + self.coder.raw(rest)


class AdaptiveSigned:
    def __init__(self, coder: Coder) -> None:
        self.magnitude = AdaptiveInteger(coder)
        self.negative = AdaptiveBit(coder, 1, 1)

    def __call__(self) -> int:
        value = self.magnitude()
        if value != 0 and self.negative():
            value = -value
        require(-(2**63) <= value < 2**63, "a signed value fits 64 bits")
        return value


class Rare:
    def __init__(self, coder: Coder, kind: Callable[[Coder], Callable[[], int]]) -> None:
        self.present, self.model = AdaptiveBit(coder, 3, 0), kind(coder)

    def __call__(self) -> int:
        return self.model() if self.present() else 0


class OpenChoice(AdaptiveChoice):
    def __init__(self, coder: Coder, weights: list[int], increment: int) -> None:
        super().__init__(coder, weights, increment)
        self.more = Rare(coder, AdaptiveInteger)

    def __call__(self) -> int:
        value = super().__call__()
        if value == len(self.weights) - 1 and self.coder.version > 2:
            value += self.more()
        require(value < 2**64, "an open choice fits 64 bits")
        return value


L = 2977044472
Band = tuple[int, int]


def fixed_ln(x: int) -> int:
    e = x.bit_length() - 1
    m = (x << 32) >> e
    t = ((m - 2**32) << 32) // (m + 2**32)
    q = (t * t) >> 32
    total = 0
    for k in (9, 7, 5, 3, 1):
        total = 2**32 // k + ((total * q) >> 32)
    return e * L + ((t * total) >> 31)


def fixed_exp(x: int) -> int:
    r = x % L
    total = 0
    for k in range(8, -1, -1):
        total = 2**32 // factorial(k) - ((total * r) >> 32)
    return total >> (x // L)


@cache
def band_weights(s: int, bands: tuple[Band, ...]) -> list[int]:
    terms = []
    for first, count in bands:
        middle = 128 * first + 64 * (count - 1)
        reach = min(37 * count, 64 * (count - 1))
        terms.append(
            [fixed_ln(count) - ((s * fixed_ln(x)) >> 16) for x in (middle - reach, middle + reach)]
        )
    top = max(map(max, terms))
    return [max(1, (fixed_exp(top - a) + fixed_exp(top - b) + 255) // 256) for a, b in terms]


def zipf(coder: Coder, s: int, limit: int) -> int:
    def pick(*bands: Band) -> Band:
        return bands[coder.choice(band_weights(s, bands))]

    if limit == 1:
        return 1
    bands = []
    first = 1
    while first <= limit:
        count = 1 << max(first.bit_length() - 2, 0)
        bands.append((first, min(count, limit - first + 1)))
        first += count

    first, count = pick(*bands)
    for _ in range(5):
        if count == 1:
            break
        half = count // 2
        first, count = pick((first, half), (first + half, count - half))
    return first + coder.uniform(count)


def bell_curve() -> list[int]:
    curve = [0]
    mass = 107062500
    for i in range(80):
        curve.append(curve[i] + mass)
        mass = mass * (511 - i) // (513 + i)
    return [*curve, curve[80]]


C = bell_curve()


def bell(coder: Coder, centre: int, spread: int) -> int:
    origin = (centre + 2**15) >> 16
    shift = (spread >> 20).bit_length()
    edge = (-((centre + 2**15) % 2**16)) >> shift
    scale = 2**40 // max(spread >> shift, 16)

    def start(bin: int) -> int:
        x = bin * 2**16 + edge
        t = min((abs(x) * scale) >> 20, 80 * 2**16)
        i = t >> 16
        mass = C[i] + (((C[i + 1] - C[i]) * (t % 2**16)) >> 16)
        return C[80] - mass if x < 0 else C[80] + mass

    slot = coder.slot(2**32)
    if slot < 2 * C[80]:
        bins = range(-128, 128)
        bin = bins[bisect_right(bins, slot, key=start) - 1]
        coder.consume(start(bin), start(bin + 1) - start(bin), 2**32)
        d = (bin << shift) + coder.raw(shift)
    else:
        coder.consume(2 * C[80], 2**32 - 2 * C[80], 2**32)
        f = coder.delta()
        d = f // 2 if f % 2 == 0 else -((f + 1) // 2)
        require(start(d >> shift) == start((d >> shift) + 1), "an escaped bin has no slots")
    return (origin + d + 2**63) % 2**64 - 2**63

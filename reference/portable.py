"""message.md, "Portable functions". Python's floats are doubles, and it never fuses operations."""

from array import array
from collections.abc import Iterable
from functools import reduce
from math import copysign, frexp, ldexp, sqrt
from operator import add

LN_2 = 0.6931471805599453
LN_SERIES = [2 / k for k in range(19, 0, -2)]

# Wichura's Algorithm AS 241 (1988): (numerator, denominator), highest power first.
CENTRE = [
    (2509.0809287301227, 5226.495278852854),
    (33430.57558358813, 28729.085735721943),
    (67265.7709270087, 39307.89580009271),
    (45921.95393154987, 21213.794301586597),
    (13731.69376550946, 5394.196021424751),
    (1971.5909503065513, 687.1870074920579),
    (133.14166789178438, 42.31333070160091),
    (3.3871328727963665, 1.0),
]
SHOULDER = [
    (0.0007745450142783414, 1.0507500716444169e-09),
    (0.022723844989269184, 0.0005475938084995345),
    (0.2417807251774506, 0.015198666563616457),
    (1.2704582524523684, 0.14810397642748008),
    (3.6478483247632045, 0.6897673349851),
    (5.769497221460691, 1.6763848301838038),
    (4.630337846156546, 2.053191626637759),
    (1.4234371107496835, 1.0),
]
TAIL = [
    (2.0103343992922881e-07, 2.0442631033899397e-15),
    (2.7115555687434876e-05, 1.421511758316446e-07),
    (0.0012426609473880784, 1.8463183175100548e-05),
    (0.026532189526576124, 0.0007868691311456133),
    (0.29656057182850487, 0.014875361290850615),
    (1.7848265399172913, 0.1369298809227358),
    (5.463784911164114, 0.599832206555888),
    (6.657904643501103, 1.0),
]


def single(x: float) -> float:
    """The nearest single. After one operation on singles, it is what singles would have given."""
    return array("f", [x])[0]


def in_order(terms: Iterable[float]) -> float:
    """The sum from left to right. Python's own `sum` may compensate for rounding."""
    return reduce(add, terms, 0.0)


def horner(coefficients: Iterable[float], x: float) -> float:
    total, *later = coefficients
    for c in later:
        total = total * x + c
    return total


def half_octaves(i: int) -> float:
    return ldexp(1 + (i & 1) / 2, i >> 1)


def ln(x: float) -> float:
    m, e = frexp(x)
    m, e = 2 * m, e - 1
    if m > 1.4142135623730951:
        m, e = m / 2, e + 1
    t = (m - 1) / (m + 1)
    return e * LN_2 + t * horner(LN_SERIES, t * t)


def ratio(table: list[tuple[float, float]], x: float) -> float:
    numerator, denominator = zip(*table, strict=True)
    return horner(numerator, x) / horner(denominator, x)


def normal_quantile(p: float) -> float:
    q = p - 0.5
    if abs(q) <= 0.425:
        return q * ratio(CENTRE, 0.180625 - q * q)
    d = sqrt(-ln(min(p, 1 - p)))
    if d <= 5:
        return copysign(ratio(SHOULDER, d - 1.6), q)
    return copysign(ratio(TAIL, d - 5), q)

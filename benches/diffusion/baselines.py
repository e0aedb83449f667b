"""The coders of DiffC and of Turbo-DDCM, simulated by their laws and charged their ideal bits.

Each takes the shift m from the prior's mean to the target's, in deviations, and gives the noise
that it would add to the prior's mean, and the bits. Both choose among normal vectors by their
product with m alone. So this draws those products, and then the rest of the chosen vector.
"""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

CHUNK_BITS, PADDING_BITS = 16, 2
CODEBOOK = 1 << 14


def diffc(shift: Array, rng: np.random.Generator) -> tuple[Array, float]:
    """The Poisson functional representation, on random chunks of the elements.

    A chunk has 2**PADDING_BITS times the candidates that its KL asks for, and its index has a Zipf
    code. The decoder needs the step's KL too, for which nothing is charged.
    """
    kl_bits = float(shift @ shift) / 2 / math.log(2)
    count = math.ceil(kl_bits / (CHUNK_BITS - PADDING_BITS))
    total = math.ceil(kl_bits) + count * PADDING_BITS
    widths = (total + np.arange(count)) // count
    chunks = np.split(rng.permutation(shift.size), shift.size * widths.cumsum()[:-1] // total)
    noise, bits = np.empty(shift.size), 0.0
    for chunk, width in zip(chunks, widths, strict=True):
        products, times = rng.normal(size=1 << width), rng.exponential(size=1 << width).cumsum()
        index = np.argmax(np.linalg.norm(shift[chunk]) * products - np.log(times))
        noise[chunk] = along(shift[chunk], products[index], rng)
        exponent = 1 + 1 / (kl_bits * width / total + math.log(math.e + 1) / math.e)
        odds = np.arange(1, (1 << width) + 1) ** -exponent
        bits += math.log2(odds.sum() / odds[index])
    return noise, bits


def turbo_ddcm(shift: Array, rng: np.random.Generator, atoms: int) -> tuple[Array, float]:
    """The sum of a codebook's best `atoms` vectors, with signs, at a deviation of 1."""
    best = np.sort(np.abs(rng.normal(size=CODEBOOK)))[-atoms:]
    noise = along(shift, best.sum() / math.sqrt(atoms), rng)
    return noise / noise.std(), turbo_ddcm_bits(atoms)


def turbo_ddcm_bits(atoms: int) -> float:
    return math.log2(math.comb(CODEBOOK, atoms)) + atoms


def along(shift: Array, length: float, rng: np.random.Generator) -> Array:
    """A standard normal vector, given that it goes `length` in the direction of `shift`."""
    direction, noise = shift / np.linalg.norm(shift), rng.normal(size=shift.size)
    result: Array = noise + (length - noise @ direction) * direction
    return result

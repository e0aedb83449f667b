"""The usual block method, in NumPy: minimal random coding over shuffled blocks of equal KL."""

import numpy as np
from workloads import Array, kl_bits

BLOCK_KL_BITS = 14
INDEX_BITS = 16
BATCH = 1024


def pack(bits: Array) -> list[slice]:
    """Consecutive blocks, each as long as its KL allows."""
    blocks, start, total = [], 0, 0.0
    for i, element in enumerate(bits):
        if total + element > BLOCK_KL_BITS and i > start:
            blocks.append(slice(start, i))
            start, total = i, 0.0
        total += element
    return [*blocks, slice(start, len(bits))]


def choose(shift: Array, scale: Array, rng: np.random.Generator) -> Array:
    """One of 2^16 draws from the prior, chosen in proportion to q/p."""
    linear = (shift / scale**2).astype(np.float32)
    quadratic = ((1 - 1 / scale**2) / 2).astype(np.float32)
    best, chosen = -np.inf, shift
    for _ in range(2**INDEX_BITS // BATCH):
        candidates = rng.standard_normal((BATCH, len(shift)), dtype=np.float32)
        scores = candidates @ linear - np.log(rng.standard_exponential(BATCH))
        if quadratic.any():
            scores += np.square(candidates) @ quadratic
        if scores.max() > best:
            best, chosen = scores.max(), candidates[scores.argmax()].astype(np.float64)
    return chosen


def encode(shift: Array, scale: Array, seed: int) -> tuple[int, Array]:
    """The bits of the indices, with the blocks' bounds not charged, and the sample."""
    rng = np.random.default_rng(seed)
    order, sample = rng.permutation(len(shift)), np.empty_like(shift)
    blocks = [order[block] for block in pack(kl_bits(shift, scale)[order])]
    for block in blocks:
        sample[block] = choose(shift[block], scale[block], rng)
    return INDEX_BITS * len(blocks), sample

"""Runs a model of small pictures on a large one, without seams."""

import math
from collections.abc import Callable

import numpy as np
from container import Array

SIDE = 64
"""A model of 32x32 pictures does as well on tiles of this side, which waste less on overlaps."""
BATCH_PIXELS = 1 << 16
"""Fixed, since a network rounds differently in each size of batch."""


def denoise(call: Callable[[Array], Array], x: Array, native: int, multiple: int) -> Array:
    """Denoises x, of shape (1, 3, height, width), by a model trained on the side `native`.

    Tiles overlap, and each one's say falls to nothing at its edge.
    """
    rows, columns = (spans(length, native, multiple) for length in x.shape[2:])
    padding = (0, 0), (0, rows[-1].stop - x.shape[2]), (0, columns[-1].stop - x.shape[3])
    padded = np.pad(x[0], padding, mode="symmetric")
    say = np.outer(tent(rows[0].stop), tent(columns[0].stop))
    places = [(..., row, column) for row in rows for column in columns]
    total, says = np.zeros(padded.shape), np.zeros(padded.shape[1:])
    count = max(BATCH_PIXELS // say.size, 1)
    for first in range(0, len(places), count):
        batch = places[first : first + count]
        for place, tile in zip(batch, call(np.array([padded[at] for at in batch])), strict=True):
            total[place] += say * tile
            says[place] += say
    return (total / says)[None, :, : x.shape[2], : x.shape[3]]


def spans(length: int, native: int, multiple: int) -> list[slice]:
    """Covers 0..length with the fewest equal slices that overlap by an eighth of the longest."""
    longest = max(native, SIDE)
    overlap = longest // 8
    count = max(math.ceil((length - overlap) / (longest - overlap)), 1)
    side = multiple * math.ceil(max((length - overlap) / count + overlap, native) / multiple)
    starts = [max(length - side, 0) * number // max(count - 1, 1) for number in range(count)]
    return [slice(start, start + side) for start in starts]


def tent(side: int) -> Array:
    centres = np.arange(side, dtype=np.float64) + 0.5
    return np.minimum(centres, side - centres)

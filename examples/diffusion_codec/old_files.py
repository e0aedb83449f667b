"""Reads the files that begin RCD1 and RCD2. Their arithmetic is part of their format.

They hold bare Gaussian steps of a pixel model, whose tiles do not blend. RCD1 has other timesteps
and no checkpoints.
"""

import math
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from codec import NO_CHECKPOINT, OTHER_MODEL, Decompressed, pardon
from container import FIRST_MAGIC, SECOND_MAGIC, Array, CodecError, File, fingerprint
from tqdm import tqdm

import rcc


class OldModel(Protocol):
    side: int
    sigmas: Array
    """The noise at each timestep, rising."""
    weights_crc: int
    scheduler: Mapping[str, Any]

    def denoise(self, tile: Array, timestep: int) -> Array:
        """Estimates x0 for a tile of shape (side, side, 3)."""


def decompress(file: File, model: OldModel, force: bool = False) -> Decompressed:
    if file.model != fingerprint(file.magic, model.weights_crc, model.scheduler):
        raise CodecError(OTHER_MODEL)
    decoder = rcc.Decoder(
        file.message, file.seed, check=False, partial=not file.whole, any_prior=file.whole or force
    )
    spacing = min(8, math.ceil(8 * 32 * 32 / (file.height * file.width)))
    sample = estimate = np.zeros((file.height, file.width, 3))
    snr, vouched = 0.0, None
    try:
        visits = tqdm(timesteps(file, model), unit="step", leave=False, disable=None)
        for steps, timestep in enumerate(visits, 1):
            next_snr = 1 / float(model.sigmas[timestep]) ** 2
            kept, snr = snr / next_snr, next_snr
            mean = kept * sample + (1 - kept) * estimate
            sample = decoder.gaussian(mean, math.sqrt((1 - kept) / snr))
            estimate = denoise(sample, model, timestep)
            if file.magic == SECOND_MAGIC and steps < file.steps and (steps - 1) % spacing == 0:
                decoder.checkpoint()
                vouched = Decompressed(estimate, estimate, sample, steps)
    except rcc.MessageError as error:
        pardon(error, file, vouched.steps if vouched else 0)
    if file.whole:
        decoder.finish()
        return Decompressed(estimate, estimate, sample, file.steps)
    if vouched is None:
        raise CodecError(NO_CHECKPOINT)
    return vouched


def timesteps(file: File, model: OldModel) -> list[int]:
    first, density = (1, 1) if file.magic == FIRST_MAGIC else (5, 1.5)
    wanted = 100 / (first + np.arange(int((100 - first) * density) + 1) / density) ** 2
    nearest = np.abs(model.sigmas - wanted[:, None]).argmin(axis=1)
    return sorted(set(nearest.tolist()), reverse=True)[: file.steps]


def denoise(sample: Array, model: OldModel, timestep: int) -> Array:
    (height, width, _), side = sample.shape, model.side
    padding = (0, max(side - height, 0)), (0, max(side - width, 0)), (0, 0)
    noisy = np.pad(sample, padding, mode="symmetric")
    denoised = np.empty_like(noisy)
    rows, columns = ([*range(0, end - side, side), end - side] for end in noisy.shape[:2])
    for tile in (np.s_[y : y + side, x : x + side] for y in rows for x in columns):
        denoised[tile] = model.denoise(noisy[tile], timestep)
    return denoised[:height, :width].clip(-1, 1)

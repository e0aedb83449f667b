"""Pictures to files and back, by `rcc.diffusion`."""

from dataclasses import dataclass, replace
from typing import Protocol

import container
import numpy as np
from container import MAGIC, Array, CodecError, File, Pixels, digest, probes
from pictures import psnr, to_pixels
from tqdm import tqdm

import rcc

DEFAULT_MODEL = "google/ddpm-cifar10-32"
DENSITY = 1.5
"""The steps for each level of quality."""
CHECKPOINT_BYTES = 64
LEAST_BYTES = container.OVERHEAD + 8
ASTRAY = "the model computes so differently here that the picture would be wrong"
OTHER_MODEL = "the file was made with another model: name that one with --model"
NO_CHECKPOINT = f"the file is damaged or cut before its first checkpoint, or {ASTRAY}"


class Model(Protocol):
    """A picture has the shape (height, width, 3), and values from -1 to 1."""

    fingerprint: int
    first_quality: int
    """That of the first step. Earlier ones would carry next to nothing."""

    def shape(self, height: int, width: int) -> tuple[int, ...]:
        """That of the latents."""

    def to_latents(self, picture: Array) -> Array: ...

    def to_picture(self, latents: Array) -> Array:
        """It may have more rows and columns than the original."""

    def denoise(self, x: Array, sigma: float) -> Array: ...


@dataclass(frozen=True)
class Decompressed:
    shown: Array
    estimate: Array
    """As a picture. It is the one shown, unless that is a realistic one."""
    sample: Array
    steps: int
    """How many of the file's steps made the picture. It is all unless the file was cut."""


def sigmas(model: Model, quality: int, density: float = DENSITY) -> Array:
    """The noise at the quality k is 100 / k**2: the spacing of `rcc.diffusion.schedule`."""
    steps = int(max(quality - model.first_quality, 0) * density) + 1
    qualities = model.first_quality + np.arange(steps, dtype=np.float64) / density
    return 100 / (qualities * qualities)


def compress(
    pixels: Pixels,
    model: Model,
    quality: int,
    most_bytes: int | None = None,
    decibels: float | None = None,
    method: str = "budget",
    effort: int = 5,
) -> tuple[File, Pixels]:
    """The file at the first limit that is reached, and what it decompresses to."""
    height, width, channels = pixels.shape
    file = File(MAGIC, height, width, channels == 1, 0, model.fingerprint, 0, b"", b"")
    levels = sigmas(model, quality)
    steps = rcc.diffusion.encode_steps(
        model.to_latents(np.broadcast_to(pixels / 127.5 - 1, (height, width, 3))),
        model.denoise,
        levels,
        file.seed,
        max_bytes=most_bytes and most_bytes - container.OVERHEAD,
        checkpoint_bytes=CHECKPOINT_BYTES,
        method=method,
        effort=effort,
        check=False,  # The container has a checksum of its own, which covers its header too.
    )
    for sent in tqdm(steps, total=len(levels), unit="step", leave=False, disable=None):
        if decibels is not None:
            decoded = to_pixels(picture_of(sent.estimate, file, model), file.grey)
            if psnr(pixels, decoded) >= decibels:
                break
    picture = picture_of(sent.estimate, file, model)
    file = replace(file, steps=sent.steps, message=sent.data)
    file = replace(file, digest=digest(sent.sample), probes=probes(MAGIC, picture))
    return file, to_pixels(picture, file.grey)


def decompress(
    file: File, model: Model, force: bool = False, realistic: bool = False
) -> Decompressed:
    """The picture, or of a file that is not whole, the one at its last good checkpoint."""
    if file.model != model.fingerprint:
        raise CodecError(OTHER_MODEL)
    with tqdm(total=file.steps, unit="step", leave=False, disable=None) as bar:

        def denoise(x: Array, sigma: float) -> Array:
            bar.update()
            return model.denoise(x, sigma)

        decoder = rcc.diffusion.Decoder(
            denoise,
            sigmas(model, 100),
            file.seed,
            model.shape(file.height, file.width),
            data=file.message,
            partial=not file.whole,
            check=False,
            any_prior=file.whole or force,  # The probes of a whole file measure its drift.
        )
        try:
            decoder.feed(b"")
        except rcc.MessageError as error:
            pardon(error, file, decoder.state.steps if decoder.state else 0)
    state = decoder.state
    # Only the digest can vouch for the end of a file whose checksum failed.
    if state is None or (decoder.done and not file.whole and digest(state.sample) != file.digest):
        raise CodecError(NO_CHECKPOINT)
    shown = estimate = picture_of(state.estimate, file, model)
    if realistic:
        shown = picture_of(rcc.diffusion.generate(state, model.denoise), file, model)
    return Decompressed(shown, estimate, state.sample, state.steps)


def pardon(error: rcc.MessageError, file: File, steps: int) -> None:
    """Raises, unless a file that failed may still show the `steps` that checkpoints vouched for."""
    if file.whole:
        raise error
    # The first step comes before any pass of the model, so its checkpoint says nothing of that.
    if steps < 2 and not isinstance(error, rcc.EndedError):
        raise CodecError(f"the file is damaged near its start, or {ASTRAY}") from error


def picture_of(latents: Array, file: File, model: Model) -> Array:
    return model.to_picture(latents)[: file.height, : file.width]

"""Loads a pretrained pipeline, from the Hugging Face hub or a folder, as the codec's model."""

import math
import warnings
import zlib
from collections.abc import Mapping
from typing import Any

import diffusers
import numpy as np
import tiles
import torch
from codec import OTHER_MODEL
from container import MAGIC, Array, CodecError, fingerprint

import rcc


def load(kind: Any, name: str, device: str, dtype: str, threads: int) -> Any:
    # Sums round differently for each number of threads.
    torch.set_num_threads(threads)
    diffusers.logging.set_verbosity(diffusers.logging.CRITICAL)
    diffusers.logging.disable_progress_bar()
    # Torch, the hub, the weights and the config each have their own kinds of error.
    try:
        torch.zeros(1, device=device).cpu()
    except Exception as error:
        raise CodecError(f"cannot use the device {device}: {error}".splitlines()[0]) from error
    try:
        # Newer releases of diffusers want `dtype`, which older ones would ignore.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*torch_dtype")
            return kind.from_pretrained(name, torch_dtype=getattr(torch, dtype)).to(device)
    except Exception as error:
        raise CodecError(f"cannot load the model {name}: {error}") from error


class Network:
    """A model of pixels runs on tiles, and one of latents on the whole picture."""

    def __init__(
        self, name: str, device: str = "cpu", dtype: str = "float32", threads: int = 1
    ) -> None:
        loaded = load(diffusers.DiffusionPipeline, name, device, dtype, threads)
        self.pipeline, self._device = rcc.diffusion.Pipeline(loaded), device
        network, vae = self.pipeline.network, self.pipeline.vae
        if (vae or network).config.in_channels != 3:
            raise CodecError(f"{name} is not a model of RGB pictures")
        self.first_quality = 3 if vae else 5
        # The signs of weights are the same in every dtype.
        checksum = 0
        for part in filter(None, (network, vae)):
            for _, weights in sorted(part.named_parameters()):
                checksum = zlib.crc32(weights.flatten()[:4096].signbit().cpu().numpy(), checksum)
        self.fingerprint = fingerprint(MAGIC, checksum, loaded.scheduler.config)

    def shape(self, height: int, width: int) -> tuple[int, ...]:
        if self.pipeline.vae is None:
            return 1, 3, height, width
        padded = (side + -side % self.pipeline.multiple for side in (height, width))
        return tuple(self.pipeline.like(*padded).shape)

    def to_latents(self, picture: Array) -> Array:
        x = picture.transpose(2, 0, 1)[None]
        if self.pipeline.vae is None:
            return x
        padding = [(0, 0), (0, 0), *((0, -side % self.pipeline.multiple) for side in x.shape[2:])]
        return self._run(self.pipeline.to_latents, np.pad(x, padding, mode="edge"))

    def to_picture(self, latents: Array) -> Array:
        return self._run(self.pipeline.to_pictures, latents).squeeze(0).transpose(1, 2, 0)

    def denoise(self, x: Array, sigma: float) -> Array:
        def call(batch: Array) -> Array:
            return self._run(self.pipeline.denoise, batch, sigma)

        if self.pipeline.vae is not None:
            return call(x)
        native = int(np.max(self.pipeline.network.config.sample_size or tiles.SIDE))
        return tiles.denoise(call, x, native, self.pipeline.multiple)

    def _run(self, method: Any, x: Array, *more: float) -> Array:
        try:
            output = method(torch.tensor(x, dtype=torch.float32, device=self._device), *more)
        except torch.cuda.OutOfMemoryError as error:
            raise CodecError("the device has too little memory: try --fit or --dtype") from error
        return np.asarray(output.cpu(), np.float64)


class OldNetwork:
    """A DDPM as the files of old_files.py ran it: on one thread of the CPU, in float32."""

    def __init__(self, name: str) -> None:
        pipeline = load(diffusers.DDPMPipeline, name, "cpu", "float32", 1)
        self._unet, scheduler = pipeline.unet.requires_grad_(False), pipeline.scheduler
        if not hasattr(scheduler, "alphas_cumprod"):
            raise CodecError(OTHER_MODEL)
        self.side: int = self._unet.config.sample_size
        self.sigmas: Array = np.sqrt(1 / scheduler.alphas_cumprod.double().numpy() - 1)
        self.scheduler: Mapping[str, Any] = scheduler.config
        self.weights_crc = 0
        for _, weights in sorted(self._unet.state_dict().items()):
            self.weights_crc = zlib.crc32(weights.contiguous().numpy(), self.weights_crc)

    def denoise(self, tile: Array, timestep: int) -> Array:
        sigma = float(self.sigmas[timestep])
        scaled = torch.tensor(tile / math.sqrt(1 + sigma * sigma), dtype=torch.float32)
        output = self._unet(scaled.permute(2, 0, 1)[None].contiguous(), timestep).sample
        noise: Array = output[0].permute(1, 2, 0).double().numpy()
        return tile - sigma * noise

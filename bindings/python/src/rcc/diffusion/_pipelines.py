"""The pipelines of diffusers as denoisers. Torch is imported only once one is used."""

import functools
from collections.abc import Callable
from typing import Any

from ..errors import ArgumentError
from ._models import denoiser

Network = Callable[[Any, Any], Any]
"""Takes a batch and a timestep for each of its items."""


def _unconditional(pipeline: Any) -> Network:
    return lambda x, t: pipeline.unet(x, t).sample


def _stable_diffusion(pipeline: Any) -> Network:
    text, _ = pipeline.encode_prompt("", pipeline._execution_device, 1, False)
    return lambda x, t: pipeline.unet(x, t, _each(x, text)).sample


def _stable_diffusion_xl(pipeline: Any) -> Network:
    text, _, pooled, _ = pipeline.encode_prompt("", do_classifier_free_guidance=False)

    def network(x: Any, t: Any) -> Any:
        size = [side * pipeline.vae_scale_factor for side in x.shape[2:]]
        # The original's size, the corner of its crop, and the size that is wanted.
        sizes = t.new_tensor([[*size, 0, 0, *size]] * len(x))
        added = {"text_embeds": _each(x, pooled), "time_ids": sizes}
        return pipeline.unet(x, t, _each(x, text), added_cond_kwargs=added).sample

    return network


def _stable_diffusion_3(pipeline: Any) -> Network:
    text, _, pooled, _ = pipeline.encode_prompt("", "", "", do_classifier_free_guidance=False)
    scale = pipeline.scheduler.config.num_train_timesteps
    return lambda x, t: pipeline.transformer(x, _each(x, text), _each(x, pooled), scale * t).sample


def _flux(pipeline: Any) -> Network:
    text, pooled, text_ids = pipeline.encode_prompt("", "")

    def network(x: Any, t: Any) -> Any:
        # Flux takes a row of tokens, each of 2x2 latents.
        count, _, height, width = x.shape
        ids = pipeline._prepare_latent_image_ids(count, height // 2, width // 2, x.device, x.dtype)
        tokens = pipeline.transformer(
            hidden_states=pipeline._pack_latents(x.contiguous(), *x.shape),
            encoder_hidden_states=_each(x, text),
            pooled_projections=_each(x, pooled),
            timestep=t,
            img_ids=ids,
            txt_ids=text_ids,
            guidance=t.new_ones(count) if pipeline.transformer.config.guidance_embeds else None,
        ).sample
        return pipeline._unpack_latents(tokens, height, width, 1)

    return network


def _each(x: Any, embedding: Any) -> Any:
    return embedding.to(x).expand(len(x), *embedding.shape[1:])


# Others that look alike need a mask, a class or a control picture, or scale latents otherwise.
_NETWORKS = {
    "DDPMPipeline": _unconditional,
    "DDIMPipeline": _unconditional,
    "LDMPipeline": _unconditional,
    "StableDiffusionPipeline": _stable_diffusion,
    "StableDiffusionXLPipeline": _stable_diffusion_xl,
    "StableDiffusion3Pipeline": _stable_diffusion_3,
    "FluxPipeline": _flux,
}
# Settings of a network or a VAE that need an input or a conversion which is not here.
_UNKNOWN = ["num_class_embeds", "class_embed_type", "time_cond_proj_dim", "latents_mean"]


class Pipeline:
    """A pipeline of diffusers as a denoiser, with an empty prompt and no guidance.

    It takes those of DDPM, DDIM, LDM, Stable Diffusion 1, 2, XL and 3, and Flux, and no other.
    Move it to its device first. Pictures have the shape (count, channels, height, width) and values
    from -1 to 1. Tensors stay float32 outside the networks, whatever dtype those have.
    """

    network: Any
    """The pipeline's UNet or transformer."""
    vae: Any
    """Its VAE, or None if it works on pixels. Its latents are then the pictures themselves."""
    multiple: int
    """What the height and the width of a picture must be multiples of."""

    def __init__(self, pipeline: Any) -> None:
        name = type(pipeline).__name__
        if name not in _NETWORKS:
            raise ArgumentError(f"{name} is not one of the pipelines {', '.join(_NETWORKS)}")
        import torch

        flow = "transformer" in pipeline.components
        self.network = pipeline.transformer if flow else pipeline.unet
        self.vae = pipeline.components.get("vae") or pipeline.components.get("vqvae")
        self._device = pipeline._execution_device
        config, scheduler = self.network.config, pipeline.scheduler
        if reason := _misfit(self.network, self.vae, scheduler, flow):
            raise ArgumentError(f"this {name} cannot serve as a denoiser: {reason}")

        self._shrink = 1 if self.vae is None else _halvings(self.vae)
        self._channels = config.in_channels // (4 if name == "FluxPipeline" else 1)
        if _NETWORKS[name] is _unconditional:
            self.multiple = self._shrink * _halvings(self.network)
        else:
            patch = 2 if name == "FluxPipeline" else config.get("patch_size", 1)
            self.multiple = self._shrink * patch
        if self.vae is not None:
            self._scale = self.vae.config.scaling_factor
            self._shift = (self.vae.config.get("shift_factor") or 0.0) if flow else 0.0
        with torch.no_grad():
            call = functools.partial(self._call, _NETWORKS[name](pipeline))
        if flow:
            self._denoise = denoiser(call, "flow")
        else:
            prediction = scheduler.config.get("prediction_type", "epsilon")
            self._denoise = denoiser(call, prediction, scheduler.alphas_cumprod)

    def denoise(self, x: Any, sigma: float) -> Any:
        """Estimates latents x0 from x = x0 + sigma * noise."""
        estimate = self._denoise(x.float(), sigma)
        return estimate.clip(-1, 1) if self.vae is None else estimate

    def like(self, height: int, width: int, count: int = 1) -> Any:
        """Latents of zeros for pictures of that size, to give to a decoder as `like`."""
        import torch

        if height % self.multiple or width % self.multiple:
            raise ArgumentError(f"{width}x{height} must be padded to multiples of {self.multiple}")
        shape = count, self._channels, height // self._shrink, width // self._shrink
        return torch.zeros(shape, dtype=torch.float32, device=self._device)

    def to_latents(self, pictures: Any) -> Any:
        """The x0 of pictures, which may be a NumPy array too."""
        import torch

        channels = (self.vae or self.network).config.in_channels
        if len(pictures.shape) != 4 or pictures.shape[1] != channels:
            wanted = f"(count, {channels}, height, width)"
            raise ArgumentError(f"pictures has shape {tuple(pictures.shape)}, not {wanted}")
        pictures = torch.as_tensor(pictures).to(self.like(*pictures.shape[2:]))
        if not pictures.abs().max() <= 2:
            raise ArgumentError("pictures must have values from -1 to 1")
        if self.vae is None:
            return pictures
        return (self._through_vae(self._encode, pictures) - self._shift) * self._scale

    def to_pictures(self, latents: Any) -> Any:
        """The pictures of an estimate."""
        if self.vae is not None:
            unscaled = latents / self._scale + self._shift
            latents = self._through_vae(lambda x: self.vae.decode(x).sample, unscaled)
        return latents.clip(-1, 1)

    def _call(self, network: Network, x: Any, timestep: float) -> Any:
        import torch

        with torch.no_grad():
            return network(x.to(self.network.dtype), x.new_full([len(x)], timestep)).float()

    def _encode(self, pictures: Any) -> Any:
        output = self.vae.encode(pictures)
        return output.latent_dist.mode() if "latent_dist" in output else output.latents

    def _through_vae(self, call: Callable[[Any], Any], x: Any) -> Any:
        import torch

        dtype = self.vae.dtype
        # Such a VAE, as that of SDXL, overflows in float16.
        upcast = dtype == torch.float16 and self.vae.config.get("force_upcast")
        try:
            with torch.no_grad():
                return call(x.to((self.vae.float() if upcast else self.vae).dtype)).float()
        finally:
            if upcast:
                self.vae.half()


def _halvings(model: Any) -> int:
    """By how much its blocks shrink a side."""
    return 1 << len(model.config.block_out_channels) - 1


def _misfit(network: Any, vae: Any, scheduler: Any, flow: bool) -> str | None:
    """Why these parts are not what their pipeline usually has."""
    config, name = network.config, type(scheduler).__name__
    for setting in _UNKNOWN:
        if config.get(setting) is not None or (vae and vae.config.get(setting) is not None):
            return f"it has a {setting}"
    if vae and type(vae).__name__ not in ("AutoencoderKL", "VQModel"):
        return f"its VAE is a {type(vae).__name__}"
    if config.in_channels != (config.out_channels or config.in_channels):
        return f"its network takes {config.in_channels} channels and gives {config.out_channels}"
    if config.get("time_embedding_type", "positional") != "positional":
        return f"its embedding of time is {config.time_embedding_type}"
    if flow != name.startswith("FlowMatch") or scheduler.config.get("invert_sigmas"):
        return f"its scheduler is a {name} with another kind of noise"
    if not flow and not hasattr(scheduler, "alphas_cumprod"):
        return f"its scheduler, a {name}, has no alphas_cumprod"
    return None

"""Writes the five posteriors of docs/performance.md into a folder.

    python benches/performance/generate.py FOLDER

Three come from pretrained models, which it downloads, and from scikit-image's `coffee`, a
photograph by Rachel Michetti (CC0) on which no setting of rcc's was picked.
Needs diffusers, scikit-image and torch.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch
from skimage import data, transform

PIXEL_MODEL, VAE = "google/ddpm-cifar10-32", "stabilityai/sd-vae-ft-mse"
EXAMPLES = Path(__file__).resolve().parents[2] / "examples/data"
Posterior = dict[str, Any]


def photograph(side: int) -> Any:
    """The photograph at a size, with channels first and values from -1 to 1."""
    pixels = transform.resize(data.coffee()[:, 100:500], (side, side), anti_aliasing=True)
    return torch.tensor(2 * pixels - 1, dtype=torch.float32).permute(2, 0, 1)


def diffusion(pictures: Any, times: list[int]) -> list[Posterior]:
    """The steps of the reverse process between `times`, each from a true sample of the last."""
    network = diffusers.UNet2DModel.from_pretrained(PIXEL_MODEL)
    signal = diffusers.DDPMScheduler.from_pretrained(PIXEL_MODEL).alphas_cumprod
    x = signal[times[0]].sqrt() * pictures
    x += (1 - signal[times[0]]).sqrt() * torch.randn_like(x)
    steps = []
    for time, earlier in zip(times, times[1:], strict=False):
        now, then = signal[time], signal[earlier]
        estimate = ((x - (1 - now).sqrt() * network(x, time).sample) / now.sqrt()).clamp(-1, 1)
        # Given x and the picture, the earlier x is normal. The prior has the estimate in its place.
        added = 1 - now / then
        kept = (now / then).sqrt() * (1 - then) / (1 - now) * x
        q_mean, p_mean = (
            kept + then.sqrt() * added / (1 - now) * x0 for x0 in (pictures, estimate)
        )
        std = ((1 - then) / (1 - now) * added).sqrt()
        steps.append({"q_mean": q_mean, "q_std": std, "p_mean": p_mean, "p_std": std})
        x = q_mean + std * torch.randn_like(x)
    return steps


def diffusion_step() -> Posterior:
    """One step for the upper eight of the photograph's sixteen tiles."""
    tiles = photograph(128)[:, :64].unfold(1, 32, 32).unfold(2, 32, 32)
    return diffusion(tiles.permute(1, 2, 0, 3, 4).flatten(0, 1), [200, 185])[0]


def diffusion_chain() -> Posterior:
    steps = diffusion(photograph(32)[None], np.geomspace(600, 12, 41).round().astype(int).tolist())
    return {name: torch.stack([step[name].flatten() for step in steps]) for name in steps[0]}


def image_vae() -> Posterior:
    """The prior is the normal that fits each channel."""
    latents = diffusers.AutoencoderKL.from_pretrained(VAE).encode(photograph(512)[None, :, :384])
    mean, std = latents.latent_dist.mean[0], latents.latent_dist.std[0]
    p_std, p_mean = torch.std_mean(mean, (1, 2), keepdim=True)
    return {"q_mean": mean, "q_std": std, "p_mean": p_mean, "p_std": p_std}


def main() -> None:
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for path in EXAMPLES.glob("*.npz"):
        shutil.copy(path, folder)
    torch.set_grad_enabled(False)
    for make in diffusion_step, diffusion_chain, image_vae:
        torch.manual_seed(0)
        arrays = {name: values.numpy() for name, values in make().items()}
        np.savez(folder / make.__name__.replace("_", "-"), **arrays)


if __name__ == "__main__":
    main()

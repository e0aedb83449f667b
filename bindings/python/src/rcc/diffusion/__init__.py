"""Lossy compression with a diffusion model.

Both sides run the model's reverse process, and the encoder steers every step towards its array.
`denoise(x, sigma)` estimates x0 from x = x0 + sigma * noise.

>>> import numpy as np, rcc
>>> x0 = np.random.default_rng(0).normal(size=500)
>>> denoise, sigmas = lambda x, sigma: x / (1 + sigma**2), np.geomspace(5, 0.1, 50)
>>> sent = rcc.diffusion.encode(x0, denoise, sigmas, seed=7, max_bytes=100)
>>> x = rcc.diffusion.decode(sent.data, denoise, sigmas, seed=7, shape=500)
>>> len(sent.data) <= 100 and bool((x == sent.estimate).all())
True
"""

from ._decode import Decoder, decode
from ._encode import Encoded, encode, encode_steps
from ._models import denoiser, generate, schedule
from ._pipelines import Pipeline
from ._process import State

__all__ = [
    "Decoder",
    "Encoded",
    "Pipeline",
    "State",
    "decode",
    "denoiser",
    "encode",
    "encode_steps",
    "generate",
    "schedule",
]

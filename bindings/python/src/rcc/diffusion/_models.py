"""From a network to a denoiser, its noise levels and its sampler."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import integer
from ..errors import ArgumentError
from ._process import Array, Denoiser, Process, State, finite

# x0, from x = x0 + sigma * noise and the network's output.
_PREDICTIONS: dict[str, Callable[[Any, Any, float], Any]] = {
    "epsilon": lambda x, noise, sigma: x - sigma * noise,
    "v_prediction": lambda x, v, sigma: x / (1 + sigma**2) - sigma / math.hypot(1, sigma) * v,
    "sample": lambda x, x0, sigma: x0,
    "flow": lambda x, velocity, sigma: (x - sigma * velocity) / (1 + sigma),
}


def denoiser(
    network: Callable[[Any, float], Any], prediction: str, alphas_cumprod: ArrayLike | None = None
) -> Denoiser:
    """Makes `denoise(x, sigma)` from `network(x_t, t)`.

    Args:
        prediction: What the network gives. For "epsilon", "v_prediction" and "sample" it sees
            x_t = sqrt(alpha) x0 + sqrt(1 - alpha) noise, and a timestep t that may lie between two
            whole ones. For "flow" it sees x_t = (1 - t) x0 + t noise, and gives noise - x0.
        alphas_cumprod: The alpha of each timestep from 0. A flow has none.
    """
    if prediction not in _PREDICTIONS:
        raise ArgumentError(f"prediction is {prediction!r}, but must be one of {[*_PREDICTIONS]}")
    if (prediction == "flow") != (alphas_cumprod is None):
        raise ArgumentError('every prediction but "flow" needs alphas_cumprod, and "flow" has none')
    to_x0 = _PREDICTIONS[prediction]
    if alphas_cumprod is None:
        return lambda x, sigma: to_x0(x, network(x / (1 + sigma), sigma / (1 + sigma)), sigma)
    sigmas = trained_sigmas(alphas_cumprod)

    def denoise(x: Any, sigma: float) -> Any:
        if sigma > sigmas[-1]:
            # The network knows no more noise than this, under which x0 hardly shows.
            x, sigma = x * (float(sigmas[-1]) / sigma), float(sigmas[-1])
        timestep = float(np.interp(math.log(sigma), np.log(sigmas), np.arange(len(sigmas))))
        return to_x0(x, network(x / math.hypot(1, sigma), timestep), sigma)

    return denoise


def trained_sigmas(alphas_cumprod: ArrayLike) -> Array:
    """The noise at each timestep, but for a last one that has no signal."""
    alphas = finite(alphas_cumprod, "alphas_cumprod")
    if alphas.ndim != 1 or len(alphas) < 2 or (np.diff([1, *alphas, -1e-300]) >= 0).any():
        raise ArgumentError("alphas_cumprod must be a row that falls, from below 1 to 0 or more")
    return np.sqrt(1 / alphas[alphas > 0] - 1)


def schedule(first: float, last: float, steps: int) -> Array:
    """Sigmas from `first` down to `last` that suit photographs: even in 1 / sqrt(sigma).

    A step wastes bits in proportion to the rate and to its squared length in log sigma. The rate
    of a photograph grows about as 1 / sigma, so this spacing wastes the same in every step.
    """
    if not 0 < last < first < math.inf:
        raise ArgumentError(f"sigmas must fall and be positive, but go from {first} to {last}")
    roots = np.linspace(1 / math.sqrt(first), 1 / math.sqrt(last), integer(steps, "steps", 1))
    return 1 / (roots * roots)


def generate(state: State, denoise: Denoiser, steps: int = 20) -> Any:
    """A realistic x0 that fits a state, for so many more passes of the model.

    It follows the model's probability flow, and so has the detail that the estimate averages away,
    and up to twice its squared error. The solver is DPM-Solver++(2M), down to a 32nd of the noise.
    """
    process = Process(denoise, tuple(state.sample.shape), state.sample)
    sample, estimate = finite(state.sample, "sample"), finite(state.estimate, "estimate")
    earlier, ratio = estimate, 32 ** (-1 / integer(steps, "steps", 1))
    for _ in range(steps):
        sample = ratio * sample + (1 - ratio) * (1.5 * estimate - 0.5 * earlier)
        state = process.advance(sample, state.sigma * ratio)
        earlier, estimate = estimate, process.estimate
    return state.estimate

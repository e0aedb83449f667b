"""Sends a small network's weights under a Laplace prior, beside rounded and entropy-coded ones.

The network maps a pixel's position to its grey level, so its weights are a picture. Both ways train
with noise on the weights and a price on their bits. Then they send the weights block by block, and
after each block they tune the rest to make up for its noise.

    python examples/weights [--picture NUMBER] [--steps COUNT]
"""

import argparse
import math
from typing import Any

import numpy as np
import torch
from torch.distributions import Laplace, Normal

import rcc

SIDE, BLOCKS = 32, 4
LAYERS = [(3, 24), (25, 24), (25, 24), (25, 1)]  # Inputs, with one for the bias, and outputs.
SIZES = [inputs * outputs for inputs, outputs in LAYERS]
LAYER = torch.repeat_interleave(torch.tensor(SIZES))
PIXELS = torch.cartesian_prod(*[torch.linspace(-1, 1, SIDE)] * 2)
# A layer's scale goes as one of 256 numbers, whose logarithms are 1/16 apart.
SCALES = torch.arange(-224, 32) / 16


def picture(number: int) -> Any:
    """Soft discs of random greys."""
    random, grey = torch.Generator().manual_seed(number), torch.full((SIDE * SIDE,), 0.5)
    for x, y, radius, level in torch.rand(24, 4, generator=random):
        distance = (PIXELS - (2 * torch.stack([x, y]) - 1)).norm(dim=1)
        grey = torch.lerp(grey, level, torch.sigmoid(20 * (0.1 + 0.4 * radius - distance)))
    return grey


def error(weights: Any, grey: Any) -> Any:
    """The mean squared error of the network's picture."""
    x = PIXELS
    for part, shape in zip(weights.split(SIZES), LAYERS, strict=True):
        matrix = part.view(shape)
        y = torch.addmm(matrix[0], x, matrix[1:])
        x = torch.sin(8 * y)
    return (y.ravel() + 0.5 - grey).square().mean()


class Sampled:
    """Each weight has a normal target, and rcc sends a sample of it."""

    def __init__(self) -> None:
        bounds = torch.tensor([0.5, 0.06, 0.06, 0.06])
        self.mean = (bounds[LAYER] * (2 * torch.rand(len(LAYER)) - 1)).requires_grad_()
        self.log_std = torch.full_like(self.mean, -6).requires_grad_()
        self.log_scale = (bounds / 2).log().requires_grad_()
        self.encoder = rcc.Encoder(seed=7)

    def noisy(self, rest: Any) -> tuple[Any, Any]:
        """Weights as the receiver might get them, and the bits of those among the `rest`."""
        q = Normal(self.mean[rest], self.log_std[rest].exp())
        return q.rsample(), rcc.rate(q, prior(self.log_scale, rest))

    def send_scales(self) -> None:
        for index in round_scales(self.log_scale):
            self.encoder.index(index, len(SCALES))

    def send(self, block: Any) -> Any:
        q = Normal(self.mean[block], self.log_std[block].exp())
        return self.encoder.send(q, prior(self.log_scale, block))

    def bits(self) -> float:
        return self.encoder.bits


class Rounded(Sampled):
    """Each weight is rounded to its layer's step, and is charged only its ideal code length."""

    def __init__(self) -> None:
        super().__init__()
        self.log_std = torch.full_like(self.log_scale, -5).requires_grad_()
        self.total = 0.0

    def length(self, weights: Any, part: Any) -> Any:
        p, half = prior(self.log_scale, part), self.log_std[LAYER[part]].exp() / 2
        return -(p.cdf(half - weights.abs()) - p.cdf(-half - weights.abs()) + 1e-9).log2().sum()

    def noisy(self, rest: Any) -> tuple[Any, Any]:
        noise = self.log_std[LAYER[rest]].exp() * (torch.rand(len(rest)) - 0.5)
        return self.mean[rest] + noise, self.length(self.mean[rest] + noise, rest)

    def send_scales(self) -> None:
        self.total += 8 * len(round_scales(self.log_scale) + round_scales(self.log_std))

    def send(self, block: Any) -> Any:
        step = self.log_std[LAYER[block]].exp()
        weights = (self.mean[block] / step).round() * step
        self.total += self.length(weights, block).item()
        return weights

    def bits(self) -> float:
        return self.total


def prior(log_scale: Any, part: Any) -> Any:
    return Laplace(0.0, log_scale[LAYER[part]].exp())


def round_scales(logs: Any) -> list[int]:
    """Moves each to the nearest of `SCALES`, where it stays, and returns their numbers."""
    indices: list[int] = (logs[:, None] - SCALES).abs().argmin(1).tolist()
    logs.requires_grad_(False).copy_(SCALES[indices])
    logs.grad = None
    return indices


def blocks() -> Any:
    return torch.randperm(len(LAYER), generator=torch.Generator().manual_seed(0)).chunk(BLOCKS)


def compress(way: Sampled, grey: Any, price: float, steps: int) -> Any:
    """Trains and sends all weights, where a bit is worth a squared error of `price`."""
    weights, parts = torch.zeros(len(LAYER)), blocks()
    groups = [{"params": [way.mean]}, {"params": [way.log_std, way.log_scale]}]
    for number, block in enumerate(parts):
        rest, count = torch.cat(parts[number:]), steps // 10 if number else steps
        optimiser = torch.optim.Adam(groups, 0.0)
        for step in range(count):
            pace = min(1, 2 - 2 * step / count) * (0.3 if number else 1)
            for group, rate in zip(optimiser.param_groups, (0.003, 0.02), strict=True):
                group["lr"] = pace * rate
            noisy, bits = way.noisy(rest)
            optimiser.zero_grad()
            (error(weights.index_put((rest,), noisy), grey) / price + bits).backward()
            optimiser.step()
        with torch.no_grad():
            if not number:
                way.send_scales()
            weights[block] = way.send(block)
    return weights


def receive(data: bytes) -> Any:
    """The weights, from the message alone."""
    decoder, weights = rcc.Decoder(data, seed=7), torch.zeros(len(LAYER))
    log_scale = SCALES[[decoder.index(len(SCALES)) for _ in LAYERS]]
    for block in blocks():
        weights[block] = decoder.receive(prior(log_scale, block))
    decoder.finish()
    return weights


def comparison(quality: float, bits: float, rounded: list[tuple[float, float]]) -> str:
    """Sets rcc's PSNR and size against those of the rounded weights."""
    qualities, sizes = np.transpose(sorted(rounded))
    ours = f"At {quality:.2f} dB: {bits:.0f} bits by rcc"
    if not qualities[0] <= quality <= qualities[-1]:
        return f"{ours}. Rounding gave only {qualities[0]:.2f} to {qualities[-1]:.2f} dB"
    return f"{ours}, and {np.interp(quality, qualities, sizes):.0f} by rounding"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--picture", type=int, default=1, help="which random picture to fit")
    parser.add_argument(
        "--steps", type=int, default=1500, help="of training, before the first block"
    )
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    grey, results = picture(arguments.picture), []
    for kind, price in (Sampled, 5e-7), (Rounded, 3e-7), (Rounded, 8e-7), (Rounded, 20e-7):
        torch.manual_seed(0)
        weights = compress(way := kind(), grey, price, arguments.steps)
        if kind is Sampled:
            assert torch.equal(receive(way.encoder.message()), weights)
        results.append((-10 * math.log10(error(weights, grey)), way.bits()))
        print(f"{kind.__name__}: {results[-1][0]:.2f} dB in {way.bits():.0f} bits", flush=True)
    print(comparison(*results[0], results[1:]))


if __name__ == "__main__":
    main()

"""The files of test vectors, as vectors/README.md describes them."""

import struct
from collections.abc import Iterator
from pathlib import Path

from continuous import Functions, Normal, Quantiles
from message import Decoder
from portable import ln, single

Keys = dict[str, str]
Vector = list[tuple[str, Keys]]


def read_vectors(path: Path) -> Iterator[Vector]:
    for paragraph in path.read_text(encoding="utf-8").split("\n\n"):
        vector = []
        for line in paragraph.splitlines():
            if line and not line.startswith(("#", "fields ")):
                word, *pairs = line.split(" ")
                vector.append((word, dict(pair.split("=", 1) for pair in pairs)))
        if vector:
            yield vector


def array(step: Keys, key: str, length: int) -> list[float]:
    items = []
    for part in step[key].split(","):
        item, _, count = part.partition("*")
        items += [[float(x) for x in item.split("~")]] * int(count or 1)
    values = []
    for i in range(length):
        match items[i % len(items)]:
            case [value]:
                values.append(value)
            case [low, high, k]:
                values.append(low + (high - low) * ((i + int(k)) ** 2 * 40503 % 65521 / 65521))
    return [single(x) for x in values] if step.get("precision") == "single" else values


def logistic(location: float, scale: float) -> Quantiles:
    return Functions(
        lower=lambda m: location + ln(m / (1 - m)) * scale,
        upper=lambda m: location - ln(m / (1 - m)) * scale,
    )


def decode_step(decoder: Decoder, kind: str, step: Keys) -> bytes:
    """The little-endian bytes of a step's sample."""
    match kind:
        case "gaussian":
            n = int(step["elements"])
            sample = decoder.gaussian(array(step, "p_mean", n), array(step, "p_std", n))
            return struct.pack(f"<{n}d", *sample)
        case "continuous":
            n, family = int(step["elements"]), Normal if step["p"] == "normal" else logistic
            prior = zip(array(step, "p_location", n), array(step, "p_scale", n), strict=True)
            return struct.pack(f"<{n}d", *decoder.continuous([family(*pair) for pair in prior]))
        case "correlated":
            n, size = int(step["elements"]), int(step["size"])
            root = array(step, "p_root", n * size)
            L = [root[i * size : i * size + i % size + 1] for i in range(n)]
            return struct.pack(f"<{n}d", *decoder.correlated(array(step, "p_mean", n), L))
        case "bernoulli":
            return bytes(decoder.bernoulli(array(step, "p", int(step["elements"]))))
        case "categorical":
            R, V = int(step["rows"]), int(step["symbols"])
            p = array(step, "p", R * V)
            rows = [p[r * V : (r + 1) * V] for r in range(R)]
            return struct.pack(f"<{R}I", *decoder.categorical(rows, V, step.get("logits") == "on"))
        case "checkpoint":
            decoder.checkpoint()
            return b""
        case "flush":
            decoder.flush()
            return b""
        case "finish":
            decoder.finish()
            return b""
        case "index":
            return struct.pack("<Q", decoder.index())
        case "uniform":
            return struct.pack("<Q", decoder.uniform(int(step["count"])))
    raise ValueError(f"unknown kind of step: {kind}")

"""Decodes the test vectors with the reference decoder: `python3 reference/check.py ["v3/*"]`."""

import struct
import sys
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from coder import Refused
from digits import Prior, with_stand_in
from message import Decoder
from portable import ln, single
from v1 import DecoderV1

VECTORS = Path(__file__).resolve().parent.parent / "vectors"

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


def logistic(location: float, scale: float) -> Prior:
    return with_stand_in(
        lambda m: location + ln(m / (1 - m)) * scale, lambda m: location - ln(m / (1 - m)) * scale
    )


def decode_step(decoder: Decoder, kind: str, step: Keys) -> bytes:
    """The little-endian bytes of a step's sample."""
    match kind:
        case "gaussian":
            n = int(step["elements"])
            sample = decoder.gaussian(array(step, "p_mean", n), array(step, "p_std", n))
            return struct.pack(f"<{n}d", *sample)
        case "continuous":
            n, family = int(step["elements"]), logistic if step["p"] == "logistic" else Prior
            priors = map(family, array(step, "p_location", n), array(step, "p_scale", n))
            return struct.pack(f"<{n}d", *decoder.continuous(list(priors)))
        case "correlated":
            n, size = int(step["elements"]), int(step["size"])
            sample = decoder.correlated(
                array(step, "p_mean", n), array(step, "p_root", n * size), size
            )
            return struct.pack(f"<{n}d", *sample)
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
        case "index":
            return struct.pack("<Q", decoder.index())
        case "uniform":
            return struct.pack("<Q", decoder.uniform(int(step["count"])))
    raise ValueError(f"unknown kind of step: {kind}")


def fault(vector: Vector) -> str | None:
    """How the decoder disagrees with the vector, if it does."""
    (_, head), *steps, (_, message) = vector
    reason = head.get("reason")
    data = bytes.fromhex(message["hex"])
    version = DecoderV1 if data and data[0] >> 5 == 1 else Decoder
    try:
        decoder = version(data, int(head["seed"]), head["check"] == "on")
        samples = [decode_step(decoder, kind, step) for kind, step in steps]
        decoder.finish()
    except Refused as refusal:
        return None if refusal.reason == reason else f"refused as {refusal}"
    if reason is not None:
        return f"decoded, but should be refused as {reason}"
    for number, ((_, step), sample) in enumerate(zip(steps, samples, strict=True)):
        if sha256(sample).hexdigest() != step["sha256"]:
            return f"step {number} has another sample"
    return None


def main() -> int:
    paths = sorted(VECTORS.glob(sys.argv[1] if sys.argv[1:] else "v*/*.txt"))
    passed = bool(paths)
    for path in paths:
        name, vectors = path.relative_to(VECTORS), list(read_vectors(path))
        agreed = 0
        for vector in vectors:
            if problem := fault(vector):
                print(f"{name}: {vector[0][1]['name']}: {problem}")
            else:
                agreed += 1
        print(f"{name}: {agreed} of {len(vectors)} vectors agree")
        passed &= agreed == len(vectors) > 0
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

"""Decodes the test vectors with the reference decoder: `python3 reference/check.py ["v3/*"]`."""

import sys
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from pathlib import Path

from coder import Refused
from receiver import Ended, Receiver, decoder_for
from recipes import Keys, Vector, decode_step, read_vectors

VECTORS = Path(__file__).resolve().parent.parent / "vectors"


def options(head: Keys) -> tuple[int, bool, bool]:
    return int(head["seed"]), head["check"] == "on", head.get("any_prior") == "on"


def whole(vector: Vector) -> Iterator[bytes]:
    """The samples of a message that is all there."""
    (_, head), *steps, (_, message) = vector
    decoder = decoder_for(bytes.fromhex(message["hex"]), *options(head))
    try:
        for kind, step in steps:
            yield decode_step(decoder, kind, step)
        decoder.finish()
    except Refused as refusal:
        # Bytes that passed their CRC do parse, so rcc blames the steps that were asked for.
        if decoder.checked and refusal.reason == "corrupt":
            refusal.reason = "steps"
        raise


def fed(vector: Vector, piece: int, needs: list[int]) -> Iterator[bytes]:
    """The samples of a receiver that gets a piece whenever it has ended.

    `needs` collects how many bytes it had when each call gave its last answer.
    """
    (_, head), *steps, (_, message) = vector
    data, receiver = bytes.fromhex(message["hex"]), Receiver(*options(head))
    for kind, step in [*steps, ("finish", {})]:
        needs.append(len(receiver.data))
        while True:
            try:
                sample = receiver.read(partial(decode_step, kind=kind, step=step))
                break
            except Ended:
                if receiver.data == data:
                    raise
                receiver.feed(data[needs[-1] : needs[-1] + piece])
                needs[-1] = len(receiver.data)
        if kind != "finish":
            yield sample


def disagreement(vector: Vector, samples: Iterator[bytes]) -> str | None:
    (_, head), *steps, _ = vector
    reason, verdict = None, "decoded"
    try:
        for number, sample in enumerate(samples):
            recorded = steps[number][1].get("sha256")
            if sha256(sample).hexdigest() != recorded and (recorded or "reason" not in head):
                return f"step {number} has another sample"
    except Refused as refusal:
        reason, verdict = refusal.reason, f"refused as {refusal}"
    except Ended:
        reason = verdict = "ended"
    return None if reason == head.get("reason") else f"{verdict}, against the vector"


def fault(vector: Vector) -> str | None:
    """How the decoder disagrees with the vector, if it does."""
    (_, head), *steps, (_, message) = vector
    needs: list[int] = []
    if "needs" in head:
        problem = disagreement(vector, fed(vector, int(head.get("piece", 1)), needs))
        return problem or (None if head["needs"] == ",".join(map(str, needs)) else f"needs {needs}")
    if (problem := disagreement(vector, whole(vector))) or "reason" in head:
        return problem
    # Each try reads its step again. So small vectors meet every cut, and middling ones a few.
    length = len(message["hex"]) // 2
    size = sum(
        int(step.get("elements", step.get("rows", 0))) * int(step.get("symbols", 1))
        for _, step in steps
    )
    if size > 1000:
        return None
    piece = 1 if length * max(size, 50) <= 3000 else length // 3 + 1
    problem = disagreement(vector, fed(vector, piece, needs))
    return problem and f"in pieces of {piece}: {problem}"


def main() -> int:
    paths = sorted(VECTORS.glob(sys.argv[1] if len(sys.argv) > 1 else "v*/*.txt"))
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

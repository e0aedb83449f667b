"""Posteriors to measure on, and how near a sample is to one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Step = dict[str, NDArray[np.float32]]


@dataclass
class Workload:
    """The steps of one message, and all their elements whitened."""

    name: str
    steps: list[Step]
    shift: Array
    scale: Array

    @classmethod
    def load(cls, path: Path) -> "Workload":
        """Reads an `.npz`. If its name ends in `chain`, each row is a step."""
        names = ("q_mean", "q_std", "p_mean", "p_std")
        with np.load(path) as file:
            arrays = [file[name] for name in names]
        rows = zip(*arrays, strict=True) if path.stem.endswith("chain") else [arrays]
        steps = [dict(zip(names, row, strict=True)) for row in rows]
        q_mean, q_std, p_mean, p_std = (flatten(steps, name) for name in names)
        return cls(path.stem, steps, (q_mean - p_mean) / p_std, q_std / p_std)

    def whiten(self, samples: list[Array]) -> Array:
        """The steps' samples, in the coordinates of `shift` and `scale`."""
        sample = np.concatenate([part.ravel() for part in samples])
        return np.asarray((sample - flatten(self.steps, "p_mean")) / flatten(self.steps, "p_std"))


def flatten(steps: list[Step], name: str) -> Array:
    """One of the four arrays, for every element of every step."""
    parts = [np.broadcast_to(step[name], step["q_mean"].shape).ravel() for step in steps]
    return np.concatenate(parts).astype(np.float64)


def kl_bits(shift: Array, scale: Array) -> Array:
    """The KL of each element."""
    return np.asarray(((shift**2 + scale**2 - 1) / 2 - np.log(scale)) / np.log(2))


def faithfulness(shift: Array, scale: Array, samples: Array) -> str:
    """Two table cells for whitened samples, one a row: the shift kept, and the error."""
    kept = np.mean(samples @ shift) / (shift @ shift)
    noise = np.linalg.norm(shift * scale) / (shift @ shift) / np.sqrt(len(samples))
    error = np.sqrt(np.mean(((samples - shift) / scale) ** 2))
    return f"{kept:.3f} ± {noise:.3f} | {error:.3f}"

"""Reads the distributions of torch, of SciPy and of the caller. Neither library is needed."""

import sys
from typing import Any

from . import of_arrays
from .forms import Form


def is_torch(distribution: object) -> bool:
    """Whether it is one of torch's distributions. That imports nothing."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(distribution, torch.distributions.Distribution)


def read(distribution: Any, name: str) -> Form:
    """The form of the target "q" or the prior "p"."""
    if is_torch(distribution):
        from . import of_torch

        return of_torch.read(distribution, name)
    return of_arrays.read(distribution, name)

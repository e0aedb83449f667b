"""Selectors and shared randomness, for distributions of the caller's own."""

import math
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint64
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Seed, describe, integer, seed_number
from ._callback import answer, callback
from ._convert import real
from ._header import RCC, TYPES
from ._native import call, library, named
from ._steps import MAX_ELEMENTS, address, allocate, within
from .errors import ArgumentError

CKey = TYPES["rcc_key"]


@dataclass(frozen=True, init=False)
class Key:
    """A place in a message, with random draws that are the same on every machine.

    Each place is independent of all others, and any draw is reached in logarithmic time. Draws
    count from 0; `uniforms` and `normals` are two views of the same ones.

    >>> bool(Key(7).normals(0, 1000)[999] == Key(7).normals(999, 1)[0])
    True
    """

    seed: int
    step: int
    tile: int
    block: int

    def __init__(self, seed: Seed | None = None, step: int = 0, tile: int = 0, block: int = 0):
        vars(self).update(seed=seed_number(seed), step=integer(step, "step"))
        vars(self).update(tile=integer(tile, "tile"), block=integer(block, "block"))

    def uniforms(self, first: int, count: int) -> NDArray[np.float64]:
        """Draws `first` to `first + count - 1`, uniform and strictly between 0 and 1."""
        return self._draw(library.rcc_random_uniforms, first, count)

    def normals(self, first: int, count: int) -> NDArray[np.float64]:
        """Draws `first` to `first + count - 1`, standard normal."""
        return self._draw(library.rcc_random_normals, first, count)

    def _draw(self, function: Any, first: int, count: int) -> NDArray[np.float64]:
        first, count = integer(first, "first", 0, (1 << 63) - 1), integer(count, "count")
        draws = allocate((within(count, MAX_ELEMENTS, "count"),))
        call(function, _to_c(self), RCC["PURPOSE_CANDIDATES"], first, address(draws), count)
        return draws


def _to_c(key: Key) -> Any:
    return CKey(key.seed, key.step, key.tile, key.block)


@dataclass(frozen=True)
class Choice:
    """The result of `select`."""

    index: int
    """The chosen candidate, from 1."""
    iterations: int
    """How many candidates the selector looked at."""
    exact: bool
    """Whether an exact selector stopped by its own rule, so that the sample follows the target."""
    hit_limit: bool
    """Whether the search ended because it ran out of candidates."""


def select(
    log_ratios: Callable[[int, int], ArrayLike],
    method: str = "orc",
    seed: Seed | Key | None = None,
    candidates: int | None = None,
    log_w_min: float | None = None,
    *,
    alpha: float | None = None,
) -> Choice:
    """Chooses, among candidates drawn from a prior p, one that follows a target q.

    Args:
        log_ratios: `log_ratios(first, count)` returns ln q/p for candidates `first` to
            `first + count - 1`, counted from 1. An exception in it ends the search, and is raised.
        method: "rs" and "pfr" are exact unless they reach `candidates`. "mrc" and
            "orc" are approximate, and "orc" favours small indices. "ppr" is exact and private: it
            chooses by secret draws and not by `seed`, and its batches may leave gaps.
        seed: Required: an integer, a tuple of them or a `Key`. Every search needs its own.
        candidates: The highest index to look at. Without it, an exact method runs until
            `log_w_min` stops it, and an approximate one is refused. "ppr" goes up to 2**53, and
            raises `LimitError` if it needs more, or is likely to.
        log_w_min: A lower bound on ln p/q, which lets a search stop early. "rs" and "ppr" need one.
        alpha: For "ppr": above 1, and 2 by default. If the target is an epsilon-differentially
            private mechanism, and neither the prior nor the seed depends on the data, the index
            is (2 alpha epsilon)-differentially private.

    >>> key = Key(7)  # from U(0, 1) to the density 2x
    >>> log_ratios = lambda first, count: np.log(2 * key.uniforms(first, count))
    >>> chosen = select(log_ratios, "pfr", key, log_w_min=-np.log(2))
    >>> sample = key.uniforms(chosen.index, 1)
    """
    if not callable(log_ratios):
        raise ArgumentError(f"log_ratios is {describe(log_ratios)}, but must be a function")
    key = _to_c(seed if isinstance(seed, Key) else Key(seed))
    rule: tuple[Any, ...]
    if method == "ppr":
        rule = library.rcc_select_ppr, 2.0 if alpha is None else real(alpha, "alpha")
    elif alpha is None:
        rule = library.rcc_select, key, named("SELECTOR", method)
    else:
        raise ArgumentError(f"alpha is for the method 'ppr': {describe(method)} is not private")
    candidates = 0 if candidates is None else integer(candidates, "candidates", 1)
    bound = -math.inf if log_w_min is None else real(log_w_min, "log_w_min")

    def fill(first: int, out: int, count: int) -> None:
        answer(log_ratios(first, count), f"log_ratios({first}, {count})", out, count)

    found = TYPES["rcc_choice"]()
    failures: list[BaseException] = []
    batches = callback(fill, (c_uint64, c_size_t, c_size_t), failures)
    call(*rule, candidates, bound, batches, None, byref(found), failures=failures)
    return Choice(found.index, found.iterations, found.exact, found.hit_limit)

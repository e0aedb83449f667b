"""Drawing, through an rcc_dysc."""

import secrets
from collections.abc import Callable, Iterable
from ctypes import byref, c_bool, c_size_t
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arguments import Seed, integer, seed_number, thread_count
from .._header import RCC, TYPES
from .._interrupt import interruptible
from .._native import Handle, call, library
from .._steps import address, allocate, within
from ._priors import Prior
from ._problem import Problem, Totals

_SUMMARY = np.dtype(TYPES["rcc_dysc_summary"])
# So many draws dwarf the cost of the evidence, so it is worked out beside them.
_MANY_DRAWS = 1000
# One such problem takes microseconds, and seconds at worst, so Ctrl-C can wait for its end.
_FEW_DRAWS, _FEW_VARIABLES = 10, 100


@dataclass(frozen=True, eq=False)
class Draws:
    """The result of `sample`. In a batch, all but `exact` and `seed` gain an axis in front."""

    values: NDArray[Any]
    """One row of all variables for each draw: int64 if all are integers, and otherwise float64."""
    log_weights: NDArray[np.float64]
    """Each draw's log weight: all 0 under "auto". Otherwise the mean weight is the evidence."""
    ess: Any
    """The effective sample size."""
    exact: bool
    """Whether all rows are independent draws from the conditional law itself, up to rounding."""
    seed: int
    """The seed that repeats these draws."""
    _source: NDArray[Any] | Callable[[], "Draws"] = field(repr=False)
    """The summaries if they have the evidence, or else a way to repeat the draws with it."""

    @property
    def log_evidence(self) -> Any:
        """The log of the sum's density at the total, or of its probability if all are integers.

        It can take longer than a few draws, and is then worked out only when it is first read.
        """
        return _plain(self._summaries["log_evidence"])

    @property
    def log_evidence_error(self) -> Any:
        """The estimated standard error of `log_evidence`: 0 where it is computed, not sampled."""
        return _plain(self._summaries["log_evidence_error"])

    @cached_property
    def _summaries(self) -> NDArray[Any]:
        return self._source()._summaries if callable(self._source) else self._source


def sample(
    priors: Prior | Iterable[Prior],
    total: Totals,
    draws: int = 1,
    seed: Seed | np.random.Generator | None = None,
    method: str = "auto",
    threads: int | None = None,
    *,
    weights: ArrayLike | None = None,
    sums: ArrayLike | None = None,
) -> Draws:
    """Draws the priors' variables, given that they add up to `total`.

    Args:
        priors: The variables' distributions, such as `[Poisson(5)] * 5` or `Poisson(means)`.
        total: Their sum, or a prior for it. The shape (P,) makes a batch of P problems.
            With `sums` it has one of those for each row, or is one prior whose arrays have the
            shape (m,) or (P, m).
        draws: How many times to draw them all, in each problem.
        seed: An integer from 0 to 2**64 - 1, or a tuple of them. The same seed gives the same
            draws. None takes fresh randomness, and a NumPy `Generator` gives the seed and moves on.
        method: "auto" gives independent, unweighted draws. "dysc" is dynamic scaled sampling and
            "unscaled" its baseline; their draws must be weighted by `exp(log_weights)`.
        threads: The most threads to use, or None for one on each core. No result depends on it.
        weights: Conditions on the sum of `weights[i] * x[i]`. The shape is (k,) or (P, k), and an
            integer variable's weight is a whole number.
        sums: Several sums that all hold. Row i has the weights of the sum whose total is
            `total[i]`. The shape is (m, k) or (P, m, k).
    """
    problem = Problem(priors, total, method, weights, sums)
    return _draw(problem, integer(draws, "draws", 1), _seed(seed), thread_count(threads))


class Sampler:
    """Sets up once, for many calls of `draw`. The arguments and the draws are those of `sample`.

    It serves one call at a time. A copy or a pickle of it sets up again at its first draw.
    """

    _handle: Handle | None = None

    def __init__(
        self,
        priors: Prior | Iterable[Prior],
        total: Totals,
        method: str = "auto",
        threads: int | None = None,
        *,
        weights: ArrayLike | None = None,
        sums: ArrayLike | None = None,
    ) -> None:
        self._problem = Problem(priors, total, method, weights, sums)
        self._threads = thread_count(threads)
        self._set_up()

    def draw(self, draws: int = 1, seed: Seed | np.random.Generator | None = None) -> Draws:
        """Draws all variables so many times, in each problem."""
        arguments = integer(draws, "draws", 1), _seed(seed), self._threads
        handle = self._handle or self._set_up()
        try:
            return _draw(self._problem, *arguments, ready=handle)
        except BaseException:
            # An interrupt cancels a handle for good.
            self._handle = None
            raise

    def _set_up(self) -> Handle:
        handle = self._problem.handle()
        _long_call(library.rcc_dysc_set_up, handle, self._threads)
        self._handle = handle
        return handle

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_handle": None}


def _draw(
    problem: Problem,
    draws: int,
    seed: int,
    threads: int,
    ready: Handle | None = None,
    evidence: bool = False,
) -> Draws:
    """`ready` is the problem's handle, if one is set up."""
    handle = ready or problem.handle()
    problems, variables, is_batch = c_size_t(), c_size_t(), c_bool()
    call(library.rcc_dysc_size, handle, byref(problems), byref(variables), byref(is_batch))
    rows, outer = problems.value * draws, (problems.value,) if is_batch else ()
    within(rows * variables.value, RCC["DYSC_MAX_VALUES"], "the number of values")
    values, log_weights = allocate((*outer, draws, variables.value)), allocate((*outer, draws))
    found = allocate(outer, _SUMMARY)

    evidence = evidence or draws >= _MANY_DRAWS or problem.method != RCC["DYSC_AUTO"]
    call(library.rcc_dysc_set_evidence, handle, evidence)
    inputs = library.rcc_dysc_draw, handle, draws, seed, threads
    if not is_batch and draws <= _FEW_DRAWS and variables.value <= _FEW_VARIABLES:
        call(*inputs, address(values), values.size, address(log_weights), address(found))
    else:
        # Unlike an address, `ctypes` keeps its array alive.
        _long_call(*inputs, values.ctypes, values.size, log_weights.ctypes, found.ctypes)
    if found.size and found["integer"].flat[0]:
        values = values.astype(np.int64)
    source = found if evidence else partial(_draw, problem, draws, seed, threads, evidence=True)
    return Draws(
        values, log_weights, _plain(found["ess"]), bool(found["exact"].all()), seed, source
    )


def _long_call(function: Any, handle: Handle, *arguments: object) -> None:
    cancel = partial(library.rcc_dysc_cancel, handle)
    interruptible(partial(call, function, handle, *arguments), cancel)


def _plain(numbers: NDArray[np.float64]) -> Any:
    return numbers.copy() if numbers.ndim else float(numbers)


def _seed(seed: object) -> int:
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(1 << 64, dtype=np.uint64))
    return secrets.randbits(64) if seed is None else seed_number(seed)

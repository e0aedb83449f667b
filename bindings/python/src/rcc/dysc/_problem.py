"""From the caller's priors and totals to an rcc_dysc."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from ctypes import byref, sizeof
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import describe
from .._header import RCC, TYPES
from .._native import Handle, call, library, named
from .._steps import address, within
from ..errors import ArgumentError, element_error
from ._numbers import Numbers, frozen, rounding
from ._priors import Prior

_ARRAY = TYPES["rcc_dysc_array"]

Entry = tuple[int, Sequence[Numbers], int]
"""A family, its `Prior._arguments`, and the number of copies."""

Totals = ArrayLike | Prior | Sequence[ArrayLike | Prior]


class Problem:
    """One problem or a batch of them, which no later change to the caller's arrays affects."""

    def __init__(
        self,
        priors: Prior | Iterable[Prior],
        total: Totals,
        method: str,
        weights: ArrayLike | None,
        sums: ArrayLike | None,
    ) -> None:
        self.sums = [(None, _total(total))] if sums is None else _sums(frozen(sums, "sums"), total)
        self.method = named("DYSC", method)
        runs = list(_runs(priors))
        self.entries = list(_merged((it._family, it._arguments, copies) for it, copies in runs))
        self.weights = None if weights is None else frozen(weights, "weights")
        totals = total if isinstance(total, (list, tuple)) else [total]
        given = itertools.chain((run[0] for run in runs), totals, (weights, sums))
        self.rounding = max(it._rounding if isinstance(it, Prior) else rounding(it) for it in given)

    def handle(self) -> Handle:
        """A new rcc_dysc, which is not set up."""
        handle = Handle(library.rcc_dysc_new, library.rcc_dysc_free)
        for family, arguments, copies in self.entries:
            call(library.rcc_dysc_add_arrays, handle, *_priors(family, arguments), copies)
        if self.weights is not None:
            call(library.rcc_dysc_set_weights, handle, _arrays([self.weights]))
        for weights, total in self.sums:
            if isinstance(total, Prior):
                stated = _priors(total._family, total._arguments)
                plain, weighted = library.rcc_dysc_set_total_prior, library.rcc_dysc_add_sums_prior
            else:
                stated = (_arrays([total]),)
                plain, weighted = library.rcc_dysc_set_total, library.rcc_dysc_add_sums
            if weights is None:
                call(plain, handle, *stated)
            else:
                call(weighted, handle, _arrays([weights]), *stated)
        if self.rounding:
            call(library.rcc_dysc_set_rounding, handle, self.rounding)
        call(library.rcc_dysc_set_method, handle, self.method)
        return handle


def _total(total: object, name: str = "total") -> Numbers | Prior:
    if isinstance(total, (list, tuple)) and any(map(_is_prior, total)):
        raise ArgumentError(f"{name} is a list with priors, which needs `sums` with a row for each")
    return total if _is_prior(total) else frozen(total, name)


def _sums(matrix: Numbers, total: Totals) -> list[tuple[Numbers | None, Numbers | Prior]]:
    """Pairs of weights and totals, in the shapes of rcc_dysc_add_sums."""
    if isinstance(matrix, float) or matrix.ndim not in (2, 3):
        raise ArgumentError(f"sums has shape {np.shape(matrix)}, but must be (m, k) or (P, m, k)")
    count = matrix.shape[-2]
    within(count, RCC["DYSC_MAX_SUMS"], "the number of sums")
    totals: Any = total if isinstance(total, (list, tuple)) else _total(total)
    if isinstance(totals, (float, Prior)):
        return [(matrix, totals)]
    if len(totals) != count:
        raise ArgumentError(f"there are {len(totals)} totals for {count} sums")
    rows = matrix if matrix.ndim == 2 else matrix.swapaxes(0, 1)[:, :, None].copy()
    return [(row, _total(totals[at], f"total[{at}]")) for at, row in enumerate(rows)]


def _runs(priors: Prior | Iterable[Prior]) -> Iterator[tuple[Prior, int]]:
    """Each run of the same object, with its length."""
    if isinstance(priors, Prior):
        priors = [priors]
    if not isinstance(priors, Iterable):
        raise ArgumentError(f"priors is {describe(priors)}, but must be a prior or a list of them")
    listed = list(itertools.islice(priors, RCC["DYSC_MAX_VARIABLES"] + 1))
    if not listed:
        raise ArgumentError("priors is empty, but a sum needs at least one variable")
    within(len(listed), RCC["DYSC_MAX_VARIABLES"], "the number of priors")
    place = 0
    for _, run in itertools.groupby(listed, id):
        prior, copies = listed[place], len(list(run))
        if not _is_prior(prior):
            reason = f"is {describe(prior)}, but must be a prior such as dysc.Normal(0, 1)"
            raise element_error("priors", (place,), reason)
        yield prior, copies
        place += copies


def _merged(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Gathers neighbouring single variables of one family into arrays, to save calls into C."""

    def single(entry: Entry) -> int | None:
        family, arguments, copies = entry
        is_single = copies == 1 and np.ndarray not in map(type, arguments)
        has_list = family in (RCC["FAMILY_CATEGORICAL"], RCC["FAMILY_MULTIVARIATE_NORMAL"])
        return family if is_single and not has_list else None

    for family, run in itertools.groupby(entries, single):
        if family is None:
            yield from run
        else:
            yield family, list(np.array([entry[1] for entry in run]).T.copy()), 1


def _is_prior(value: object) -> TypeGuard[Prior]:
    return isinstance(value, Prior) and hasattr(value, "_family")


def _arrays(values: Sequence[Numbers]) -> Any:
    """A C array of rcc_dysc_array, which keeps its values alive."""
    arrays = [np.asarray(each) for each in values]
    views = (_ARRAY * len(arrays))(*[(address(it), it.ndim, it.shape[:3]) for it in arrays])
    views.owner = arrays
    return views


def _priors(family: int, arguments: Sequence[Numbers]) -> tuple[Any, ...]:
    """The arguments by which C takes priors."""
    views, count = _arrays(arguments), len(arguments) - 2
    low, high = byref(views, count * sizeof(_ARRAY)), byref(views, (count + 1) * sizeof(_ARRAY))
    return family, views, count, low, high

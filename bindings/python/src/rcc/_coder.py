"""What encoders and decoders share: options, and the guarded use of a handle."""

import functools
import threading
from ctypes import byref
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arguments import U32_MAX, flag, integer, thread_count
from ._interrupt import interruptible
from ._like import Convert
from ._native import Handle, call, library, named
from ._select import CKey, Key
from ._steps import INT64, Step, address, allocate
from .errors import LimitError, StateError

# Steps up to these sizes end too soon for Ctrl-C to be worth the start of a thread.
QUICK_ELEMENTS = 1 << 17
_QUICK_CATEGORICAL = 1 << 22

Self = TypeVar("Self", bound="Coder")

# A dictionary, because torch.compile warns of every lru_cache that it meets.
_options: dict[tuple[object, ...], Handle] = {}


def options(
    threads: int | None,
    check: bool,
    method: str = "auto",
    effort: int = 5,
    any_prior: bool = False,
    partial: bool = False,
) -> Handle:
    """An rcc_options, which is never changed again."""
    effort = integer(effort, "effort", 0, U32_MAX)
    flags = flag(check, "check"), flag(any_prior, "any_prior"), flag(partial, "partial")
    key = thread_count(threads), flags, str(method), effort
    if (handle := _options.get(key)) is None:
        handle = Handle(library.rcc_options_new, library.rcc_options_free)
        call(library.rcc_options_set_threads, handle, key[0])
        call(library.rcc_options_set_check, handle, flags[0])
        call(library.rcc_options_set_any_prior, handle, flags[1])
        call(library.rcc_options_set_partial, handle, flags[2])
        call(library.rcc_options_set_method, handle, named("METHOD", method))
        call(library.rcc_options_set_effort, handle, effort)
        _options[key] = handle
    return handle


class Loan:
    """Lends a handle to one call at a time, in a `with` block, until it is closed."""

    __slots__ = ("_handle", "_lock", "_name", "_why_closed")

    def __init__(self, name: str, handle: Handle) -> None:
        self._name, self._why_closed = name, ""
        self._handle: Handle | None = handle
        self._lock = threading.Lock()

    def __enter__(self) -> Handle:
        if not self._lock.acquire(False):
            raise StateError(f"the {self._name} is in use by another call")
        if self._handle is None:
            self._lock.release()
            raise StateError(f"the {self._name} {self._why_closed}")
        return self._handle

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._lock.release()
        if isinstance(error, MemoryError):
            raise LimitError("out of memory") from error

    def close(self, why: str = "is finished") -> None:
        """Gives up the handle. Call it within the `with` block."""
        self._handle, self._why_closed = None, why


class Coder:
    """An encoder or a decoder. `copy.copy` gives an independent one at the same step."""

    _name: str
    _loan: Loan
    _step_function: Any
    _reports: tuple[None, ...]
    _quick_elements = QUICK_ELEMENTS

    def key(self) -> Key:
        """The shared randomness of the step that comes next, for a search with `select`."""
        key = self._get(self._function("key"), CKey)
        return Key(key.seed, key.step)

    def __copy__(self: Self) -> Self:
        with self._loan as handle:
            copied = Handle(self._function("copy"), self._function("free"), handle)
            copied.borrowed = handle.borrowed
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _loan=Loan(self._name, copied))
        return twin

    def __deepcopy__(self: Self, memo: object) -> Self:
        return self.__copy__()

    def __reduce__(self) -> NoReturn:
        raise StateError(f"the {self._name} cannot be pickled; its message can")

    def _function(self, name: str) -> Any:
        return getattr(library, f"rcc_{self._name}_{name}")

    def _call(self, function: Any, *arguments: object) -> None:
        """Calls a function that takes the handle and then `arguments`, and returns at once."""
        with self._loan as handle:
            call(function, handle, *arguments)

    def _get(self, function: Any, kind: Any, *arguments: object) -> Any:
        """Likewise, for a function that also takes an output of the ctypes type `kind`."""
        self._call(function, *arguments, byref(output := kind()))
        return output

    def _step(self, step: Step, quick: bool | None = None) -> NDArray[Any]:
        """Runs a step of any kind, and returns its sample.

        Unless it is `quick`, as few elements are, it runs on a thread so that Ctrl-C can stop it.
        A step with functions must pass True, for them to run on the caller's thread.
        """
        sample = step.sample
        after = address(sample), sample.size, sample.itemsize, *self._reports
        with self._loan as handle:
            if sample.size <= self._quick_elements if quick is None else quick:
                step.call(self._step_function, (handle,), after)
            else:
                # The bound method keeps the step's arrays alive as long as the work.
                work = functools.partial(step.call, self._step_function, (handle,), after)
                interruptible(work, functools.partial(self._abandon, handle))
        return sample

    def _symbols(self, step: Step, search: int = 0) -> NDArray[np.int64]:
        """Runs a step of rows that may each `search` so many candidates. Its symbols come in the
        type that NumPy and torch index with, allocated first so that none can be lost."""
        wide = allocate(step.sample.shape, INT64)
        quick = wide.size * (step.arguments["symbols"] + search) <= _QUICK_CATEGORICAL
        wide[...] = self._step(step, quick)
        return wide

    def _deliver(self, convert: Convert, sample: Any) -> Any:
        """Converts the sample of the last step, which cannot be taken back if that fails."""
        try:
            return convert(sample)
        except BaseException:
            with self._loan:
                self._loan.close("lost a sample, and cannot go on")
            raise

    def _abandon(self, handle: Handle) -> None:
        # The step may yet complete, and its sample would be in the message but lost.
        self._loan.close("was interrupted, and cannot go on")
        self._function("cancel")(handle)

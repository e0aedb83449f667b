"""What encoders and decoders share: options, and the guarded use of a handle."""

import functools
import threading
from typing import Any, NoReturn

from ._interrupt import interruptible
from ._native import Handle, call, library
from ._steps import Step
from .errors import StateError

# Steps up to these sizes end too soon for Ctrl-C to be worth the start of a thread.
QUICK_ELEMENTS = 1 << 17
QUICK_CATEGORICAL = 1 << 22


@functools.lru_cache(maxsize=64)
def options(threads: int, check: bool, method: int = 0, effort: int = 5) -> Handle:
    """An rcc_options, which is never changed again."""
    handle = Handle(library.rcc_options_new, library.rcc_options_free)
    call(library.rcc_options_set_threads, handle, threads)
    call(library.rcc_options_set_check, handle, check)
    call(library.rcc_options_set_method, handle, method)
    call(library.rcc_options_set_effort, handle, effort)
    return handle


class Coder:
    """Lends a handle to one call at a time, in a `with` block, until it is closed."""

    __slots__ = ("_cancel", "_handle", "_lock", "_name", "_why_closed")

    def __init__(self, name: str, handle: Handle, cancel: Any) -> None:
        self._name, self._cancel, self._why_closed = name, cancel, ""
        self._handle: Handle | None = handle
        self._lock = threading.Lock()

    def __enter__(self) -> Handle:
        if not self._lock.acquire(False):
            raise StateError(f"the {self._name} is in use by another call")
        if self._handle is None:
            self._lock.release()
            raise StateError(f"the {self._name} {self._why_closed}")
        return self._handle

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def __reduce__(self) -> NoReturn:
        raise StateError(f"the {self._name} cannot be pickled or copied; its message can")

    def close(self, why: str = "is finished") -> None:
        """Gives up the handle. Call it within the `with` block."""
        self._handle, self._why_closed = None, why

    def call(self, function: Any, *arguments: object) -> None:
        """Calls a function that returns at once."""
        with self as handle:
            call(function, handle, *arguments)

    def step(self, function: Any, step: Step, quick: bool, *arguments: object) -> None:
        """Calls a function that takes the handle, the step's inputs and then `arguments`."""
        with self as handle:
            if quick:
                call(function, handle, *step.views, *arguments, locate=step.locate)
            else:
                # The bound method keeps the step's arrays alive as long as the work.
                arguments = function, handle, *step.views, *arguments
                work = functools.partial(call, *arguments, locate=step.locate)
                interruptible(work, functools.partial(self._abandon, handle))

    def _abandon(self, handle: Handle) -> None:
        # The step may yet complete, and its sample would be in the message but lost.
        self.close("was interrupted, and cannot go on")
        self._cancel(handle)

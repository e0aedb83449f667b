"""Lets Ctrl-C stop a long call into C.

Python handles a signal on its main thread, and only between bytecodes. So a long call goes to a
thread of its own, while the main thread waits where it can be interrupted. No thread outlives its
call, which keeps fork() safe.
"""

import mmap
import threading
from collections.abc import Callable

# A signal does not end a wait on every platform, or if another thread receives it.
_POLL_SECONDS = 0.05
# A new thread cannot use what the main thread's heap has free, so it needs room of its own.
_THREAD_BYTES = 16 << 20


def interruptible(work: Callable[[], None], cancel: Callable[[], None]) -> None:
    """Runs `work`. If a signal's handler raises meanwhile, `cancel` must make `work` end soon.

    `work` must hold a reference to all that it uses, since a second signal leaves it behind.
    """
    if threading.current_thread() is not threading.main_thread():
        return work()
    failures: list[BaseException] = []
    done = threading.Event()

    def run() -> None:
        try:
            work()
        except BaseException as failure:
            failures.append(failure)
        done.set()

    thread = threading.Thread(target=run, name="rcc", daemon=True)
    try:
        try:
            mmap.mmap(-1, _THREAD_BYTES).close()
            thread.start()
        except (OSError, RuntimeError):
            # The system has no thread to give, or the interpreter is shutting down.
            run()
        while not done.wait(_POLL_SECONDS):
            pass
    except BaseException:
        cancel()
        raise
    finally:
        if thread.is_alive():
            thread.join()
    if failures:
        raise failures.pop()
    return None

"""Provides the threads on which background work runs."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import RLock

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg


def explained(error: BaseException) -> ProductError:
    """Returns the error to show. An unexpected error's own text is left out, because it may name a child."""
    if isinstance(error, ProductError):
        return error
    logging.getLogger(__name__).error("unexpected", exc_info=error)
    kind = type(error).__name__
    return ProductError(msg("An unexpected error ({kind}) stopped the last step. Your edits are kept.", kind=kind))


class CallQueue:
    """Makes the calls that it is given, in order, on one thread. A call must handle its own errors."""

    def __init__(self) -> None:
        self._executor, self._lock = ThreadPoolExecutor(1), RLock()
        self._unfinished, self._is_closed = 0, False

    @property
    def is_busy(self) -> bool:
        return self._unfinished > 0

    def is_closed(self) -> bool:
        """Returns whether `close` has been called. Long work asks this between its steps."""
        return self._is_closed

    def submit(self, call: Callable[[], object]) -> None:
        with self._lock:
            if not self._is_closed:
                self._unfinished += 1
                self._executor.submit(self._make, call)

    def stop(self) -> None:
        """Takes no more calls."""
        with self._lock:
            self._is_closed = True

    def close(self) -> None:
        """Takes no more calls, and waits for those that it has."""
        self.stop()
        self._executor.shutdown()

    def _make(self, call: Callable[[], object]) -> None:
        try:
            call()
        finally:
            with self._lock:
                self._unfinished -= 1


class Loop(CallQueue):
    """Runs `step` when it is woken, and again for as long as the step returns True.

    A submitted call waits for one step at most. An error in a step goes to `failed`, and the next wake tries again.
    """

    def __init__(
        self, step: Callable[[], bool | None], failed: Callable[[ProductError], object] = lambda error: None
    ) -> None:
        super().__init__()
        self.failure: ProductError | None = None
        """This is the error of the last step, if it had one."""
        self._step, self._failed = step, failed
        self._is_woken = self._is_stepping = False

    def wake(self) -> None:
        """Asks for a step that starts after this call. Any thread may call it."""
        with self._lock:
            self._is_woken = True
            if not self._is_stepping:
                self._is_stepping = True
                self.submit(self._take_step)

    def _take_step(self) -> None:
        self._is_woken, has_more = False, False
        try:
            has_more = not self._is_closed and bool(self._step())
            self.failure = None
        except Exception as error:
            self.failure = explained(error)
            self._failed(self.failure)
        finally:
            with self._lock:
                self._is_stepping = False
                if has_more or self._is_woken:
                    self.wake()

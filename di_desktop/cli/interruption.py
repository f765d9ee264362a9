"""Letting a command clear up when it is told to end."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interruptible() -> Iterator[None]:
    """Makes a shutdown or a closed terminal act like Ctrl+C, unless the caller has it ignored, as `nohup` does."""
    endings = (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP"))
    caught = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]
    for each in caught:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in caught:
            signal.signal(each, signal.SIG_DFL)

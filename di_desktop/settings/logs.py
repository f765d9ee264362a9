"""The log says where in the code something happened, and never with what.

Any text may name a patient: a file's path, an exception's message, a library's remark on a tag. So none is written.
"""

import logging
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from traceback import walk_tb

from di_desktop.settings.folders import log_folder

FILE_NAME = "di-desktop.log"


def start_logging() -> None:
    """Starts the log, for an entry point. A log that cannot be written is no reason to stop."""
    handler: logging.Handler = logging.NullHandler()
    with suppress(OSError):
        log_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        handler = _SharedFile(log_folder() / FILE_NAME, maxBytes=1_000_000, backupCount=2, encoding="utf-8")
        handler.close()
    handler.setFormatter(_PlacesOnly())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.raiseExceptions = False  # A full disk would otherwise print the entry's text.
    logging.captureWarnings(True)
    sys.excepthook = lambda kind, error, trace: _report_uncaught(error)
    threading.excepthook = lambda failure: _report_uncaught(failure.exc_value)
    sys.unraisablehook = lambda failure: _report_uncaught(failure.exc_value)


def _report_uncaught(error: BaseException | None) -> None:
    logging.getLogger(__name__).critical("uncaught", exc_info=error)
    print(*_trace(error), sep="\n", file=sys.stderr)  # Desktops keep this stream in a log of their own.


class _SharedFile(RotatingFileHandler):
    """Is open only for each entry. Windows cannot set a full log aside while another window or the service holds it."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        with suppress(OSError):
            self.close()


class _PlacesOnly(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        place = f"{self.formatTime(record)} {record.levelname} {record.name} {record.funcName}:{record.lineno}"
        return "\n".join([place, *_trace(record.exc_info[1] if record.exc_info else None)])


def _trace(error: BaseException | None) -> list[str]:
    """Lists the kind of each exception in the chain, its error code, and the calls that it passed through."""
    lines, seen = [], set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        code = getattr(error, "sqlite_errorcode", getattr(error, "errno", None))
        lines.append(f"  {type(error).__name__}" + (f" (code {code})" if isinstance(code, int) else ""))
        lines += [
            f"    {frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}:{line}"
            for frame, line in walk_tb(error.__traceback__)
        ]
        error = error.__cause__ or error.__context__
    return lines

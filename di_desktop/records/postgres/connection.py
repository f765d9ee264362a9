"""A connection that survives a silent network: it never waits for ever, and never leaves the server waiting for ever.

TCP's own time-outs do not see a tunnel, a proxy or a frozen server that takes packets and passes nothing on.
"""

from collections.abc import Callable
from time import monotonic
from typing import Any, Self, TypeVar

import psycopg
from psycopg.abc import PQGen

Result = TypeVar("Result")

SILENCE_SECONDS = 4.0
"""After so long without a byte, a connection asks whether the server is still at work on its statement."""
_GRACE_SECONDS = 1.0
"""The answer may be on its way when the server has just finished."""


class Cursor(psycopg.Cursor[Any]):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        """Prepares the statements that carry images and documents, so that their values travel in the first message.

        The server stops its idle clock after that message. A writer that was cut off in a later one would keep the
        department's lock.
        """
        options.setdefault("prepare", isinstance(query, str) and query.startswith(("INSERT", "UPDATE")))
        return super().execute(query, params, **options)


class Connection(psycopg.Connection[Any]):
    is_served: Callable[[], bool] | None = None
    """It tells whether the server is at work for this connection. Without it, any long silence ends the connection."""

    def wait(self, gen: PQGen[Result], *arguments: Any, **options: Any) -> Result:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, steps: PQGen[Result]) -> PQGen[Result]:
        deadline, is_doubted = monotonic() + SILENCE_SECONDS, False
        try:
            awaited = next(steps)
            while True:
                if ready := (yield awaited):
                    deadline, is_doubted = monotonic() + SILENCE_SECONDS, False
                elif monotonic() > deadline:
                    if is_doubted:
                        self.pgconn.finish()
                        raise psycopg.OperationalError("the server has fallen silent")
                    is_doubted = not (self.is_served and self.is_served())
                    deadline = monotonic() + (_GRACE_SECONDS if is_doubted else SILENCE_SECONDS)
                awaited = steps.send(ready)
        except StopIteration as end:
            result: Result = end.value
            return result

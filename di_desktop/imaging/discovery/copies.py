"""Telling which of many files are exact copies of earlier ones."""

import hashlib
from collections.abc import Callable
from contextlib import suppress

from di_desktop.domain.errors import RefusedError
from di_desktop.imaging.source import Source

_START_BYTES = 1 << 15


class Copies:
    """Only files that agree in size and in their start are read in full."""

    def __init__(self, read: Callable[[Source, int | None], bytes]) -> None:
        """`read` gives a source's first so many bytes, or all."""
        self._read = read
        self._first_alike: dict[tuple[int, int], Source | None] = {}
        self._digests: set[bytes] = set()

    def has_seen(self, source: Source, size: int) -> bool:
        key = (size, hash(self._read(source, _START_BYTES)))
        if key not in self._first_alike:
            self._first_alike[key] = source
            return False
        if first := self._first_alike[key]:
            self._first_alike[key] = None
            with suppress(RefusedError):  # It is told of when it is read.
                self._digests.add(self._digest(first))
        digest = self._digest(source)
        is_known = digest in self._digests
        self._digests.add(digest)
        return is_known

    def _digest(self, source: Source) -> bytes:
        return hashlib.sha256(self._read(source, None)).digest()

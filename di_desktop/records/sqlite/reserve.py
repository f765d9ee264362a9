"""A file that holds disk space back, because SQLite needs room for its journal even to open an archive or to delete."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FILE_NAME = "reserve"
LARGEST_BYTES = 64 << 20
_MARGIN_BYTES = 128 << 10
_BLOCK_BYTES = 1 << 20


def size_for(archive_bytes: int) -> int:
    """Returns the room for a journal of the whole archive or, once that is large, of a record or the worklist."""
    return min(archive_bytes + archive_bytes // 50 + _MARGIN_BYTES, LARGEST_BYTES)


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def fill(folder: Path, size: int) -> None:
    """Grows the reserve as far as the disk allows. The bytes are random, because zeros may take up no space."""
    if (missing := size - _held_bytes(folder)) <= 0:
        return
    block = os.urandom(min(missing, _BLOCK_BYTES))
    with suppress(OSError):
        (folder / FILE_NAME).touch(mode=0o600)
        with (folder / FILE_NAME).open("ab", buffering=0) as file:
            while missing > 0:
                missing -= file.write(block[:missing])


@contextmanager
def lent(folder: Path) -> Iterator[None]:
    """Frees the reserve for the block, and takes back what is left of it."""
    size = _held_bytes(folder)
    with suppress(OSError):
        os.truncate(folder / FILE_NAME, 0)
    try:
        yield
    finally:
        fill(folder, size)


def _held_bytes(folder: Path) -> int:
    try:
        return (folder / FILE_NAME).stat().st_size
    except OSError:
        return 0

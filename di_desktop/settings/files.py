"""Makes private files and folders under new names, and writes a file so that a crash never leaves a part of it.

Python's `tempfile` is not used: on Windows it tries other names without end in a folder that refuses them all.
"""

import os
from pathlib import Path
from typing import BinaryIO


def write_atomically(path: Path, content: bytes) -> None:
    """Writes a file that only its owner can read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = _new_file(part := _new_name(path.parent, ".").with_suffix(".part"))
    try:
        with file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def new_folder(parent: Path, prefix: str) -> Path:
    """Makes a folder that only its owner can enter, with a name that begins with `prefix`."""
    (folder := _new_name(parent, prefix)).mkdir(mode=0o700)
    return folder


def check_writable(folder: Path) -> None:
    """Raises OSError unless the folder takes a file. Only trying tells: `os.access` ignores Windows' access lists."""
    _new_file(trial := _new_name(folder, ".")).close()
    trial.unlink()


def _new_name(folder: Path, prefix: str) -> Path:
    return folder / f"{prefix}{os.urandom(6).hex()}"


def _new_file(path: Path) -> BinaryIO:
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))

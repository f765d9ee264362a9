"""The archive's folder and the making of its file."""

import os
from contextlib import closing, suppress
from pathlib import Path

from di_desktop.records.errors import DamagedError
from di_desktop.records.sqlite.connections import connect
from di_desktop.records.sqlite.schema import NEW_ARCHIVE
from di_desktop.records.sqlite.scratch import scratch_file

FILE_NAME = "archive.sqlite"


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    if mode & 0o077 and os.access(folder, os.W_OK):
        folder.chmod(mode & 0o700)


def create_if_new(folder: Path) -> None:
    """Creates an empty archive in a folder that holds no part of one.

    The file appears whole, so one that is empty or missing beside its journal is known to be damaged.
    """
    make_private_folder(folder)
    if not any(folder.glob(f"{FILE_NAME}*")):
        with scratch_file(folder, folder) as scratch:
            with closing(connect(scratch, "rw")) as db:
                db.executescript(NEW_ARCHIVE)
            with suppress(FileExistsError):  # Another instance was faster.
                (folder / FILE_NAME).hardlink_to(scratch)
    if not (folder / FILE_NAME).exists():
        raise DamagedError(folder)

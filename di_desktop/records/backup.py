"""Backs up the embedded archive into one file, and restores it. Neither direction overwrites anything."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from di_desktop.domain.messages import msg
from di_desktop.records.errors import ArchiveError, DamagedError, DamagedImagesError
from di_desktop.records.sqlite.checks import damaged_images
from di_desktop.records.sqlite.connections import read_only
from di_desktop.records.sqlite.copies import copy_archive, refuse_if_open, updating
from di_desktop.records.sqlite.failures import explained
from di_desktop.records.sqlite.folder import FILE_NAME, make_private_folder
from di_desktop.records.sqlite.scratch import scratch_file, sweep
from di_desktop.records.store import Store
from di_desktop.settings.files import new_folder

if TYPE_CHECKING:
    from sqlalchemy import Connection

_FROM_BACKUP = msg("Restored from a backup. Check that the report still stands, then send it again.")
"""What was unsent when a backup was made may have been withdrawn since."""


def back_up(folder: Path, target: Path) -> None:
    """Copies the archive as it is at one moment, while it may be in use. The copy is checked before it is named.

    Damaged images raise an error. That copy still saves every report, so it is kept under a name that says so.
    """
    with explained(folder, is_reading=True):
        if not (folder / FILE_NAME).exists():
            raise ArchiveError(msg("There is no archive in {path} yet.", path=folder))
        sweep(folder)
    with explained(target.parent):
        _refuse_if_taken(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_file(target.parent, folder) as scratch:
            try:
                copy_archive(folder / FILE_NAME, scratch, "DELETE")
            except DamagedError as error:
                raise DamagedError(folder) from error
            with read_only(scratch) as copy:
                damaged = damaged_images(copy)
            if damaged:
                target = target.with_stem(f"{target.stem}.damaged-{datetime.now():%Y%m%d-%H%M%S}")
            _refuse_if_taken(target)
            scratch.rename(target)
    if damaged:
        cause = DamagedImagesError(damaged).message
        raise ArchiveError(msg("{cause} The copy, with this damage, is kept as {path}.", cause=cause, path=target))


def restore(backup: Path, folder: Path) -> Path | None:
    """Puts a backup in the archive's place. Returns the folder to which it moved the present archive, if any."""
    path = folder / FILE_NAME
    with explained(folder), _copy_of(backup, folder) as scratch:
        with updating(scratch) as connection:
            Store(connection).outbox.hold_all(_FROM_BACKUP)
        refuse_if_open(path)
        former = _set_aside(folder)
        scratch.rename(path)
    return former


@contextmanager
def checked_copy(source: Path, folder: Path) -> Iterator["Connection"]:
    """Gives an up-to-date copy, made in `folder`, of a backup or of an archive that no window has open."""
    source = source / FILE_NAME if source.is_dir() else source
    with explained(folder):
        if not source.exists():
            raise ArchiveError(msg("There is no archive in {path} yet.", path=source))
        refuse_if_open(source)
        with _copy_of(source, folder) as scratch:
            with read_only(scratch) as copy:
                if damaged := damaged_images(copy):
                    raise DamagedImagesError(damaged)
            with updating(scratch) as connection:
                if source.name != FILE_NAME:
                    Store(connection).outbox.hold_all(_FROM_BACKUP)
                yield connection


@contextmanager
def _copy_of(backup: Path, folder: Path) -> Iterator[Path]:
    if not (backup.is_file() and os.access(backup, os.R_OK)):
        raise ArchiveError(msg("The backup {path} cannot be opened. Check its name.", path=backup))
    make_private_folder(folder)
    with scratch_file(folder, folder) as scratch:
        try:
            copy_archive(backup, scratch, "WAL")
        except DamagedError as error:
            cause = msg("{path} is no backup of an archive, or is damaged. Nothing was changed.", path=backup)
            raise ArchiveError(cause) from error
        yield scratch


def _refuse_if_taken(target: Path) -> None:
    if target.exists():
        raise ArchiveError(msg("{path} exists already. Give a new name.", path=target))


def _set_aside(folder: Path) -> Path | None:
    parts = [part for suffix in ("", "-wal", "-shm") if (part := folder / f"{FILE_NAME}{suffix}").exists()]
    if not parts:
        return None
    # Its name begins like the archive's, so a crash just here does not look like a first start.
    former = new_folder(folder, f"{FILE_NAME}.until-{datetime.now():%Y%m%d-%H%M%S}-")
    for part in parts:
        part.rename(former / part.name)
    return former

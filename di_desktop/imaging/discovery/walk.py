"""The files in folders, on discs and in zips."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.discovery.disc_index import indexed_files, is_disc_index
from di_desktop.imaging.limits import MAXIMUM_FILE_BYTES, MAXIMUM_ZIP_MEMBERS, MAXIMUM_ZIP_RATIO
from di_desktop.imaging.source import Source, refusing_unreadable

_UTF8_FLAG = 0x800
_SYSTEM_FOLDERS = {"__MACOSX", "System Volume Information", "$RECYCLE.BIN", "lost+found"}


def files_under(path: Path) -> Iterator[Path]:
    """A folder that cannot be opened comes as a file does, so that reading it names the cause."""
    with refusing_unreadable():
        is_folder = path.is_dir()
    if not is_folder:
        yield from indexed_files(path) if is_disc_index(path) else [path]
        return
    unreadable: list[OSError] = []
    visited = set()
    for folder, subfolders, names in os.walk(path, onerror=unreadable.append, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(filter(is_content, subfolders))
        yield from (Path(folder, name) for name in sorted(filter(is_content, names)))
    yield from (Path(error.filename) for error in unreadable)


def is_content(name: str) -> bool:
    """Systems keep their bins, thumbnails and resource forks beside a user's files."""
    return name in (".", "..") or not (name.startswith(".") or name in _SYSTEM_FOLDERS)


def is_zip(name: str) -> bool:
    """By name: documents and programs are zips too, but their pictures are no radiographs."""
    return name.lower().endswith(".zip")


@contextmanager
def opened_zip(path: Path) -> Iterator[ZipFile]:
    Source(path).read_bytes(0)
    with refusing_unreadable():
        archive, packed = ZipFile(path), path.stat().st_size
    with archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if len(archive.infolist()) > MAXIMUM_ZIP_MEMBERS:
            raise RefusedError(msg("The zip file holds more than {limit} files. Split it.", limit=MAXIMUM_ZIP_MEMBERS))
        if unpacked > max(MAXIMUM_FILE_BYTES, MAXIMUM_ZIP_RATIO * packed):
            raise RefusedError(
                msg(
                    "The zip file claims to unpack to over {limit} times its size. Ask for a new copy.",
                    limit=MAXIMUM_ZIP_RATIO,
                )
            )
        yield archive


def zip_members(path: Path, archive: ZipFile, encoding: str) -> list[tuple[Source, int]]:
    """Each with its size."""
    named = ((index, member, _member_name(member, encoding)) for index, member in enumerate(archive.infolist()))
    return [
        (Source(path, name, index), member.file_size)
        for index, member, name in named
        if name and not name.endswith("/") and all(map(is_content, PurePosixPath(name).parts))
    ]


def _member_name(member: ZipInfo, encoding: str) -> str:
    """Windows writes names in the system's encoding without declaring it."""
    name = member.filename
    if encoding and not member.flag_bits & _UTF8_FLAG:
        name = name.encode("cp437", "replace").decode(encoding, "replace")
    return name.replace("\\", "/")

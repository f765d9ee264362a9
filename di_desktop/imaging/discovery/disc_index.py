"""The files that a DICOMDIR lists."""

from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath

from pydicom import dcmread

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.source import refusing_unreadable


def is_disc_index(path: PurePath) -> bool:
    return _disc_name(path.name) == "DICOMDIR"


def indexed_files(index: Path) -> list[Path]:
    """A file that the disc lacks keeps the index's spelling. None lies outside the index's folder."""

    @cache
    def children(folder: Path) -> dict[str, Path]:
        with suppress(OSError):
            return {_disc_name(child.name): child for child in folder.iterdir()}
        return {}

    files = []
    for parts in _file_ids(index):
        path = index.parent
        for part in filter(_disc_name, parts):
            path = children(path).get(_disc_name(part)) or path / Path(part).name
        if path != index.parent:
            files.append(path)
    return files


def _disc_name(name: str) -> str:
    """Systems show a disc's names in either case, and some with ISO 9660's dot and version."""
    return name.removesuffix(";1").rstrip(". ").upper()


def _file_ids(index: Path) -> list[list[str]]:
    with refusing_unreadable(), index.open("rb") as file:
        try:
            ids = [record.get("ReferencedFileID") for record in dcmread(file, force=True).DirectoryRecordSequence]
            joined = [file_id if isinstance(file_id, str) else "/".join(file_id) for file_id in ids if file_id]
        except Exception as error:
            raise RefusedError(msg("The disc's index is damaged. Open the disc's folder instead.")) from error
    return [file_id.replace("\0", "").split("/") for file_id in joined]

"""Doctor Imitator: bone age from hand radiographs, joint by joint."""

from collections.abc import Iterator
from os import PathLike
from typing import Any

__all__ = ["assess", "assess_all"]


def assess(path: str | PathLike[str], sex: str | None = None) -> dict[str, Any]:
    """The object that `di-desktop assess --json` prints for one image. `sex` only fills in a missing one.

    A bad file gives the status `refused`, not an exception.
    """
    from di_desktop.workflow.studies.library import assess_one

    return assess_one(path, sex)


def assess_all(*paths: str | PathLike[str], sex: str | None = None) -> Iterator[dict[str, Any]]:
    """The same for each image in files, folders, discs and zips."""
    from di_desktop.workflow.studies.library import assess_each

    return assess_each(paths, sex)

"""Naming exports so that every platform takes them, and writing them so that none replaces another."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePath

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.reports.report import Report

_PART_BYTES = 48
_NUMBERED_NAMES = 100


def export_stem(report: Report, source_name: str = "") -> str:
    """Names an export. Its fixed first word keeps it from being an option, a hidden file or a Windows device."""
    parts = [report.patient.id, str(report.study.exposure_date or "")]
    if not report.is_anonymous:
        parts.append(PurePath(source_name).stem)
    return "_".join(["bone-age", *dict.fromkeys(filter(None, map(_safe, parts)))])


def _safe(text: str) -> str:
    return re.sub(r"\W+", "-", text).encode()[:_PART_BYTES].decode(errors="ignore").strip("-")


def write_new(folder: Path, stem: str, suffix: str, content: bytes) -> Path:
    """Writes a file under the first name that is free. A failure leaves no part of the file behind."""
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
        path = claim_name(folder, stem, suffix)
        try:
            path.write_bytes(content)
        except BaseException:
            path.unlink()
            raise
    return path


def write_over(path: Path, content: bytes) -> None:
    """Writes a file under a name that the reader chose. A failure leaves the file that was there."""
    part = write_new(path.parent, "bone-age", ".part", content)
    with explaining_failure(path):
        try:
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)


def claim_name(folder: Path, stem: str, suffix: str) -> Path:
    """Creates an empty file, so that no other thread or process can take the name."""
    for number in count(1):
        mark = "" if number == 1 else f"_{number if number < _NUMBERED_NAMES else secrets.token_hex(4)}"
        path = folder / f"{stem}{mark}{suffix}"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ProductError(
            msg("Nothing can be written to {path} ({cause}). Choose another place.", path=path, cause=error.strerror)
        ) from error

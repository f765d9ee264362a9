"""Describes a report's PDF that is yet to be made."""

from collections.abc import Callable
from typing import NamedTuple


class PdfExport(NamedTuple):
    stem: str
    is_anonymous: bool
    make_pdf: Callable[[], bytes]
    """It is slow and may read the archive, so only a worker may call it."""

"""Describes a PDF that is yet to be made."""

from collections.abc import Callable
from typing import NamedTuple

from di_desktop.workflow.studies.trail import Output


class PdfExport(NamedTuple):
    stem: str
    is_anonymous: bool
    make_pdf: Callable[[], bytes]
    """It is slow and may read the archive, so only a worker may call it."""
    note: Callable[[Output], None]
    """It enters the export in the record's trail. Only a worker may call it."""
    is_for_family: bool = False

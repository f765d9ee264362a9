"""An audit as plain text, with its tables in columns."""

from collections.abc import Iterator
from unicodedata import east_asian_width

from di_desktop.reports.audit.build import TITLE, Audit
from di_desktop.reports.report import Table
from di_desktop.settings.translation import Language, translate

_WIDEST_NAME = 48
"""A longer name overhangs its column, so that it does not push all the figures aside."""


def audit_lines(audit: Audit, language: Language) -> Iterator[str]:
    yield translate(TITLE, language)
    yield translate(audit.scope, language)
    for section in audit.sections:
        yield from ("", translate(section.title, language))
        yield from (f"  {line}" for line in _columns(section.table, language))
        yield from (f"  {translate(note, language)}" for note in section.notes)


def _columns(table: Table, language: Language) -> Iterator[str]:
    rows = [[translate(cell, language) for cell in row] for row in (table.headings, *table.rows)]
    first, *widths = (max(map(_width, column)) for column in zip(*rows, strict=True))
    for name, *figures in rows:
        cells = (" " * (width - _width(cell)) + cell for cell, width in zip(figures, widths, strict=True))
        yield "  ".join((name + " " * (min(first, _WIDEST_NAME) - _width(name)), *cells))


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)

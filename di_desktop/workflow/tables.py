"""Reading a CSV table as people and spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from itertools import islice
from pathlib import Path

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 1000
_DECIMAL = re.compile(r"([+-]?\d+)[.,](\d+)")
_INVISIBLE = re.compile("[\ufeff\u200b]")


def table_rows(path: Path, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Returns each row's line number, and its cells by column. Raises ProductError.

    The header is the first line that names all of `columns`, in any case. It may stand under a title.
    """
    try:
        text = _INVISIBLE.sub("", path.read_text(encoding="utf-8"))
        for delimiter in _DELIMITERS:
            lines = _lines(text, delimiter)
            for _, cells in islice(lines, _MOST_TITLE_LINES):
                header = [re.sub(r"\s+", "_", cell.lower()) for cell in cells]
                if all(header.count(name) == 1 for name in columns):
                    return [(line, _row(line, header, cells)) for line, cells in lines]
    except (OSError, UnicodeError, csv.Error) as error:
        raise ProductError(msg("The table cannot be read ({cause}). Save it as “CSV UTF-8”.", cause=error)) from error
    raise ProductError(msg("The table needs each of these columns once: {columns}.", columns=", ".join(columns)))


def plain_number(cell: str) -> str:
    """Rewrites a number with a decimal point, or none if it is whole: `13,5` as 13.5, `7.0` as 7. Text stays."""
    if not (match := _DECIMAL.fullmatch(unicodedata.normalize("NFKC", cell))):
        return cell
    return f"{match[1]}.{match[2]}" if match[2].strip("0") else match[1]


def at_line(line: int, cause: Message) -> Message:
    return msg("Line {line} of the table: {cause}", line=line, cause=cause)


@contextmanager
def naming_line(line: int) -> Iterator[None]:
    try:
        yield
    except ProductError as error:
        raise ProductError(at_line(line, error.message)) from error


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the lines that are not empty, each with its number."""
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if "".join(cells).strip():
            yield reader.line_num, [cell.strip() for cell in cells]


def _row(line: int, header: list[str], cells: list[str]) -> dict[str, str]:
    """Returns a row's cells by column. Some programs leave out the last cells where they are empty."""
    if any(cells[len(header) :]):
        raise ProductError(at_line(line, msg("It has more cells than there are columns.")))
    return dict(zip(header, cells + [""] * len(header), strict=False))

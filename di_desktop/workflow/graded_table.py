"""A site's CSV of graded hands: `file`, `sex` and a column for each of CHN's 14 bones."""

import csv
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from di_desktop.clinical import chn
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard
from di_desktop.imaging.spellings import parse_sex

LARGEST_BYTES = 10_000_000


@dataclass(frozen=True)
class GradedFile:
    line: int
    path: Path
    sex: Sex | None
    """None where the image's header is to give it."""
    stages: dict[str, int]


def columns() -> tuple[str, ...]:
    return ("file", "sex", *chn.bones(Standard.CHN))


def at_line(line: int, cause: Message) -> Message:
    return msg("Line {line} of the table: {cause}", line=line, cause=cause)


def read_graded_table(path: Path) -> list[GradedFile]:
    """Raises ProductError. Relative file names start from the table's folder."""
    header, lines = _lines(path)
    files: dict[Path, GradedFile] = {}
    for line, cells in lines:
        try:
            if any(cells[len(header) :]):
                raise ProductError(msg("It has more cells than there are columns."))
            graded = _graded_file(line, dict(zip(header, cells, strict=False)), path.parent)
            if graded.path in files:
                raise ProductError(msg("Line {line} names the same file.", line=files[graded.path].line))
        except ProductError as error:
            raise ProductError(at_line(line, error.message)) from error
        files[graded.path] = graded
    return list(files.values())


def _lines(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, wherever a title has pushed it, and the numbered lines under it."""
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise ProductError(msg("The table is larger than 10 MB. Choose a CSV file of graded hands."))
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader if "".join(cells).strip()]
            for index, (_, cells) in enumerate(lines):
                header = [cell.lower().replace(" ", "_") for cell in cells]
                if all(header.count(name) == 1 for name in columns()):
                    return header, lines[index + 1 :]
    except (OSError, UnicodeError, csv.Error) as error:
        raise ProductError(msg("The table cannot be read ({cause}). Save it as “CSV UTF-8”.", cause=error)) from error
    raise ProductError(msg("The table needs each of these columns once: {columns}.", columns=", ".join(columns())))


def _graded_file(line: int, row: dict[str, str], folder: Path) -> GradedFile:
    sex = parse_sex(row.get("sex", ""))
    if row.get("sex") and sex is None:
        raise ProductError(msg("The sex is “{value}”. Write male or female.", value=row["sex"]))
    if not row.get("file") or "\0" in row["file"]:
        raise ProductError(msg("It names no file."))
    stages = {bone: _stage(bone, row.get(bone, "")) for bone in chn.bones(Standard.CHN)}
    return GradedFile(line, folder / row["file"].replace("\\", "/"), sex, stages)


def _stage(bone: str, text: str) -> int:
    stages = range(len(chn.stage_labels(Standard.CHN, bone)))
    with suppress(ValueError):
        if (number := float(text.replace(",", "."))) in stages:
            return int(number)
    raise ProductError(
        msg("{bone} is “{value}”. Write a CHN stage from 0 to {last}.", bone=bone, value=text, last=stages[-1])
    )

"""A site's CSV of graded hands: `file`, `sex` and a column for each of CHN's 14 bones."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from di_desktop.clinical.standards.chn import CHN
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.imaging.spellings import parse_sex
from di_desktop.workflow.tables import at_line as at_line
from di_desktop.workflow.tables import naming_line, plain_number, table_rows

LARGEST_BYTES = 10_000_000


@dataclass(frozen=True)
class GradedFile:
    line: int
    path: Path
    sex: Sex | None
    """None where the image's header is to give it."""
    stages: dict[str, int]


def columns() -> tuple[str, ...]:
    return ("file", "sex", *CHN.bones)


def read_graded_table(path: Path) -> list[GradedFile]:
    """Reads the table, or raises ProductError. Relative file names start from the table's folder."""
    with suppress(OSError):  # Reading it names the cause.
        if path.stat().st_size > LARGEST_BYTES:
            raise ProductError(msg("The table is larger than 10 MB. Choose a CSV file of graded hands."))
    files: dict[Path, GradedFile] = {}
    for line, row in table_rows(path, columns()):
        with naming_line(line):
            graded = _graded_file(line, row, path.parent)
            if graded.path in files:
                raise ProductError(msg("Line {line} names the same file.", line=files[graded.path].line))
        files[graded.path] = graded
    return list(files.values())


def _graded_file(line: int, row: dict[str, str], folder: Path) -> GradedFile:
    sex = parse_sex(row["sex"])
    if row["sex"] and sex is None:
        raise ProductError(msg("The sex is “{value}”. Write male or female.", value=row["sex"]))
    if not row["file"] or "\0" in row["file"]:
        raise ProductError(msg("It names no file."))
    stages = {bone: _stage(bone, row[bone]) for bone in CHN.bones}
    return GradedFile(line, folder / row["file"].replace("\\", "/"), sex, stages)


def _stage(bone: str, text: str) -> int:
    stages = range(len(CHN.stage_labels(bone)))
    with suppress(ValueError):
        if (number := float(plain_number(text))) in stages:
            return int(number)
    raise ProductError(
        msg("{bone} is “{value}”. Write a CHN stage from 0 to {last}.", bone=bone, value=text, last=stages[-1])
    )

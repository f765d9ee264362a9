"""A table of independent readings, and finding each one's image. A row that is not clear is named, never guessed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import median
from typing import NamedTuple

from di_desktop.clinical.final_age import OLDEST_MONTHS
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.standards import GREULICH_PYLE, Standard
from di_desktop.imaging.spellings import parse_age, parse_date
from di_desktop.reports.audit.findings import AuditedImage, Comparison, IndependentReadings, LeftOut, Period
from di_desktop.reports.wording import STANDARD_NAMES
from di_desktop.settings.translation import LANGUAGE_NAMES, translate
from di_desktop.workflow.audit.judging import compared
from di_desktop.workflow.audit.scan import Scanned
from di_desktop.workflow.tables import at_line, plain_number, table_rows

COLUMNS = ("patient_id", "exposure_date", "bone_age_months", "standard")
_OLDEST_YEARS = OLDEST_MONTHS / 12


@dataclass(frozen=True)
class _Row:
    line: int
    patient_id: str
    day: date
    months: float
    is_lower_limit: bool
    standard: Standard
    accession_number: str
    record_id: str


class _Match(NamedTuple):
    record_id: int
    patient_id: str
    image: AuditedImage
    outcome: Comparison | LeftOut


class ReadingsTable:
    """Is shown every scanned record, and keeps what it needs of those that its rows may mean."""

    def __init__(self, path: Path, period: Period) -> None:
        """Raises ProductError if the table cannot be read at all."""
        self._rows: dict[tuple[str, date | None], list[_Row]] = defaultdict(list)
        self._matches: dict[int, list[_Match]] = defaultdict(list)
        self._of_copies: set[int] = set()
        self._problems: dict[int, Message] = {}
        self._outside_period = 0
        standards = _standards()
        for line, cells in table_rows(path, COLUMNS):
            try:
                row = _parsed(line, cells, standards)
            except ProductError as error:
                self._problems[line] = error.message
                continue
            if period.holds(row.day):
                self._rows[row.patient_id.lstrip("0"), row.day].append(row)
            else:
                self._outside_period += 1

    def consider(self, scanned: Scanned, image: AuditedImage) -> None:
        held = scanned.row
        patient_id = _plain(held.patient_id or "")
        accession_number = _plain(scanned.stored.record.reading.study.accession_number) if scanned.stored else ""
        for row in self._rows.get((patient_id.lstrip("0"), held.exposure_date), ()):
            if row.accession_number not in ("", accession_number) or row.record_id not in ("", str(held.id)):
                continue
            if scanned.is_copy:
                self._of_copies.add(row.line)
            else:
                outcome = compared(scanned, row.standard, row.months, row.is_lower_limit)
                self._matches[row.line].append(_Match(held.id, patient_id, image, outcome))

    def result(self) -> IndependentReadings:
        """Raises ProductError if the ages are plainly in years."""
        problems, found, left_out = dict(self._problems), {}, []
        for row in (row for rows in self._rows.values() for row in rows):
            if row.line in self._of_copies and not self._matches[row.line]:
                left_out.append(LeftOut.COPY)
                continue
            try:
                found[row] = _only_match(row, self._matches[row.line])
            except ProductError as error:
                problems[row.line] = error.message
        counts, pairs = Counter((match.record_id, row.standard) for row, match in found.items()), []
        for row, match in found.items():
            if counts[match.record_id, row.standard] > 1:
                problems[row.line] = msg("Another row reads the same image in the same standard. Keep one.")
            elif isinstance(match.outcome, LeftOut):
                left_out.append(match.outcome)
            else:
                pairs.append((match.image, match.outcome))
        _check_months([comparison for _, comparison in pairs])
        named = tuple(at_line(line, problems[line]) for line in sorted(problems))
        return IndependentReadings(tuple(pairs), tuple(left_out), self._outside_period, named)


def _only_match(row: _Row, matches: Sequence[_Match]) -> _Match:
    """An ID without leading zeros may have lost them in a spreadsheet, so it does not rule out one that has them."""
    exact = [match for match in matches if match.patient_id == row.patient_id]
    if len(exact) < len(matches) and not (exact and row.patient_id.startswith("0")):
        raise ProductError(msg("The archive has this ID with other leading zeros. Save the column as text."))
    if not exact:
        raise ProductError(msg("No archived image matches it."))
    if len(exact) > 1:
        raise ProductError(msg("Several images match it. Add its accession_number, or its record_id from the CSV."))
    return exact[0]


def _check_months(comparisons: Sequence[Comparison]) -> None:
    """Years lie nearer to a twelfth of the automatic ages than to those ages themselves."""
    pairs = [each.pair for each in comparisons]
    is_possible = pairs and all(pair.reference <= _OLDEST_YEARS for pair in pairs)
    if is_possible and median(pair.automatic - 4 * pair.reference for pair in pairs) > 0:
        raise ProductError(msg("The table’s ages seem to be in years. Give bone_age_months in months."))


def _parsed(line: int, cells: dict[str, str], standards: dict[str, Standard]) -> _Row:
    """No message quotes a cell, because the audit names no patient."""
    if not (patient_id := _plain(cells["patient_id"])):
        raise ProductError(msg("It has no patient ID."))
    if (day := parse_date(cells["exposure_date"])) is None:
        raise ProductError(msg("Its date is missing, impossible or ambiguous. Write it as YYYY-MM-DD."))
    if (standard := standards.get(_letters(cells["standard"]))) is None:
        raise ProductError(msg("Its standard is none of these: {names}.", names=", ".join((GREULICH_PYLE, *STAGING))))
    age, marks = re.subn(r"^(?:>=?|≥)\s*", "", _plain(cells["bone_age_months"]))
    accession_number, record_id = _plain(cells.get("accession_number", "")), plain_number(cells.get("record_id", ""))
    return _Row(line, patient_id, day, _months(age), bool(marks), standard, accession_number, record_id)


def _months(cell: str) -> float:
    number, spelt = plain_number(cell), parse_age(cell)
    months = float(number) if re.fullmatch(r"\d+(\.\d+)?", number) else spelt.months if spelt else 0
    if not 0 < months <= OLDEST_MONTHS:
        raise ProductError(msg("Its bone age is no number of months above 0 and up to {most}.", most=OLDEST_MONTHS))
    return months


def _plain(text: str) -> str:
    """Drops the apostrophe by which a spreadsheet, and the audit's own CSV, marks a cell as text."""
    return unicodedata.normalize("NFKC", text).strip().removeprefix("'")


def _standards() -> dict[str, Standard]:
    """Returns each standard by its key and by its name in every language."""
    spellings = {"gp": GREULICH_PYLE, "greulichandpyle": GREULICH_PYLE}
    for key, name in STANDARD_NAMES.items():
        spellings |= {_letters(each): key for each in (key, *(translate(name, each) for each in LANGUAGE_NAMES))}
    return spellings


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _plain(text).casefold()))

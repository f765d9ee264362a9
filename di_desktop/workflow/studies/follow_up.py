"""A child's earlier studies in the archive. Typed-in results are part of the reading: `Reading.typed_earlier`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from sqlite3 import Connection

from di_desktop.clinical.follow_up import result_of
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.patient import Patient
from di_desktop.records import studies, versions, worklist
from di_desktop.records.archive import Archive
from di_desktop.records.links import answer, links
from di_desktop.records.record import Record, State, WorklistRow
from di_desktop.workflow.studies.editing import require_patients
from di_desktop.workflow.studies.filing import filing_of

MOST_SHOWN = 50
"""Far more than a child has. A placeholder ID can be shared by thousands."""


@dataclass(frozen=True)
class EarlierStudy:
    line: WorklistRow
    result: EarlierResult | None = None
    """None where it has none to cite: unscored, withdrawn, disputed, or a draft beside a signed study of its day."""
    typed: tuple[EarlierResult, ...] = ()
    """What was typed in there need not be typed again."""
    is_disputed: bool = False
    """Its image is, or may be, another child's: see `filing`."""


@dataclass(frozen=True)
class FollowUp:
    """Each oldest first."""

    earlier: tuple[EarlierStudy, ...]
    doubtful: tuple[WorklistRow, ...]
    """Ask whether each is of the same child, and pass the reply to `link`."""
    denied: tuple[WorklistRow, ...]
    """The reader said no, and may think again."""

    @property
    def results(self) -> tuple[EarlierResult, ...]:
        """For a draft's report. A signed one leaves out the unsigned results that its signer did not accept."""
        return tuple(result for study in self.earlier for result in (*study.typed, study.result) if result)

    def lacking(self, cited: Iterable[EarlierResult]) -> tuple[EarlierResult, ...]:
        """Returns those of a signed report's citations that no longer stand."""
        standing = set(map(_figure, self.results))
        return tuple(result for result in cited if _figure(result) not in standing)


def follow_up(archive: Archive, study: int) -> FollowUp:
    with archive.reading() as db:
        return follow_up_of(db, studies.get(db, study))


def link(
    archive: Archive, study: int, other: int, is_same_child: bool, shown: Mapping[int, Patient] | None = None
) -> None:
    """Remembers the answer; a no also undoes an automatic link. `shown` are the patients as the reader saw them."""
    with archive.writing() as db:
        require_patients(db, shown)
        answer(db, study, other, is_same_child)


def follow_up_of(db: Connection, record: Record) -> FollowUp:
    day = record.reading.study.exposure_date
    same_child, doubtful, denied = (_before(db, ids, day) for ids in links(db, record.id))
    settled = {line.id: _as_disputed(db, line) or _as_signed(db, line) for line in same_child}
    signed_days = {study.line.study.exposure_date for study in settled.values() if study and study.result}
    earlier = (
        settled[line.id] or _as_drafted(db, line, line.study.exposure_date in signed_days) for line in same_child
    )
    return FollowUp(tuple(earlier), doubtful, denied)


def _before(db: Connection, ids: set[int], day: date | None) -> tuple[WorklistRow, ...]:
    """Without a date, no study is known to be earlier."""
    return tuple(reversed(worklist.lines(db, worklist.latest_before(db, ids, day, MOST_SHOWN)))) if day else ()


def _figure(result: EarlierResult) -> tuple[object, ...]:
    return result.exposure_date, result.months, result.standard


def _as_disputed(db: Connection, line: WorklistRow) -> EarlierStudy | None:
    return EarlierStudy(line, is_disputed=True) if filing_of(db, line.id, line.patient).objection else None


def _as_signed(db: Connection, line: WorklistRow) -> EarlierStudy | None:
    """A signed version stands until its amendment is signed, unless that corrects the patient or the date."""
    if not (history := versions.history(db, line.id)):
        return None
    reading = reportable(history[-1].reading, history[-1].withholds_off_joint)
    is_corrected = (reading.patient, reading.study.exposure_date) != (line.patient, line.study.exposure_date)
    if history[-1].signature.withdrawal or is_corrected:
        return EarlierStudy(line)
    return EarlierStudy(line, result_of(reading), reading.typed_earlier)


def _as_drafted(db: Connection, line: WorklistRow, has_signed_twin: bool) -> EarlierStudy:
    if has_signed_twin or line.state is not State.DRAFT:
        return EarlierStudy(line)
    reading = reportable(studies.get(db, line.id).reading)
    result = result_of(reading)
    return EarlierStudy(line, result and replace(result, is_draft=True), reading.typed_earlier)

"""A child's earlier records in the archive. Typed-in results are part of the reading: `Reading.typed_earlier`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from di_desktop.clinical.follow_up import result_of
from di_desktop.clinical.growth.carrying import facts
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.patient import Patient
from di_desktop.domain.signature import is_first_edition
from di_desktop.domain.standards import GREULICH_PYLE, Standard
from di_desktop.records.archive import Archive
from di_desktop.records.names import may_be_shortened
from di_desktop.records.record import Record, SignedVersion, State, WorklistRow
from di_desktop.records.store import Store
from di_desktop.records.worklist import child_key
from di_desktop.workflow.studies.claims import require_right_to_edit
from di_desktop.workflow.studies.editing import require_patients
from di_desktop.workflow.studies.filing import filing_of
from di_desktop.workflow.studies.storing import stored_record
from di_desktop.workflow.studies.trail import note_change

MOST_SHOWN = 50
"""Far more than a child has. A placeholder ID can be shared by thousands."""


@dataclass(frozen=True)
class EarlierRecord:
    row: WorklistRow
    result: EarlierResult | None = None
    """None where it has none to cite: unscored, withdrawn, disputed, or a draft beside a signed report of its day."""
    typed: tuple[EarlierResult, ...] = ()
    """What was typed in there need not be typed again."""
    is_disputed: bool = False
    """Its image is, or may be, another child's: see `filing`."""


@dataclass(frozen=True)
class FollowUp:
    """The records from before a record's day that are, or may be, of its child. Each list has the oldest first."""

    earlier: tuple[EarlierRecord, ...]
    doubtful: tuple[WorklistRow, ...]
    """Ask whether each is of the same child, and pass the reply to `link`."""
    denied: tuple[WorklistRow, ...]
    """The reader said no, and may think again."""
    own: tuple[EarlierResult, ...] = ()
    """What was typed into the record itself, and so is not taken from a draft as well."""

    @property
    def results(self) -> tuple[EarlierResult, ...]:
        """Returns what a draft cites. A signed report leaves out the drafts that its signer did not accept."""
        results = [result for each in self.earlier for result in (*each.typed, each.result) if result]
        vouched = {replace(result, is_draft=True) for result in (*results, *self.own) if not result.is_draft}
        return tuple(result for result in results if result not in vouched)

    def lacking(self, cited: Iterable[EarlierResult], standard: Standard = GREULICH_PYLE) -> tuple[EarlierResult, ...]:
        """Returns those of a signed report's citations that no longer stand. It compared ages in `standard`."""
        standing = [_figures(result, standard) for result in (*self.results, *self.own)]
        return tuple(result for result in cited if not any(_figures(result, standard) <= each for each in standing))


def follow_up(archive: Archive, record_id: int) -> FollowUp:
    return archive.read(lambda store: follow_up_of(store, stored_record(store, record_id)))


def link(
    archive: Archive, record_id: int, other: int, is_same_child: bool, shown: Mapping[int, Patient] | None = None
) -> None:
    """Remembers the answer; a no also undoes an automatic link. `shown` are the patients as the reader saw them."""

    def answer(store: Store) -> None:
        require_right_to_edit(store, record_id)
        require_patients(store, shown)
        store.links.answer(record_id, other, is_same_child)
        note_change(store, record_id, ["links"])

    archive.write(answer)


def follow_up_of(store: Store, record: Record) -> FollowUp:
    """Leaves out the copies of the record's own image, whatever dates they bear."""
    day, copies = record.reading.study.exposure_date, set(store.pixels.copies(record.id))
    same_child, doubtful, denied = (_before(store, linked - copies, day) for linked in store.links.of(record.id))
    return FollowUp(_results(store, same_child), doubtful, denied, record.reading.typed_earlier)


def lapsed_of(store: Store, follow_up: FollowUp, signed: SignedVersion) -> tuple[EarlierResult, ...]:
    """Returns what a signed version cites that has since been withdrawn, changed, unlinked or deleted."""
    patient, standard = signed.reading.patient, signed.reading.final.standard
    lapsed = follow_up.lacking(signed.earlier, standard)
    if not (lapsed and is_first_edition(signed.signature)):
        return lapsed
    # Releases up to 0.3.0 linked records without comparing their names.
    variants = [
        row
        for row in follow_up.doubtful
        if child_key(row.patient) == child_key(patient) is not None and may_be_shortened(row.patient.name, patient.name)
    ]
    return FollowUp(_results(store, variants), (), ()).lacking(lapsed, standard)


def _results(store: Store, same_child: Sequence[WorklistRow]) -> tuple[EarlierRecord, ...]:
    settled = {row.id: _as_disputed(store, row) or _as_signed(store, row) for row in same_child}
    signed_days = {each.row.study.exposure_date for each in settled.values() if each and each.result}
    earlier = (settled[row.id] or _as_drafted(store, row, row.study.exposure_date in signed_days) for row in same_child)
    return tuple(earlier)


def _before(store: Store, record_ids: set[int], day: date | None) -> tuple[WorklistRow, ...]:
    """Returns the rows of the latest records before a day, oldest first. Without a day, there are none."""
    return (
        tuple(reversed(store.worklist.rows(store.worklist.latest_before(record_ids, day, MOST_SHOWN)))) if day else ()
    )


def _figures(result: EarlierResult, standard: Standard) -> set[tuple[object, ...]]:
    """Returns the final age, the age in the standard where the result has another, and what it tells of growth."""
    ages = {(each.exposure_date, each.months, each.standard, each is result) for each in (result, result.by(standard))}
    return {*ages, *((result.exposure_date, *fact) for fact in (facts(result.growth) if result.growth else ()))}


def _as_disputed(store: Store, row: WorklistRow) -> EarlierRecord | None:
    return EarlierRecord(row, is_disputed=True) if filing_of(store, row.id, row.patient).objection else None


def _as_signed(store: Store, row: WorklistRow) -> EarlierRecord | None:
    """Cites a signed version. It stands while an amendment is open, unless that corrects the patient or the date."""
    if not (history := store.versions.history(row.id)):
        return None
    reading = history[-1].reported
    is_corrected = (reading.patient, reading.study.exposure_date) != (row.patient, row.study.exposure_date)
    if history[-1].signature.withdrawal or is_corrected:
        return EarlierRecord(row)
    return EarlierRecord(row, result_of(reading), reading.typed_earlier)


def _as_drafted(store: Store, row: WorklistRow, has_signed_twin: bool) -> EarlierRecord:
    if has_signed_twin or row.state not in (State.DRAFT, State.SUBMITTED):
        return EarlierRecord(row)
    reading = reportable(stored_record(store, row.id).reading)
    result = result_of(reading)
    typed = tuple(replace(each, is_draft=True) for each in reading.typed_earlier)
    return EarlierRecord(row, result and replace(result, is_draft=True), typed)

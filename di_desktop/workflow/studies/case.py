"""All that the window shows of a record beside its image, read at one moment."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from di_desktop.clinical.withholding import reportable
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import msg
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.department import Claim
from di_desktop.records.outbox import OutboxItem
from di_desktop.records.record import Record, SignedVersion, State, WorklistRow
from di_desktop.records.store import Store
from di_desktop.reports.build import build_report
from di_desktop.reports.report import Caution, Report
from di_desktop.workflow.studies.claims import claim_elsewhere
from di_desktop.workflow.studies.filing import Filing, filing_of, is_other_patient
from di_desktop.workflow.studies.follow_up import MOST_SHOWN, FollowUp, follow_up_of, lapsed_of
from di_desktop.workflow.studies.storing import stored_record

_MISFILED = Caution(msg("Wrong patient"), msg("Do not use this report. Its image has been marked as another child’s."))
_PATIENT_IN_DOUBT = Caution(
    msg("Patient in doubt"), msg("Do not use this report until it is settled whose hand the image shows.")
)


@dataclass(frozen=True)
class Case:
    record: Record
    follow_up: FollowUp
    cited: tuple[EarlierResult, ...]
    """A signed report cites the earlier results that it was signed with, and a draft those known now."""
    outbox_items: tuple[OutboxItem, ...]
    """Each DICOM object of each of its versions, with its outcome."""
    signed: SignedVersion | None = None
    """The version that it shows, unless it shows a draft."""
    filing: Filing = field(default_factory=Filing)
    accepted: tuple[EarlierResult, ...] = ()
    """For an amendment, the unsigned results that the last version's signer accepted."""
    lapsed: tuple[EarlierResult, ...] = ()
    """What the signed report cites that has since been withdrawn, changed, unlinked or deleted."""
    latest: SignedVersion | None = None
    """The latest signed version, also while an amendment is open."""
    caution: Caution | None = None
    """Set for a version whose patient has since been corrected."""
    claim: Claim | None = None
    """Set while another window has the record open."""

    @property
    def unaccepted(self) -> tuple[EarlierResult, ...]:
        """Returns the unsigned earlier results that signing leaves out, unless the signer accepts them."""
        return tuple(result for result in self.cited if result.is_draft and result not in self.accepted)

    def citing(self, accepted: Collection[EarlierResult]) -> tuple[EarlierResult, ...]:
        """Returns what the report cites if its signer accepts these unsigned results."""
        return tuple(result for result in self.cited if result in accepted or result not in self.unaccepted)

    def as_signed(self, signed: SignedVersion) -> "Case":
        """Returns the case as one of its versions was signed."""
        record = replace(
            self.record, reading=signed.reading, frame=signed.frame, signature=signed.signature, amendment_reason=""
        )
        return replace(self, record=record, cited=signed.earlier, signed=signed, caution=self._caution_for(signed))

    def _caution_for(self, signed: SignedVersion) -> Caution | None:
        patient, latest = signed.reading.patient, self.latest or signed
        if is_other_patient(patient, latest.reading.patient):
            version = latest.signature.version
            return Caution(
                msg("Replaced by version {version}", version=version),
                msg("Do not use this version. Version {version} corrects the patient.", version=version),
            )
        return _PATIENT_IN_DOUBT if is_other_patient(patient, self.record.reading.patient) else None

    @property
    def wrong_patient(self) -> Caution | None:
        """Says that the report is, or may be, of another child. A withdrawn one says enough already."""
        if (signature := self.record.standing_signature) and signature.withdrawal:
            return None
        if self.caution or not self.filing.objection:
            return self.caution
        return _MISFILED if self.filing.is_misfiled else _PATIENT_IN_DOUBT

    @property
    def reported(self) -> Reading:
        """Returns the reading with only those of the networks' figures that its report gives."""
        if self.signed and self.record.standing_signature:
            return self.signed.reported
        return reportable(self.record.reading)

    def report(self, anonymous: bool = False) -> Report:
        report = build_report(
            self.record.reading,
            earlier=self.cited,
            signature=self.record.standing_signature,
            anonymous=anonymous,
            reported=self.reported,
        )
        return report.with_caution(caution) if (caution := self.wrong_patient) else report


def case_of(archive: Archive, record_id: int) -> Case:
    return archive.read(case_in, record_id)


def case_in(store: Store, record_id: int) -> Case:
    record = stored_record(store, record_id)
    follow_up, filing = follow_up_of(store, record), filing_of(store, record_id, record.reading.patient)
    case = Case(record, follow_up, follow_up.results, tuple(store.outbox.of_record(record_id)), filing=filing)
    case = replace(case, claim=claim_elsewhere(store, record_id))
    if submission := record.submission:  # The reviewer sees the very results that the writer chose.
        latest = store.versions.get(record_id, record.signature.version) if record.signature else None
        return replace(case, cited=submission.earlier, accepted=submission.earlier, latest=latest)
    if record.signature is None:
        return case
    signed = store.versions.get(record_id, record.signature.version)
    if record.standing_signature is None:
        return replace(case, latest=signed, accepted=tuple(result for result in signed.earlier if result.is_draft))
    lapsed = () if record.signature.withdrawal else lapsed_of(store, follow_up, signed)
    return replace(case, cited=signed.earlier, signed=signed, lapsed=lapsed, latest=signed)


def needing_check(archive: Archive, record_ids: Iterable[int]) -> set[int]:
    """Returns the records whose patient is in doubt, or whose signed report cites a result that no longer stands."""
    return archive.read(
        lambda store: {row.id for row in store.worklist.rows(list(record_ids)) if _needs_check(store, row)}
    )


def _needs_check(store: Store, row: WorklistRow) -> bool:
    is_disputed = row.state is not State.WITHDRAWN and filing_of(store, row.id, row.patient).objection
    return bool(is_disputed or (row.state is State.SIGNED and _lapsed(store, row.id)))


def citing_lapsed(archive: Archive, record_id: int) -> list[WorklistRow]:
    """Returns the signed reports that cite a result of this record's day which no longer stands."""

    def find(store: Store) -> list[WorklistRow]:
        days = {signed.reading.study.exposure_date for signed in store.versions.history(record_id)}
        known = store.links.of(record_id)
        return [
            row
            for row in store.worklist.rows(sorted(known.same_child | known.doubtful | known.denied)[-MOST_SHOWN:])
            if row.state is State.SIGNED and any(each.exposure_date in days for each in _lapsed(store, row.id))
        ]

    return archive.read(find)


def _lapsed(store: Store, record_id: int) -> tuple[EarlierResult, ...]:
    """Returns a signed record's `Case.lapsed`. It skips the search for earlier results where none is cited."""
    return case_in(store, record_id).lapsed if store.versions.history(record_id)[-1].earlier else ()

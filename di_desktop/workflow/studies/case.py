"""All that the window shows of a study beside its image, read at one moment."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from sqlite3 import Connection

from di_desktop.clinical.withholding import reportable
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.reading import Reading
from di_desktop.records import outbox, studies, versions, worklist
from di_desktop.records.archive import Archive
from di_desktop.records.links import links
from di_desktop.records.outbox import OutboxItem
from di_desktop.records.record import Record, SignedVersion, State, WorklistRow
from di_desktop.reports.build import build_report
from di_desktop.reports.report import Report
from di_desktop.workflow.studies.filing import Filing, filing_of
from di_desktop.workflow.studies.follow_up import MOST_SHOWN, FollowUp, follow_up_of


@dataclass(frozen=True)
class Case:
    record: Record
    follow_up: FollowUp
    cited: tuple[EarlierResult, ...]
    """A signed report cites the earlier studies that it was signed with, and a draft those known now."""
    parcels: tuple[OutboxItem, ...]
    """Each DICOM object of each of its versions, with its outcome."""
    withholds_off_joint: bool = True
    """A signed report keeps the rule that it was signed by."""
    filing: Filing = field(default_factory=Filing)
    accepted: tuple[EarlierResult, ...] = ()
    """For an amendment, the unsigned results that the last version's signer accepted."""
    lapsed: tuple[EarlierResult, ...] = ()
    """What the signed report cites that has since been withdrawn, changed, unlinked or deleted."""

    @property
    def unaccepted(self) -> tuple[EarlierResult, ...]:
        """The unsigned earlier results that signing leaves out, unless the signer accepts them."""
        return tuple(result for result in self.cited if result.is_draft and result not in self.accepted)

    def as_signed(self, signed: SignedVersion) -> "Case":
        """Returns the study as one of its versions was signed."""
        record = replace(
            self.record, reading=signed.reading, frame=signed.frame, signature=signed.signature, amendment_reason=""
        )
        return replace(self, record=record, cited=signed.earlier, withholds_off_joint=signed.withholds_off_joint)

    @property
    def reported(self) -> Reading:
        return reportable(self.record.reading, self.withholds_off_joint)

    def report(self, anonymous: bool = False) -> Report:
        return build_report(
            self.record.reading,
            earlier=self.cited,
            signature=self.record.standing_signature,
            anonymous=anonymous,
            withholds_off_joint=self.withholds_off_joint,
        )


def case_of(archive: Archive, study: int) -> Case:
    with archive.reading() as db:
        return case_in(db, study)


def case_in(db: Connection, study: int) -> Case:
    record = studies.get(db, study)
    follow_up, filing = follow_up_of(db, record), filing_of(db, study, record.reading.patient)
    case = Case(record, follow_up, follow_up.results, tuple(outbox.of_study(db, study)), filing=filing)
    if record.signature is None:
        return case
    signed = versions.get(db, study, record.signature.version)
    if record.standing_signature is None:
        return replace(case, accepted=tuple(result for result in signed.earlier if result.is_draft))
    lapsed = () if record.signature.withdrawal else follow_up.lacking(signed.earlier)
    return replace(case, cited=signed.earlier, withholds_off_joint=signed.withholds_off_joint, lapsed=lapsed)


def needing_check(archive: Archive, ids: Iterable[int]) -> set[int]:
    """Returns those whose patient is in doubt, or whose signed report cites a result that no longer stands."""
    found = set()
    with archive.reading() as db:
        for line in worklist.lines(db, list(ids)):
            is_disputed = line.state is not State.WITHDRAWN and filing_of(db, line.id, line.patient).objection
            if is_disputed or (line.state is State.SIGNED and case_in(db, line.id).lapsed):
                found.add(line.id)
    return found


def citing_lapsed(archive: Archive, study: int) -> list[WorklistRow]:
    """Returns the signed reports that cite a result of this study's day which no longer stands."""
    with archive.reading() as db:
        days = {signed.reading.study.exposure_date for signed in versions.history(db, study)}
        known = links(db, study)
        return [
            line
            for line in worklist.lines(db, sorted(known.same_child | known.doubtful | known.denied)[-MOST_SHOWN:])
            if line.state is State.SIGNED and any(each.exposure_date in days for each in case_in(db, line.id).lapsed)
        ]

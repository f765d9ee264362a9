"""All that the window shows of a study beside its image, read at one moment."""

from dataclasses import dataclass

from di_desktop.domain.follow_up import EarlierResult
from di_desktop.records import outbox, studies, versions
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import Parcel
from di_desktop.records.record import Record
from di_desktop.reports.build import build_report
from di_desktop.reports.report import Report
from di_desktop.workflow.follow_up import FollowUp, follow_up_of


@dataclass(frozen=True)
class Case:
    record: Record
    follow_up: FollowUp
    cited: tuple[EarlierResult, ...]
    """A signed report cites the earlier studies that it was signed with, and a draft those known now."""
    parcels: tuple[Parcel, ...]
    """Each DICOM object of each of its versions, with its outcome."""

    def report(self, anonymous: bool = False) -> Report:
        record = self.record
        return build_report(
            record.reading, earlier=self.cited, signature=record.standing_signature, anonymous=anonymous
        )


def case_of(archive: Archive, study: int) -> Case:
    with archive.reading() as db:
        record = studies.get(db, study)
        follow_up, signature = follow_up_of(db, record), record.standing_signature
        cited = versions.get(db, study, signature.version).earlier if signature else follow_up.results
        return Case(record, follow_up, cited, tuple(outbox.of_study(db, study)))

"""All that the window shows of a study beside its image, read at one moment."""

from dataclasses import dataclass

from di_desktop.clinical.withholding import reportable
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.reading import Reading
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
    withholds_off_joint: bool = True
    """A signed report keeps the rule that it was signed by."""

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
        record = studies.get(db, study)
        follow_up, parcels = follow_up_of(db, record), tuple(outbox.of_study(db, study))
        if record.standing_signature is None:
            return Case(record, follow_up, follow_up.results, parcels)
        signed = versions.get(db, study, record.standing_signature.version)
        return Case(record, follow_up, signed.earlier, parcels, signed.withholds_off_joint)

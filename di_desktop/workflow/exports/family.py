"""The family's page, which is made from a standing signed report alone."""

from dataclasses import replace
from typing import NamedTuple

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.records.archive import Archive
from di_desktop.reports.build import build_report
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import decoded
from di_desktop.workflow.exports.new_files import export_stem
from di_desktop.workflow.studies.case import Case, case_of

STEM_ENDING = "_family"


class FamilyDocument(NamedTuple):
    stem: str
    pdf: bytes


def family_obstacle(case: Case) -> Message | None:
    """Says why the case has no page for the family now, if it has none."""
    if caution := case.wrong_patient:
        return caution.warning
    if case.record.amendment_reason:
        return msg("This report is being amended. The page for the family can be made once that is signed.")
    if (signature := case.record.standing_signature) is None:
        return msg("The page for the family needs a signed report. Sign the report first.")
    if signature.withdrawal:
        return msg("This report has been withdrawn, so there is no page for the family.")
    if case.lapsed:
        return msg("This report cites an earlier result that no longer stands. Amend it before the family gets a page.")
    return None


def family_document_of(
    archive: Archive, record_id: int, settings: Settings, anonymous: bool = False, shown: int | None = None
) -> FamilyDocument:
    """Makes the page from the record's latest version. Raises ProductError for any `family_obstacle`.

    `shown` is the version that the reader has before her, which must still be the latest.
    """
    from di_desktop.reports.pdf import family_pdf  # slow to import

    case = case_of(archive, record_id)
    if cause := family_obstacle(case):
        raise ProductError(cause)
    report = case.report(anonymous)
    if report.signature and shown not in (None, report.signature.version):
        raise ProductError(msg("A later version has replaced this report. Open the study again."))
    if report.growth and not report.adds_adult_height and _is_known_as_treated(case):
        report = replace(report, growth=replace(report.growth, adult_range=None))
    source, radiograph = decoded(archive, case.record)
    return FamilyDocument(export_stem(report, source.name) + STEM_ENDING, family_pdf(report, radiograph, settings))


def _is_known_as_treated(case: Case) -> bool:
    """Also heeds the linked visits that the signed report does not cite, such as one that nobody had signed."""
    growth = build_report(case.record.reading, earlier=case.follow_up.results, reported=case.reported).growth
    return bool(growth and growth.figures.is_under_treatment)

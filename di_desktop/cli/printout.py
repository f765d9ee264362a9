"""One image's result as the text that `di-desktop assess` prints."""

from collections.abc import Iterator

from di_desktop.cli.terminal import printable
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.report import Report
from di_desktop.reports.text import field_lines, summary_lines, warning_lines
from di_desktop.reports.wording import listed, person_name, verbatim
from di_desktop.settings.translation import Language, translate
from di_desktop.workflow.assess import Status
from di_desktop.workflow.batch import Outcome
from di_desktop.workflow.exports.summary import Summary


def printout(outcome: Outcome, summary: Summary, language: Language) -> str:
    lines = (translate(line, language) for line in _lines(outcome, summary))
    return "\n  ".join(map(printable, (str(outcome.source), *lines)))


def _lines(outcome: Outcome, summary: Summary) -> Iterator[Message]:
    report, standing = outcome.report, outcome.standing
    if report:
        yield from _whose(report)
    if standing.status is Status.REFUSED:
        yield msg("Refused: {reason}", reason=standing.reason)
    elif standing.status is Status.NEEDS_INPUT:
        yield msg("Needs input: {reason}", reason=standing.reason)
    elif report:
        yield from summary_lines(report)
        yield from field_lines((*report.results, *report.stages))
    if report:
        yield from warning_lines(report)
    for path in filter(None, (summary.get("pdf"), *summary.get("dicom", ()))):
        yield msg("Written: {path}", path=path)


def _whose(report: Report) -> Iterator[Message]:
    """Yields the line that names the patient, because a disc's file names do not."""
    patient, day = report.patient, report.study.exposure_date
    known = [verbatim(text) for text in (person_name(patient.name), patient.id) if text]
    if known:
        yield msg("Patient: {who}", who=listed([*known, msg("taken on {date}", date=day)] if day else known))

"""The report as plain text, to paste into a dictation system."""

from collections.abc import Iterable, Iterator

from di_desktop.domain.messages import Message, msg
from di_desktop.reports.report import Field, Report, Table
from di_desktop.reports.wording import duration_text, listed
from di_desktop.settings.translation import Language, translate


def report_text(report: Report, language: Language) -> str:
    blocks = ("\n".join(translate(line, language) for line in block) for block in _blocks(report))
    return "\n\n".join(block for block in blocks if block) + "\n"


def summary_lines(report: Report) -> Iterator[Message]:
    """The final age with its standard and origin, and the verdict."""
    yield from field_lines([Field(msg("Bone age"), msg("{label} ({name})", label=report.headline, name=report.basis))])
    if report.conclusion:
        yield from field_lines([Field(msg("Skeletal maturation"), report.conclusion)])


def warning_lines(report: Report) -> Iterator[Message]:
    return field_lines(Field(msg("Warning"), warning) for warning in report.warnings)


def next_check(report: Report) -> Iterator[Field]:
    if report.next_check_months:
        yield Field(msg("Next check"), msg("In about {time}", time=duration_text(report.next_check_months)))


def _rows(table: Table) -> Iterator[Message]:
    return (listed(field_lines(map(Field, table.headings, row))) for row in table.rows)


def _blocks(report: Report) -> Iterator[Iterable[Message]]:
    yield [msg("{label} ({name})", label=msg("Bone age report"), name=report.stamp)]
    yield field_lines((*report.identity, *filter(None, [report.examination])))
    yield [*summary_lines(report), *field_lines(report.results)]
    yield field_lines(report.comparison)
    yield [*warning_lines(report), *report.changes]
    yield field_lines(report.stages)
    if report.growth:
        yield field_lines(report.growth.fields)
        yield _rows(report.growth.visits) if report.growth.visits else ()
    if report.follow_up:
        yield [msg("Follow-up"), *_rows(report.follow_up.studies), *report.follow_up.notes]
    for field in (*report.free_text, *next_check(report)):
        yield field_lines([field])
    yield report.signing
    yield report.notes


def field_lines(fields: Iterable[Field]) -> Iterator[Message]:
    return (msg("{label}: {value}", label=label, value=value) for label, value in fields)

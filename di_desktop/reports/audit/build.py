"""From an audit's findings to every table, plot and sentence that is shown of it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from di_desktop.clinical.agreement import LEAST_FOR_CENTRE, LEAST_FOR_TAILS
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.audit.comparisons import LEANING, against_independent, against_signed
from di_desktop.reports.audit.findings import Findings, IndependentReadings, LeftOut, Period
from di_desktop.reports.audit.practice import practice
from di_desktop.reports.audit.section import COUNT, Row, Section, count_text
from di_desktop.reports.report import Table

TITLE = msg("Audit of the automatic bone ages")
_LEFT_OUT_NAMES = {
    LeftOut.UNSIGNED: msg("Left out: not signed"),
    LeftOut.WITHDRAWN: msg("Left out: the report was withdrawn"),
    LeftOut.COPY: msg("Left out: a copy of another image"),
    LeftOut.AT_LEAST: msg("Left out: an age that is only a lower limit"),
    LeftOut.NO_AUTOMATIC_AGE: msg("Left out: no automatic age in that standard"),
    LeftOut.PATIENT_IN_DOUBT: msg("Left out: the patient is wrong or in doubt"),
    LeftOut.DAMAGED: msg("Left out: the record is damaged"),
}
_METHOD = (
    msg(
        "Each automatic (AI) age is the one from before any edit, in the same standard as the reader’s age. "
        "Differences are in months, and positive where the AI’s age is the older. Groups are by chronological age."
    ),
    msg(
        "The bias is the mean difference, CI its confidence interval, and MAD the mean absolute difference. "
        "The limits of agreement lie 1.96 SD either side of the bias. "
        "A plot shows the bias as a solid line, and the limits as dashed ones."
    ),
    msg(
        "A group of fewer than {few} gets counts alone, and one of fewer than {more} gets no limits and no 90% time.",
        few=LEAST_FOR_CENTRE,
        more=LEAST_FOR_TAILS,
    ),
)


@dataclass(frozen=True)
class Audit:
    scope: Message
    """The period, and when the audit was made."""
    sections: tuple[Section, ...]


def build_audit(findings: Findings) -> Audit:
    images = findings.images
    sections = [_overview(findings)]
    if independent := findings.independent:
        sections += [_table_overview(independent), *against_independent(independent.compared)]
    sections += against_signed([(image, image.comparison) for image in images if image.comparison])
    sections += practice([image for image in images if image.left_out not in (LeftOut.COPY, LeftOut.DAMAGED)])
    scope = msg("{period}. Made on {time}.", period=_period(findings.period), time=f"{findings.made_at:%Y-%m-%d %H:%M}")
    return Audit(scope, tuple(sections))


def _period(period: Period) -> Message:
    since, until = period
    if since and until:
        return msg("Exposures from {since} to {until}", since=since, until=until)
    if since:
        return msg("Exposures since {since}", since=since)
    return msg("Exposures until {until}", until=until) if until else msg("The whole archive")


def _overview(findings: Findings) -> Section:
    images = findings.images
    rows = (
        (msg("Archived images"), count_text(len(images))),
        (msg("Compared with the signed age"), count_text(sum(image.comparison is not None for image in images))),
        *_left_out(image.left_out for image in images),
    )
    notes = [LEANING, *_METHOD]
    if findings.undated:
        notes.append(msg("Images without a date, which are in no period: {count}.", count=findings.undated))
    if unchecked := sum(image.is_unchecked for image in images):
        notes.append(
            msg(
                "Images not yet searched for copies: {count}. The window and the service do that while they run.",
                count=unchecked,
            )
        )
    return Section(msg("What was counted"), Table((msg("Images"), COUNT), rows), tuple(notes))


def _table_overview(readings: IndependentReadings) -> Section:
    compared, unusable = len(readings.compared), len(readings.problems)
    rows = (
        (msg("Rows in the table"), count_text(compared + unusable + len(readings.left_out) + readings.outside_period)),
        (msg("Compared with the automatic age"), count_text(compared)),
        (msg("Left out: unclear, doubled or unmatched"), count_text(unusable)),
        (msg("Left out: outside the period"), count_text(readings.outside_period)),
        *(row for row in _left_out(readings.left_out) if row[1] != count_text(0)),
    )
    return Section(msg("The table of independent readings"), Table((msg("Rows"), COUNT), rows), readings.problems)


def _left_out(reasons: Iterable[LeftOut | None]) -> Iterator[Row]:
    counts = Counter(reasons)
    for reason, name in _LEFT_OUT_NAMES.items():
        if counts[reason] or reason is not LeftOut.DAMAGED:
            yield name, count_text(counts[reason])

"""Drafts an impression from a report's figures alone, and tells when the figures have left it behind."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256

from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.reports.growth import percentile_text
from di_desktop.reports.overview import change_text
from di_desktop.reports.report import Report
from di_desktop.reports.wording import STANDARD_NAMES, age_text, calendar_age_text
from di_desktop.settings.translation import Language, translate

STALE = msg("The figures have changed since the impression was drafted.")
_UNCHECKED = "unchecked"
"""It stands in for a digest, and matches no figures."""


def with_draft(reading: Reading, report: Report, language: Language) -> Reading:
    """Returns the reading with an impression drafted from its report, which must have a final age.

    The new draft takes the place of the last one's sentences, and all that the reader wrote stays. A sentence that she
    reworded may hold an old figure, so an impression with one stays out of date until she has checked it.
    """
    draft = "\n".join(translate(sentence, language) for sentence in _sentences(report))
    text, before = reading.impression.strip(), reading.conclusion.drafted_text
    old = before.splitlines()
    own = _without(text, old)
    is_intact = all(sentence in text for sentence in old) and reading.conclusion.drafted_figures != _UNCHECKED
    is_all_renewed = not own or (is_intact and draft != before)
    figures = _digest(report) if is_all_renewed or not is_stale(reading, report) else _UNCHECKED
    text = text.replace(before, draft) if before and before in text else f"{draft}\n{own}".strip()
    conclusion = replace(reading.conclusion, drafted_text=draft, drafted_figures=figures)
    return replace(reading, impression=text, conclusion=conclusion)


def _without(text: str, sentences: Iterable[str]) -> str:
    for sentence in sentences:
        text = re.sub(rf"{re.escape(sentence)}\s*", "", text)
    return text.strip()


def still_holding(reading: Reading, report: Report) -> Reading:
    """Records that the reader has held her impression against today's figures."""
    return replace(reading, conclusion=replace(reading.conclusion, drafted_figures=_digest(report)))


def is_stale(reading: Reading, report: Report) -> bool:
    drafted = reading.conclusion.drafted_figures
    return bool(drafted and reading.impression.strip()) and drafted != _digest(report)


def _digest(report: Report) -> str:
    """Covers all that a draft says, and the growth figures that a reader may have added to it."""
    figures = [*map(str, _sentences(report)), str(report.sex)]
    if report.growth and (heights := report.growth.figures).height_cm is not None:
        velocity, adult = heights.velocity, heights.adult_range
        numbers = (
            heights.height_cm,
            velocity and velocity.cm_per_year,
            adult and adult.low_cm,
            adult and adult.high_cm,
        )
        figures += [f"{number:.1f}" for number in numbers if number]
    return sha256("\n".join(figures).encode()).hexdigest()[:16]


def _sentences(report: Report) -> Iterator[Message]:
    """Says nothing of fractures, shape or disease, for which nobody has looked."""
    if (final := report.final) is None:
        return
    standard = STANDARD_NAMES[final.standard]
    if final.is_lower_limit:
        age = msg("Bone age at least {age} ({standard})", age=age_text(final.months), standard=standard)
    else:
        age = msg("Bone age {age} ({standard})", age=age_text(final.months), standard=standard)
    if report.calendar_age:
        age = msg("{age} at a chronological age of {other}", age=age, other=calendar_age_text(report.calendar_age))
    if report.difference:
        age = msg("{ages}: {difference}", ages=age, difference=report.difference)
    yield msg("{sentence}.", sentence=age)
    if report.verdict:
        yield msg("Skeletal maturation: {verdict}.", verdict=report.conclusion)
    elif report.is_mature:
        yield msg("The hand is skeletally mature.")
    elif report.conclusion:  # Without it, the bare difference would read as a verdict.
        yield msg("{sentence}.", sentence=report.conclusion)
    if report.follow_up and (visit := report.follow_up.visits[-1]).gain:
        yield msg("Change in bone age since the earlier study: {change}.", change=change_text(visit))
    if report.growth and (rank := report.growth.figures.for_calendar_age):
        yield msg("Height for chronological age: {percentile}.", percentile=percentile_text(rank))

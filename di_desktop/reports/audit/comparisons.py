"""Automatic ages against the readers', one standard at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from di_desktop.clinical.agreement import LEAST_FOR_CENTRE, NEAR_MONTHS, Agreement, Pair, agreement
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.reports.audit.findings import AuditedImage, Comparison
from di_desktop.reports.audit.plots import bland_altman, bland_altman_axes, drift_plot
from di_desktop.reports.audit.section import (
    ALL,
    COUNT,
    Row,
    Section,
    by_month,
    by_size,
    count_text,
    month_name,
    share_text,
    unit_name,
)
from di_desktop.reports.report import Table
from di_desktop.reports.wording import NO_VALUE, STANDARD_NAMES, figure, verbatim

Compared = tuple[AuditedImage, Comparison]

LEANING = msg(
    "Readers who saw the automatic age lean towards it, so signed ages agree with it better than independent readings "
    "would."
)
_HEADINGS = (
    COUNT,
    msg("Bias"),
    msg("95% CI of the bias"),
    msg("MAD"),
    msg("Limits of agreement"),
    msg("Within {months} months", months=NEAR_MONTHS),
)
_SEXES = {Sex.MALE: msg("Boys"), Sex.FEMALE: msg("Girls")}
_AGE_BANDS = ((0, 4), (4, 8), (8, 12), (12, 16))


def against_signed(compared: Sequence[Compared]) -> Iterator[Section]:
    for name, own in _by_standard(compared):
        same = sum(pair.is_same for pair in _pairs(own))
        kept = msg("The signed age is the automatic one in {count} of {total}.", count=same, total=len(own))
        yield _by_group(msg("AI against signed ages: {standard}", standard=name), own, (LEANING, kept))
        yield _drift(msg("Drift against signed ages: {standard}", standard=name), own)


def against_independent(compared: Sequence[Compared]) -> Iterator[Section]:
    note = msg("These readings are independent only if their readers saw neither the automatic nor the signed age.")
    for name, own in _by_standard(compared):
        yield _by_group(msg("AI against independent readings: {standard}", standard=name), own, (note,))
        yield _drift(msg("Drift against independent readings: {standard}", standard=name), own)


def _by_standard(compared: Sequence[Compared]) -> Iterator[tuple[Message, list[Compared]]]:
    for standard, own in by_size(compared, lambda each: each[1].standard):
        yield STANDARD_NAMES[standard], own


def _by_group(title: Message, compared: Sequence[Compared], notes: tuple[Message, ...]) -> Section:
    axes = bland_altman_axes(_pairs(compared), agreement(_pairs(compared)))
    rows, plots = [], []
    for name, group in _groups(compared):
        if pairs := _pairs(group):
            rows.append(_row(name, found := agreement(pairs)))
            label = msg("{group} (n={count})", group=name, count=len(pairs))
            plots.append(bland_altman(label, pairs, found, axes) if len(pairs) >= LEAST_FOR_CENTRE else None)
    table = Table((msg("Group"), *_HEADINGS), tuple(rows))
    whole = plots[0] and replace(plots[0], title=msg("Bland-Altman plot: {group}", group=plots[0].title))
    return Section(title, table, (*notes, *_mixed_models(compared)), whole, (whole, *plots[1:]))


def _groups(compared: Sequence[Compared]) -> Iterator[tuple[Message, Sequence[Compared]]]:
    yield ALL, compared
    for sex, name in _SEXES.items():
        yield name, [each for each in compared if each[0].sex is sex]
    aged = [(months / 12, each) for each in compared if (months := each[0].calendar_months) is not None]
    for low, high in _AGE_BANDS:
        name = msg("Aged {low} to {high} years", low=low, high=high - 1)
        yield name, [each for years, each in aged if low <= years < high]
    oldest = _AGE_BANDS[-1][1]
    yield msg("Aged {low} years or more", low=oldest), [each for years, each in aged if years >= oldest]
    yield msg("Age unknown"), [each for each in compared if each[0].calendar_months is None]
    for unit, group in by_size(compared, lambda each: each[0].unit):
        yield unit_name(unit), group
    if len(models := by_size(compared, lambda each: each[0].model_version)) > 1:
        yield from ((msg("Model: {version}", version=version), group) for version, group in models)


def _drift(title: Message, compared: Sequence[Compared]) -> Section:
    months = {month: agreement(_pairs(group)) for month, group in by_month(compared, lambda each: each[0].month)}
    table = Table((msg("Month"), *_HEADINGS), tuple(_row(month_name(month), found) for month, found in months.items()))
    plot = drift_plot(msg("Bias by month, with its 95% CI"), {key: found for key, found in months.items() if key})
    return Section(title, table, tuple(_mixed_models(compared)), plot)


def _mixed_models(compared: Sequence[Compared]) -> Iterator[Message]:
    if (count := len({image.model_version for image, _ in compared})) > 1:
        yield msg("These ages come from {count} versions of the model, which may differ in their bias.", count=count)


def _pairs(compared: Sequence[Compared]) -> list[Pair]:
    return [comparison.pair for _, comparison in compared]


def _row(name: Message, found: Agreement) -> Row:
    bias = NO_VALUE if found.bias is None else _with_sign(found.bias)
    figures = bias, _span(found.bias_interval), figure(found.mad), _span(found.limits)
    return name, count_text(found.count), *figures, share_text(found.near, found.count)


def _span(ends: tuple[float, float] | None) -> Message:
    return msg("{lower} to {upper}", lower=_with_sign(ends[0]), upper=_with_sign(ends[1])) if ends else NO_VALUE


def _with_sign(months: float) -> Message:
    return verbatim(f"{months:+.1f}" if round(months, 1) else "0.0")

"""How often readers overrule and images are refused, and how much is read how fast."""

from collections.abc import Iterator, Sequence

from di_desktop.clinical.agreement import median, ninetieth_percentile
from di_desktop.clinical.before_edits import Edit
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.audit.findings import AuditedImage, Signing
from di_desktop.reports.audit.section import (
    ALL,
    COUNT,
    Row,
    Section,
    by_month,
    by_size,
    count_text,
    grouped,
    month_name,
    share_text,
    unit_name,
)
from di_desktop.reports.report import Table
from di_desktop.reports.wording import NO_VALUE, verbatim

_EDIT_NAMES = {
    Edit.TYPED_AGE: msg("Typed an age"),
    Edit.ATLAS_AGE: msg("Took the age from the atlas"),
    Edit.MOVED_ROIS: msg("Moved an ROI"),
    Edit.EXCLUDED_ROIS: msg("Excluded an ROI, or took one back in"),
    Edit.PLACED_HAND: msg("Placed the hand without the AI"),
    Edit.CHANGED_STAGES: msg("Changed an automatic stage"),
}
_TIME_HEADINGS = (msg("Timed"), msg("Median time"), msg("90% within"))
_TIMING = msg(
    "The time runs from the image’s arrival to the first signature, or to the approval under review. "
    "Images that version 0.3.0 or an older one stored have no time of arrival."
)


def practice(images: Sequence[AuditedImage]) -> Iterator[Section]:
    """`images` holds each image once."""
    signings = _signings(images)
    if signings:
        yield _overruling(signings)
    if tried := _tried(images):
        yield from _refusals(tried)
    if images:
        yield _by_month(images)
    if signings:
        yield _by_reader(signings)


def _overruling(signings: Sequence[Signing]) -> Section:
    counts = {
        msg("Overruled in any of these ways"): sum(bool(each.edits) for each in signings),
        **{name: sum(edit in each.edits for each in signings) for edit, name in _EDIT_NAMES.items()},
        msg("Amended the signed report"): sum(each.is_amended for each in signings),
    }
    rows = tuple((name, count_text(len(signings)), share_text(count, len(signings))) for name, count in counts.items())
    note = msg(
        "Each signed report that stands counts once, and may be in several rows. "
        "Neither confirming an automatic stage nor amending counts as overruling."
    )
    table = Table((msg("What the reader did"), COUNT, msg("Reports")), rows)
    return Section(msg("How often readers overrule"), table, (note,))


def _refusals(tried: Sequence[AuditedImage]) -> Iterator[Section]:
    groups = [(ALL, tried), *((unit_name(unit), group) for unit, group in by_size(tried, lambda image: image.unit))]
    rows = tuple((name, count_text(len(group)), _refused(group)) for name, group in groups)
    note = msg(
        "A refusal counts also where a reader then placed the hand. "
        "Images that still wait, that were deleted or that could not be imported are not counted."
    )
    yield Section(msg("How often images are refused"), Table((msg("Group"), COUNT, msg("Refused")), rows), (note,))
    if reasons := [_in_general(image.refusal) for image in tried if image.refusal]:
        causes = tuple((reason, count_text(len(group))) for reason, group in by_size(reasons, lambda each: each))
        yield Section(msg("Why images are refused"), Table((msg("Reason"), COUNT), causes))


def _in_general(reason: Message) -> Message:
    """Drops what a reason quotes from its file, which could name the patient."""
    values = ((name, _in_general(value) if isinstance(value, Message) else "…") for name, value in reason.values)
    return Message(reason.template, tuple(values))


def _by_month(images: Sequence[AuditedImage]) -> Section:
    def row(name: Message, group: Sequence[AuditedImage]) -> Row:
        signings = _signings(group)
        overruled = share_text(sum(bool(each.edits) for each in signings), len(signings))
        counts = count_text(len(group)), _refused(_tried(group)), count_text(len(signings)), overruled
        return name, *counts, *_times(signings)

    months = [row(month_name(month), group) for month, group in by_month(images, lambda image: image.month)]
    headings = (msg("Month"), msg("Images"), msg("Refused"), msg("Reports"), msg("Overruled"), *_TIME_HEADINGS)
    return Section(
        msg("Workload and time to signing, by month"), Table(headings, (row(ALL, images), *months)), (_TIMING,)
    )


def _by_reader(signings: Sequence[Signing]) -> Section:
    written = grouped(signings, lambda each: _key(each.signer))
    reviewed = grouped((each for each in signings if each.reviewer), lambda each: _key(each.reviewer))
    names = {key: own[0].reviewer for key, own in reviewed.items()} | {k: own[0].signer for k, own in written.items()}
    rows = []
    for key in sorted(names):
        own = written.get(key, [])
        rows.append((verbatim(names[key]), count_text(len(own)), count_text(len(reviewed.get(key, ()))), *_times(own)))
    notes = [msg("A report counts for those who signed its first version. The times are of the reports written.")]
    if any(each.is_typed for each in signings):
        notes.append(msg("Names that were typed are not authenticated, and one person may appear in two spellings."))
    headings = (msg("Reader"), msg("Reports written"), msg("Reports reviewed"), *_TIME_HEADINGS)
    return Section(msg("Workload and time to signing, by reader"), Table(headings, tuple(rows)), tuple(notes))


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def _signings(images: Sequence[AuditedImage]) -> list[Signing]:
    return [image.signing for image in images if image.signing]


def _tried(images: Sequence[AuditedImage]) -> list[AuditedImage]:
    return [image for image in images if not image.is_waiting]


def _refused(tried: Sequence[AuditedImage]) -> Message:
    return share_text(sum(image.refusal is not None for image in tried), len(tried))


def _times(signings: Sequence[Signing]) -> Row:
    hours = [each.hours for each in signings if each.hours is not None]
    return count_text(len(hours)), _duration(median(hours)), _duration(ninetieth_percentile(hours))


def _duration(hours: float | None) -> Message:
    if hours is None:
        return NO_VALUE
    if hours < 1.5:
        return msg("{number} min", number=round(60 * hours))
    return msg("{number} h", number=f"{hours:.1f}") if hours < 48 else msg("{number} days", number=f"{hours / 24:.1f}")

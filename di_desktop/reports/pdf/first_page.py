"""The report's first page, which is the referrer's."""

from collections.abc import Iterable, Iterator

from reportlab.platypus import CondPageBreak, Flowable, HRFlowable, Spacer

from di_desktop.domain.messages import Message, msg
from di_desktop.reports.annotated import legend
from di_desktop.reports.lettering import drawable
from di_desktop.reports.pdf import typesetter as look
from di_desktop.reports.pdf.age_scale import scale_drawing
from di_desktop.reports.pdf.letterhead import letterhead
from di_desktop.reports.pdf.typesetter import GUTTER, Typesetter, box, image, side_by_side
from di_desktop.reports.report import Field, Report
from di_desktop.reports.text import next_check, report_text
from di_desktop.settings.preferences import Settings

TITLE = msg("Bone age report")
_INDICATION, _IMPRESSION = msg("Indication"), msg("Impression")
_LONGEST_LEADING_INDICATION = 200


def heading(report: Report, settings: Settings, setter: Typesetter) -> Iterator[Flowable]:
    is_valid = report.signature and not (report.signature.withdrawal or report.caution)
    stamp = setter.text(report.stamp, look.STAMP.clone("", textColor=look.ACCENT) if is_valid else look.STAMP)
    yield from letterhead(TITLE, stamp, settings, setter)
    half, middle = (setter.width - GUTTER) / 2, (len(report.identity) + 1) // 2
    left, right, label = report.identity[:middle], report.identity[middle:], _label_width(setter)
    yield side_by_side(setter.fields(left, half, label), setter.fields(right, half, label), half, setter.width)
    yield HRFlowable("100%", 0.4, color=look.RULE, spaceBefore=4, spaceAfter=4)
    if fields := (*filter(None, [report.examination]), *filter(_is_leading, report.free_text)):
        yield setter.fields(fields, setter.width, label)
        yield HRFlowable("100%", 0.4, color=look.RULE, spaceBefore=4, spaceAfter=4)
    yield Spacer(0, 6)


def result(report: Report, picture: bytes, height: float, has_scale: bool, setter: Typesetter) -> Iterator[Flowable]:
    right = [image(picture, 0.42 * setter.width, height)]
    width = setter.width - max(right[0].drawWidth, 0.25 * setter.width) - GUTTER
    summary = [
        *setter.text(msg("Bone age"), look.LABEL),
        *setter.text(report.headline, look.HEADLINE),
        *setter.text(report.basis),
    ]
    if report.conclusion:
        verdict = report.verdict
        is_plain = verdict is None or (verdict.category == "normal" and not verdict.is_borderline)
        summary += [Spacer(0, 5), *setter.text(report.conclusion, look.LEAD if is_plain else look.ALERT_LEAD)]
    left = [box(summary, width, look.ACCENT, look.ACCENT_TINT), Spacer(0, 6)]
    left.append(setter.fields(report.main_results, width, _label_width(setter)))
    if has_scale and report.scale:
        left += [Spacer(0, 6), scale_drawing(report.scale, setter, width, 7.5)]
    if report.comparison:
        left += [HRFlowable("100%", 0.4, color=look.RULE, spaceBefore=6, spaceAfter=4)]
        left.append(setter.fields(report.comparison, width, _label_width(setter)))
    right += [Spacer(0, 2), *setter.texts(legend(report), look.SMALL)]
    yield side_by_side(left, right, width, setter.width)
    if report.warnings:
        yield Spacer(0, 8)
        warnings = [*setter.text(msg("Warnings"), look.LABEL), *setter.texts(report.warnings, look.WARNING)]
        yield box(warnings, setter.width, look.ALERT, look.ALERT_TINT)


def free_text(report: Report, setter: Typesetter, impression_first: bool) -> Iterator[Flowable]:
    fields = [field for field in report.free_text if not _is_leading(field)]
    if impression_first:
        fields.sort(key=lambda field: field.label != _IMPRESSION)
    for label, text in fields:
        yield CondPageBreak(58)
        yield from setter.text(label, look.HEADING)
        yield from setter.text(text, look.IMPRESSION if label == _IMPRESSION else look.PROSE)


def signing(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    changes = [Field(msg("The reader's changes"), setter.joined(report.changes))] if report.changes else []
    if fields := (*next_check(report), *changes):
        yield from (Spacer(0, 8), setter.fields(fields, setter.width, _label_width(setter)))
    yield HRFlowable("100%", 0.6, color=look.GREY, spaceBefore=10, spaceAfter=5)
    yield from setter.texts(report.signing)
    yield from setter.texts(_notices(report, setter), look.SMALL)


def _notices(report: Report, setter: Typesetter) -> Iterable[Message]:
    if report.free_text_note:
        yield report.free_text_note
    if "[U+" in drawable(report_text(report, setter.language)):
        yield msg("[U+...] stands for a character that the font lacks, by its Unicode code point.")


def _is_leading(field: Field) -> bool:
    """A short indication stands above the result, which a long one would push off the page."""
    text = str(field.value)
    return field.label == _INDICATION and len(text) <= _LONGEST_LEADING_INDICATION and text.count("\n") < 2


def _label_width(setter: Typesetter) -> float:
    return 108 if setter.language == "en" else 78

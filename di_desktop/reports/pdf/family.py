"""The family's page, which is always one page."""

from collections.abc import Iterator
from dataclasses import replace

from reportlab.platypus import Flowable, HRFlowable, KeepInFrame, Spacer

from di_desktop.domain.messages import Message, msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.reports.annotated import annotated_radiograph
from di_desktop.reports.family import FamilyPage, family_page
from di_desktop.reports.pdf import typesetter as look
from di_desktop.reports.pdf.age_scale import scale_drawing
from di_desktop.reports.pdf.charts import chart_drawing
from di_desktop.reports.pdf.letterhead import letterhead
from di_desktop.reports.pdf.typesetter import GUTTER, Typesetter, box, grid, image, jpeg, side_by_side
from di_desktop.reports.report import Report
from di_desktop.reports.text import field_lines
from di_desktop.reports.wording import verbatim
from di_desktop.settings.preferences import Settings

TITLE = msg("Your child’s bone age")
_TEXT, _LABEL = look.style(11), look.style(10, look.GREY)
_HEADING = look.style(13, look.ACCENT, spaceBefore=12, spaceAfter=4, stroke=look.BOLD)
_FIGURE = look.style(17, look.ACCENT, stroke=look.BOLD)
_PICTURE = (112, 125)
_CHART_ZOOM = 1.25
"""The chart's letters are made for a colleague's small print."""


def story(
    report: Report, radiograph: Radiograph, settings: Settings, setter: Typesetter, room: float
) -> list[Flowable]:
    page = family_page(report)
    picture = image(jpeg(annotated_radiograph(replace(report, rois=()), radiograph)), *_PICTURE)
    who = "     ".join(map(setter.string, field_lines(page.identity)))
    parts = [
        *letterhead(TITLE, [], settings, setter),
        *setter.text(verbatim(who), _LABEL),
        Spacer(0, 12),
        *_ages(page, picture, setter),
        *setter.text(msg("What this means"), _HEADING),
        *setter.text(setter.joined(page.meaning), _TEXT),
        *_growth(page, setter),
    ]
    if page.next_check:
        parts += [Spacer(0, 12), _tile(msg("Next check"), page.next_check, setter.width, setter, look.LEAD)]
    parts += [
        HRFlowable("100%", 0.4, color=look.RULE, spaceBefore=14, spaceAfter=5),
        *setter.text(page.source, look.LABEL),
    ]
    return [KeepInFrame(setter.width, room, parts, mode="shrink")]


def _ages(page: FamilyPage, picture: Flowable, setter: Typesetter) -> Iterator[Flowable]:
    width = setter.width - picture.drawWidth - GUTTER
    half = (width - 10) / 2
    explanation = msg(
        "As a child grows, the bones of the hand change shape in a set order. An X-ray shows how far they have come. "
        "Bone age is the age at which most children reach that stage. It is an estimate, not an exact figure."
    )
    tiles = [_tile(label, age, half, setter, _FIGURE) for label, age in page.ages]
    left = [*setter.text(explanation, _TEXT), Spacer(0, 12), grid([tiles], [half + 10, half][-len(tiles) :])]
    yield side_by_side(left, picture, width, setter.width)
    if page.scale:
        yield from (Spacer(0, 8), scale_drawing(page.scale, setter, setter.width, 11))


def _growth(page: FamilyPage, setter: Typesetter) -> Iterator[Flowable]:
    if not page.heights:
        return
    width = 0.38 * setter.width if page.chart else setter.width
    words = [Spacer(0, 4), *setter.text(setter.joined(page.heights), _TEXT)]
    if page.chart:
        key = msg("Each dot is a measurement. Most children lie between the top line and the bottom line.")
        words += [Spacer(0, 6), *setter.text(key, _LABEL)]
    if page.adult_height:
        caveat = msg("This is an estimate from the growth of healthy children. Your child may end up outside it.")
        words += [
            Spacer(0, 10),
            _tile(msg("Likely height as an adult"), page.adult_height, width, setter, _FIGURE),
            Spacer(0, 5),
            *setter.text(caveat, _LABEL),
        ]
    yield from setter.text(msg("Your child’s growth"), _HEADING)
    if page.chart:
        chart = chart_drawing(page.chart, setter, (setter.width - width - GUTTER) / _CHART_ZOOM, 200 / _CHART_ZOOM)
        chart.renderScale = _CHART_ZOOM
        yield side_by_side(words, chart, width, setter.width)
    else:
        yield from words


def _tile(label: Message, value: Message, width: float, setter: Typesetter, style: object) -> Flowable:
    return box([*setter.text(label, _LABEL), *setter.text(value, style)], width, look.ACCENT, look.ACCENT_TINT)

"""The order of the report's parts: the referrer's page, and then the sections that the site prints."""

from collections.abc import Iterator

from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, PageBreak

from di_desktop.domain.radiograph import Radiograph
from di_desktop.reports.annotated import annotated_radiograph
from di_desktop.reports.pdf import first_page, sections
from di_desktop.reports.pdf.typesetter import Typesetter, jpeg
from di_desktop.reports.pictures import patch_picture
from di_desktop.reports.report import Report
from di_desktop.settings.preferences import Settings

SIZES = ((340, True), (300, True), (260, True), (240, False), (190, False))
"""The radiograph's height in points and whether the scale is drawn, from the roomiest page to the fullest."""
PATCH_SIDES = (38, 28, 22)
PATCH_PIXELS = 128


def story(
    report: Report, radiograph: Radiograph, settings: Settings, setter: Typesetter, room: float
) -> list[Flowable]:
    """`room` is the height of a page between its margins."""
    picture, heading = (
        jpeg(annotated_radiograph(report, radiograph)),
        list(first_page.heading(report, settings, setter)),
    )
    text, signing = list(first_page.free_text(report, setter, False)), list(first_page.signing(report, setter))
    detail = list(_detail(report, radiograph, settings, setter, room))
    for height, has_scale in SIZES:
        page = [*heading, *first_page.result(report, picture, height, has_scale, setter), *text, *signing]
        page = [part for part in page if not isinstance(part, CondPageBreak)]
        if _height(page, setter.width) <= room:
            return [*page, PageBreak(), *detail] if detail else page
    # The text runs over, so the impression goes first and stays on the referrer's page.
    result = first_page.result(report, picture, *SIZES[2], setter)
    return [*heading, *result, *first_page.free_text(report, setter, True), KeepTogether(signing), *detail]


def _detail(
    report: Report, radiograph: Radiograph, settings: Settings, setter: Typesetter, room: float
) -> Iterator[Flowable]:
    chosen = settings.documents.sections
    if "growth" in chosen and report.growth:
        yield from sections.growth(report.growth, report.growth_notes, setter)
    if "follow_up" in chosen and report.follow_up:
        yield from sections.follow_up(report.follow_up, setter)
    stages = [list(part) for part in sections.stages(report, setter)] if "stages" in chosen else []
    method = list(sections.method(report, setter)) if "method" in chosen else []
    blocks = [[part] for part in stages if part]
    if "joints" in chosen and report.placement:
        is_inverted = report.placement.is_inverted
        patches = [jpeg(patch_picture(radiograph, row.patch, PATCH_PIXELS, is_inverted)) for row in report.rois]
        blocks.insert(0, [list(sections.joints(report, patches, side, setter)) for side in PATCH_SIDES])
    *others, last = blocks or [[[]]]
    if len(others) == 1:  # The joints shrink, if that keeps the stages and the method on their page.
        others, last = [], [[*variant, *last[0]] for variant in others[0]]
    for variants in (*others, [[*variant, *method] for variant in last]):  # The small print gets no page of its own.
        if variants[0]:
            yield _FirstThatFits(variants, room)


class _FirstThatFits(Flowable):  # type: ignore[misc]
    """Becomes the first variant that fits on what is left of the page, or else moves on to the next page."""

    def __init__(self, variants: list[list[Flowable]], room: float) -> None:
        super().__init__()
        self._variants, self._room = variants, room

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        return width, height + 1  # It never fits, so the page asks it to split.

    def split(self, width: float, height: float) -> list[Flowable]:
        last_resort = self._variants[-1] if height >= self._room - 1 else []
        return next((parts for parts in self._variants if _height(parts, width) <= height), last_resort)


def _height(parts: list[Flowable], width: float) -> float:
    """With a point to spare, against rounding."""
    return 1 + float(sum(part.wrap(width, 1e9)[1] + part.getSpaceBefore() + part.getSpaceAfter() for part in parts))

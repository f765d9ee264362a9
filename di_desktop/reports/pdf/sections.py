"""The parts of the PDF, from top to bottom."""

from collections.abc import Iterator
from io import BytesIO
from itertools import zip_longest
from math import ceil

import PIL.Image
import PIL.ImageOps
from reportlab.lib.colors import HexColor
from reportlab.platypus import CondPageBreak, Flowable, HRFlowable, Image, KeepTogether, Spacer

from di_desktop.domain.anatomy import GROUPS
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.annotated import LEGEND
from di_desktop.reports.lettering import drawable
from di_desktop.reports.pdf import typesetter as look
from di_desktop.reports.pdf.charts import chart_drawing
from di_desktop.reports.pdf.typesetter import GUTTER, Typesetter, box, grid, image, ruled, side_by_side
from di_desktop.reports.pictures import GROUP_COLOURS
from di_desktop.reports.remarks import NOT_A_DEVICE
from di_desktop.reports.report import FollowUpSection, GrowthSection, Report, Table
from di_desktop.reports.tables import leading_table, roi_table, worksheet_tables
from di_desktop.reports.text import report_text
from di_desktop.reports.wording import GROUP_NAMES, figure, listed, verbatim
from di_desktop.settings.preferences import Settings

LABEL_WIDTH = 96
JOINT_ROWS = 9
"""In each half of the table."""
STAGE_COLUMNS = 3


def letterhead(report: Report, settings: Settings, setter: Typesetter) -> Iterator[Flowable]:
    title = [*setter.text(msg("Bone age report"), look.TITLE), *setter.text(verbatim(settings.department), look.LABEL)]
    is_valid = report.signature and not (report.signature.withdrawal or report.caution)
    stamp = setter.text(report.stamp, look.STAMP.clone("", textColor=look.ACCENT) if is_valid else look.STAMP)
    logo = _logo(settings.logo) if settings.logo else None
    logo_width = logo.drawWidth + 10 if logo else 0
    widths = [logo_width, setter.width - logo_width - 80, 80]
    yield grid([[logo or "", title, stamp]], widths, ("VALIGN", (0, 0), (-1, -1), "MIDDLE"))
    yield HRFlowable("100%", 1.2, color=look.ACCENT, spaceBefore=5, spaceAfter=5)
    half, middle = (setter.width - GUTTER) / 2, (len(report.identity) + 1) // 2
    left, right = report.identity[:middle], report.identity[middle:]
    yield side_by_side(setter.fields(left, half, 78), setter.fields(right, half, 92), half, setter.width)
    yield HRFlowable("100%", 0.4, color=look.RULE, spaceBefore=4, spaceAfter=8)


def _logo(path: str) -> Image:
    file = BytesIO()
    try:
        with PIL.Image.open(path) as source:
            logo = PIL.ImageOps.exif_transpose(source).convert("RGBA")
    except (OSError, ValueError, PIL.Image.DecompressionBombError) as error:
        raise ProductError(
            msg("The logo {path} cannot be read. Choose a PNG or JPEG file in the settings, or none.", path=path)
        ) from error
    logo.thumbnail((500, 200))
    logo.save(file, "PNG")
    return image(file.getvalue(), 110, 36)


def result(report: Report, picture: bytes, picture_height: float, setter: Typesetter) -> Iterator[Flowable]:
    right = [image(picture, 0.46 * setter.width, picture_height)]
    left_width = setter.width - max(right[0].drawWidth, 0.3 * setter.width) - GUTTER
    summary = [
        *setter.text(msg("Bone age"), look.LABEL),
        *setter.text(report.headline, look.HEADLINE),
        *setter.text(report.basis),
    ]
    if report.conclusion:
        verdict = report.verdict
        is_plain = verdict is None or (verdict.category == "normal" and not verdict.is_borderline)
        summary += [Spacer(0, 5), *setter.text(report.conclusion, look.LEAD if is_plain else look.ALERT_LEAD)]
    left = [box(summary, left_width, look.ACCENT, look.ACCENT_TINT), Spacer(0, 6)]
    left.append(setter.fields(report.results, left_width, 84))
    if any(row.marks for row in report.rois):
        right += [Spacer(0, 2), *setter.text(LEGEND, look.SMALL)]
    yield side_by_side(left, right, left_width, setter.width)
    if report.warnings:
        yield Spacer(0, 8)
        warnings = [*setter.text(msg("Warnings"), look.LABEL), *setter.texts(report.warnings, look.WARNING)]
        yield box(warnings, setter.width, look.ALERT, look.ALERT_TINT)
    if report.changes:
        yield Spacer(0, 6)
        label = setter.text(msg("The reader's changes"), look.RUN_IN)
        yield grid([[label, setter.texts(report.changes)]], [LABEL_WIDTH, setter.width - LABEL_WIDTH])


def brief_text(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    """The free text beside its headings, which takes less room than under them."""
    if report.free_text:
        yield Spacer(0, 6)
        yield setter.fields(report.free_text, setter.width, LABEL_WIDTH, look.RUN_IN)


def free_text(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    for label, text in report.free_text:
        yield from _heading(label, setter)
        yield from setter.text(text)


def growth(section: GrowthSection, setter: Typesetter) -> Iterator[Flowable]:
    if section.fields:
        left_width = 0.58 * setter.width - GUTTER
        left = [*setter.text(msg("Growth"), look.HEADING), setter.fields(section.fields, left_width, 108)]
        chart = chart_drawing(section.chart, setter, 0.42 * setter.width, 160) if section.chart else ""
        yield from (Spacer(0, 10), side_by_side(left, chart, left_width, setter.width))


def signing(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    yield HRFlowable("100%", 0.4, color=look.RULE, spaceBefore=6, spaceAfter=4)
    yield from setter.texts(report.signing)


def joints(report: Report, patches: list[bytes], side: float, setter: Typesetter) -> Iterator[Flowable]:
    if report.placement is None:
        return
    headings, *cells = setter.cells(roi_table(report), figures_from=2)
    half = (setter.width - GUTTER) / 2
    widths = [side + 8, 18, half - side - 136, 38, 30, 42]
    rows = [[image(patch, side, side), *texts] for patch, texts in zip(patches, cells, strict=True)]
    if report.bone_age_months is not None:
        totals = (
            msg("Whole hand"),
            figure(report.bone_age_months),
            figure(1, ".3f"),
            figure(report.chn.total, "d"),
        )
        rows.append(["", "", *setter.cells(Table(totals, (totals,)), figures_from=1)[1]])
    halves = []
    for part in (slice(0, JOINT_ROWS), slice(JOINT_ROWS, None)):
        stripes = (
            ("LINEBEFORE", (0, line), (0, line), 3, HexColor(GROUP_COLOURS[row.roi.group]), 0)
            for line, row in enumerate(report.rois[part], 1)
        )
        halves.append(ruled([["", *headings], *rows[part]], widths, ("LEFTPADDING", (0, 0), (0, -1), 3), *stripes))
    groups = listed(msg("{label}: {value}", label=group, value=GROUP_NAMES[group]) for group in GROUPS)
    caption = msg("{groups}. Scores are Greulich-Pyle ages.", groups=groups)
    yield from setter.text(msg("Joint by joint"), look.HEADING.clone("", spaceBefore=6, spaceAfter=0))
    yield from (side_by_side(halves[0], halves[1], half, setter.width), Spacer(0, 2))
    yield from setter.text(caption, look.SMALL)


def leading_stages(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    """Sets the stages behind the final age in columns, so that they fit on the first page."""
    if report.leading_sheet is None:
        return
    title, table = leading_table(report.leading_sheet)
    rows, width = ceil(len(table.rows) / STAGE_COLUMNS), (setter.width - (STAGE_COLUMNS - 1) * GUTTER) / STAGE_COLUMNS
    parts = (Table(table.headings, table.rows[start : start + rows]) for start in range(0, len(table.rows), rows))
    columns = [ruled(setter.cells(part, figures_from=1), [width - 66, 32, 34], *look.TIGHT) for part in parts]
    yield from setter.text(title, look.HEADING.clone("", spaceBefore=6, spaceAfter=0))
    yield grid([columns], [*[width + GUTTER] * (len(columns) - 1), width])


def worksheets(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    half = (setter.width - GUTTER) / 2
    sheets = [
        [
            *setter.text(title, look.HEADING),
            ruled(setter.cells(table, figures_from=1), [half - 110, 70, 40], *look.TIGHT),
        ]
        for title, table in worksheet_tables(report)
    ]
    for left, right in zip_longest(sheets[::2], sheets[1::2], fillvalue=""):
        yield from (Spacer(0, 10), side_by_side(left, right, half, setter.width))


def follow_up(section: FollowUpSection, setter: Typesetter) -> Iterator[Flowable]:
    yield from _heading(msg("Follow-up"), setter, room=90)
    shares = (0.11, 0.12, 0.20, 0.27, 0.30)
    widths, apart = [share * setter.width for share in shares], ("RIGHTPADDING", (3, 0), (3, -1), 10)
    yield ruled(setter.cells(section.studies, figures_from=len(shares)), widths, apart)
    yield Spacer(0, 2)
    yield from setter.texts(section.notes, look.SMALL)
    half = (setter.width - GUTTER) / 2
    parts: list[Flowable | list[Flowable]] = []
    if section.chart:
        parts.append(chart_drawing(section.chart, setter, half, 230 if section.joints else 170))
    if section.joints:
        columns = len(section.joints.headings) - 1
        table = ruled(
            setter.cells(section.joints, figures_from=1), [24, *[(half - 24) / columns] * columns], *look.TIGHT
        )
        parts.append([*setter.text(msg("The networks' scores in months, Greulich-Pyle"), look.SMALL), table])
    if parts:
        yield KeepTogether([Spacer(0, 8), side_by_side(parts[0], parts[1] if parts[1:] else "", half, setter.width)])


def notes(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    but_the_footers = [note for note in report.notes if note != NOT_A_DEVICE]
    if "[U+" in drawable(report_text(report, setter.language)):
        but_the_footers.append(msg("[U+...] stands for a character that the font lacks, by its Unicode code point."))
    yield Spacer(0, 4)
    yield from setter.text(verbatim(" ".join(map(setter.string, but_the_footers))), look.SMALL)


def _heading(title: Message, setter: Typesetter, room: float = 50) -> Iterator[Flowable]:
    yield CondPageBreak(room)
    yield from setter.text(title, look.HEADING)

"""The sections that follow the referrer's page."""

from collections.abc import Iterator
from itertools import zip_longest
from math import ceil

from reportlab.lib.colors import HexColor
from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, Spacer

from di_desktop.domain.anatomy import GROUPS
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.pdf import typesetter as look
from di_desktop.reports.pdf.charts import chart_drawing
from di_desktop.reports.pdf.typesetter import GUTTER, Typesetter, grid, image, ruled, side_by_side
from di_desktop.reports.pictures import GROUP_COLOURS
from di_desktop.reports.report import FollowUpSection, GrowthSection, Report, Table
from di_desktop.reports.tables import joint_age, leading_table, roi_table, worksheet_tables
from di_desktop.reports.wording import GROUP_NAMES, figure

JOINT_ROWS = 9
"""In each half of the table."""
STAGE_COLUMNS = 3
_ADULT_HEIGHT = msg("Predicted adult height")


def growth(section: GrowthSection, notes: tuple[Message, ...], setter: Typesetter) -> Iterator[Flowable]:
    if not section.fields:
        return
    has_course = sum(visit.bone_months is not None for visit in section.figures.visits) > 1
    share, height = (0.44, 300) if has_course else (0.54, 200)  # Several visits' arrows need more room.
    label_width, width = 104 if setter.language == "en" else 78, share * setter.width
    parts = setter.text(msg("Growth"), look.HEADING)
    beside = [field for field in section.fields if section.chart and field.label != _ADULT_HEIGHT]
    if section.chart and beside:
        chart = chart_drawing(section.chart, setter, setter.width - width - GUTTER, height)
        parts.append(side_by_side(setter.fields(beside, width, label_width), chart, width, setter.width))
    if below := [field for field in section.fields if field not in beside]:
        parts.append(setter.fields(below, setter.width, label_width))
    yield KeepTogether(parts)
    if section.visits:
        yield from (Spacer(0, 4), _wide_table(section.visits, (0.11, 0.12, 0.19, 0.13, 0.12, 0.33), setter))
    yield from (Spacer(0, 3), *setter.text(setter.joined(notes), look.SMALL))


def _wide_table(table: Table, shares: tuple[float, ...], setter: Typesetter) -> Flowable:
    widths, apart = [share * setter.width for share in shares], ("RIGHTPADDING", (0, 0), (-2, -1), 5)
    return ruled(setter.cells(table, figures_from=len(shares)), widths, apart)


def joints(report: Report, patches: list[bytes], side: float, setter: Typesetter) -> Iterator[Flowable]:
    headings, *cells = setter.cells(roi_table(report), figures_from=2)
    half = (setter.width - GUTTER) / 2
    widths = [side + 8, 18, half - side - 141, 55, 30, 30]
    rows = [[image(patch, side, side), *texts] for patch, texts in zip(patches, cells, strict=True)]
    if report.bone_age_months is not None:
        totals = (
            msg("Whole hand"),
            joint_age(report.bone_age_months),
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
    groups = (msg("Group {group}: {joints}.", group=group, joints=GROUP_NAMES[group]) for group in GROUPS)
    meaning = msg("Each joint has its own Greulich-Pyle age, and its weight is its share of the AI bone age.")
    caption = setter.joined((*groups, meaning))
    yield from setter.text(msg("Joint by joint"), look.HEADING)
    yield from (side_by_side(halves[0], halves[1], half, setter.width), Spacer(0, 2))
    yield from setter.text(caption, look.SMALL)


def stages(report: Report, setter: Typesetter) -> Iterator[Iterator[Flowable]]:
    """Yields the parts that each stay on one page: the stages behind the final age, and the other worksheets."""
    yield _leading_stages(report, setter)
    yield _worksheets(report, setter)


def _leading_stages(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    if report.leading_sheet is None:
        return
    title, table = leading_table(report.leading_sheet)
    rows, width = ceil(len(table.rows) / STAGE_COLUMNS), (setter.width - (STAGE_COLUMNS - 1) * GUTTER) / STAGE_COLUMNS
    parts = (Table(table.headings, table.rows[start : start + rows]) for start in range(0, len(table.rows), rows))
    columns = [ruled(setter.cells(part, figures_from=1), [width - 66, 32, 34], *look.TIGHT) for part in parts]
    yield from setter.text(title, look.HEADING)
    yield grid([columns], [*[width + GUTTER] * (len(columns) - 1), width])


def _worksheets(report: Report, setter: Typesetter) -> Iterator[Flowable]:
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
    yield CondPageBreak(110)
    yield from setter.text(msg("Follow-up"), look.HEADING)
    yield _wide_table(section.studies, (0.11, 0.14, 0.29, 0.19, 0.27), setter)
    yield Spacer(0, 2)
    yield from setter.text(setter.joined(section.notes), look.SMALL)
    half = (setter.width - GUTTER) / 2
    parts: list[Flowable | list[Flowable]] = []
    if section.chart:
        parts.append(chart_drawing(section.chart, setter, half, 215 if section.joints else 170))
    if section.joints:
        columns = len(section.joints.headings) - 1
        table = ruled(
            setter.cells(section.joints, figures_from=1), [24, *[(half - 24) / columns] * columns], *look.TIGHT
        )
        parts.append([*setter.text(msg("The AI's scores in months, Greulich-Pyle"), look.SMALL), table])
    if parts:
        yield KeepTogether([Spacer(0, 8), side_by_side(parts[0], parts[1] if parts[1:] else "", half, setter.width)])


def method(report: Report, setter: Typesetter) -> Iterator[Flowable]:
    yield from setter.text(msg("Method"), look.HEADING)
    if report.further_results:
        yield from (setter.fields(report.further_results, setter.width, 120), Spacer(0, 3))
    yield from setter.text(setter.joined(report.method), look.SMALL)

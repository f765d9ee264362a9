"""A report's ROIs and worksheets as tables of text."""

from di_desktop.clinical.standards.worksheet import BoneRow, Worksheet
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.report import Report, RoiRow, Table
from di_desktop.reports.wording import NO_VALUE, STANDARD_NAMES, bone_name, figure, listed, verbatim


def roi_table(report: Report) -> Table:
    return Table(
        (msg("ROI"), msg("Joint"), msg("Score (months)"), msg("Weight"), msg("CHN score")),
        tuple(
            (verbatim(row.roi.label), _joint(row), figure(row.months), figure(row.weight, ".3f"), figure(row.chn_score))
            for row in report.rois
        ),
    )


def worksheet_tables(report: Report) -> list[tuple[Message, Table]]:
    """The title and table of each worksheet that the reader worked on."""
    return [
        (msg("{standard} worksheet", standard=STANDARD_NAMES[sheet.standard]), _worksheet_table(sheet))
        for sheet in report.worksheets.values()
        if sheet.confirmed_count
    ]


def _joint(row: RoiRow) -> Message:
    return msg("{label} ({name})", label=row.name, name=listed(row.marks)) if row.marks else row.name


def _worksheet_table(sheet: Worksheet) -> Table:
    rows = tuple((bone_name(row.bone), _stage(row), figure(row.score, "g")) for row in sheet.rows)
    return Table(
        (msg("Bone"), msg("Stage"), msg("Score")), (*rows, (msg("Total"), verbatim(""), figure(sheet.total, "d")))
    )


def _stage(row: BoneRow) -> Message:
    if row.is_excluded:
        return msg("excluded")
    if row.stage is None:
        return NO_VALUE
    label = row.stage_labels[row.stage]
    return msg("{stage} (estimate)", stage=label) if row.confirmed_stage is None else verbatim(label)

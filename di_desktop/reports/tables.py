"""A report's ROIs and worksheets as tables of text."""

from collections.abc import Callable

from di_desktop.clinical.standards.worksheet import BoneRow, Worksheet
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.report import Report, RoiRow, Table
from di_desktop.reports.stages import who_staged
from di_desktop.reports.wording import NO_VALUE, STANDARD_NAMES, age_text, bone_name, figure, listed, verbatim


def roi_table(report: Report) -> Table:
    return Table(
        (msg("ROI"), msg("Joint"), msg("Joint age (months)"), msg("Weight"), msg("CHN score")),
        tuple(
            (
                verbatim(row.roi.label),
                _joint(row),
                joint_age(row.months),
                figure(row.weight, ".3f"),
                figure(row.chn_score),
            )
            for row in report.rois
        ),
    )


def joint_age(months: float | None) -> Message:
    """Gives the months on a second line, so that the weighted sum can be checked."""
    if months is None:
        return NO_VALUE
    return Message("{age}\n({months})", (("age", age_text(months)), ("months", figure(months))))


def worksheet_tables(report: Report) -> list[tuple[Message, Table]]:
    """Returns the title and table of each worksheet that the reader worked on, but for the leading one."""
    return [(_title(sheet), _worksheet_table(sheet, _stage)) for sheet in report.other_sheets]


def leading_table(sheet: Worksheet) -> tuple[Message, Table]:
    """Returns the title and table of the leading worksheet. Among the reader's stages, automatic ones are starred."""
    title = msg("{label}: {value}", label=_title(sheet), value=who_staged(sheet))
    is_mixed = 0 < sheet.confirmed_count < len(sheet.rows)

    def stage(row: BoneRow) -> Message:
        assert row.stage is not None
        return verbatim(row.stage_labels[row.stage] + ("*" if is_mixed and row.confirmed_stage is None else ""))

    return msg("{title} (* automatic)", title=title) if is_mixed else title, _worksheet_table(sheet, stage)


def _title(sheet: Worksheet) -> Message:
    return msg("{standard} worksheet", standard=STANDARD_NAMES[sheet.standard])


def _joint(row: RoiRow) -> Message:
    return msg("{label} ({name})", label=row.name, name=listed(row.marks)) if row.marks else row.name


def _worksheet_table(sheet: Worksheet, stage: Callable[[BoneRow], Message]) -> Table:
    rows = tuple((bone_name(row.bone), stage(row), figure(row.score, "g")) for row in sheet.rows)
    return Table(
        (msg("Bone"), msg("Stage"), msg("Score")), (*rows, (msg("Total"), verbatim(""), figure(sheet.total, "d")))
    )


def _stage(row: BoneRow) -> Message:
    if row.is_excluded:
        return msg("excluded")
    if row.stage is None:
        return NO_VALUE
    label = row.stage_labels[row.stage]
    if row.confirmed_stage is not None:
        return verbatim(label)
    return msg("{stage} (automatic)", stage=label) if row.odds else msg("{stage} (estimate)", stage=label)

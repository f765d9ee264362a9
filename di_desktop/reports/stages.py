"""What a report says of the staging standards: why one has no age, and who set which stage."""

from collections.abc import Iterable, Iterator

from di_desktop.clinical.standards.proposals import YOUNGEST_STAGED_MONTHS
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import BoneRow, Worksheet
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.report import Field
from di_desktop.reports.wording import STANDARD_NAMES, age_text, bone_name, figure, listed, roi_names


def why_no_age(sheet: Worksheet) -> Message:
    """Says why a worksheet has no age that a report could end on."""
    if sheet.is_spoiled:
        return msg("None: the image's fault has thrown the joints' scores too far apart")
    if sheet.strays and not STAGING[sheet.standard].has_fits:
        return msg(
            "None until the reader stages the bones at {rois}, which scored far from the other joints",
            rois=roi_names(sheet.strays),
        )
    if sheet.strays:
        return msg(
            "None: {rois} scored far from the other joints, which would move it by over a year",
            rois=roi_names(sheet.strays),
        )
    if any(row.is_excluded for row in sheet.rows):
        return msg("None while one of its bones is excluded")
    if sheet.total is not None and sheet.age_months is None:
        return msg("None: the total, {total}, is below the standard's table", total=sheet.total)
    awaits_fits = STAGING[sheet.standard].has_fits and sheet.total is None
    is_empty = not (sheet.confirmed_count or awaits_fits)
    if is_empty and sheet.is_too_young:
        return msg(
            "None: no stages are proposed under a bone age of {age}, because too few such hands were graded",
            age=age_text(YOUNGEST_STAGED_MONTHS),
        )
    if is_empty and sheet.lacks_model:
        return msg("None: the model that scored this hand proposes no stages")
    return msg(
        "None until every bone has a score ({done} of {all} staged)", done=sheet.confirmed_count, all=len(sheet.rows)
    )


def fallback_warning(sheet: Worksheet) -> Message:
    """Says why the Greulich-Pyle age leads, and not this worksheet's."""
    return msg(
        "{standard} age: {cause}. The Greulich-Pyle age is reported instead.",
        standard=STANDARD_NAMES[sheet.standard],
        cause=why_no_age(sheet),
    )


def who_staged(sheet: Worksheet) -> Message:
    if not sheet.confirmed_count:
        return msg("every stage is automatic")
    if sheet.confirmed_count == len(sheet.rows):
        return msg("the reader set every stage")
    return msg("the reader set {done} of {all} stages", done=sheet.confirmed_count, all=len(sheet.rows))


def stage_fields(sheets: Iterable[Worksheet]) -> Iterator[Field]:
    """Lists each worksheet's stages, the reader's apart from the automatic ones, and its total."""
    for sheet in sheets:
        name = STANDARD_NAMES[sheet.standard]
        if own := _stages(row for row in sheet.rows if row.confirmed_stage is not None):
            yield Field(msg("{standard} stages set by the reader", standard=name), listed(own))
        if automatic := _stages(row for row in sheet.rows if row.confirmed_stage is None):
            yield Field(msg("Automatic {standard} stages", standard=name), listed(automatic))
        if sheet.total is not None:
            yield Field(msg("{standard} total", standard=name), figure(sheet.total, "d"))


def _stages(rows: Iterable[BoneRow]) -> list[Message]:
    return [
        msg("{bone} stage {stage}", bone=bone_name(row.bone), stage=row.stage_labels[row.stage])
        for row in rows
        if row.stage is not None and not row.is_excluded
    ]

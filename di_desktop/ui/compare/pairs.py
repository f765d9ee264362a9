"""Chooses the joints to show together. Each is upright, at one scale, and faces the way that the patient's does."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from di_desktop.clinical.standards.worksheet import BoneRow
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard
from di_desktop.imaging.atlas import Plate, shipped_atlas
from di_desktop.reports.joints import joint_changes, unsure_joints
from di_desktop.reports.report import RoiRow
from di_desktop.reports.wording import NO_VALUE, age_text, months_text
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.wording import dotted
from di_desktop.ui.compare.comparison import Comparison, likeliest_months
from di_desktop.ui.compare.tiles import Average, Cut, Tile
from di_desktop.ui.compare.wording import credit
from di_desktop.ui.state.editor import Editor
from di_desktop.workflow.studies.earlier_hand import EarlierHand


def joint_strip(comparison: Comparison, row: RoiRow) -> list[Tile]:
    """Returns the joint between the younger and the older reference, or beside the earlier hand's."""
    editor = comparison.editor
    own = _own(editor, row, _own_age(editor, row), tr("This child"))
    if comparison.hand:
        then, change = _earlier_tiles(editor, comparison.hand, [row])[0]
        return [replace(own, heading=tr("Now"), remark=change), replace(then, heading=tr("Earlier"))]
    younger, older = (
        _plate_tile(plate, row, plate is comparison.plate) if plate else Tile() for plate in _around(comparison, row)
    )
    return [younger, own, older]


def all_joints(comparison: Comparison) -> list[Tile]:
    """Returns the patient's 17 joints, each followed by its reference."""
    editor, tiles = comparison.editor, list[Tile]()
    rows = editor.report.rois if editor.report else ()
    if comparison.hand:
        others = _earlier_tiles(editor, comparison.hand, rows)
    else:
        others = [(_plate_tile(comparison.plate, row), "") for row in rows if comparison.plate]
    for row, (other, change) in zip(rows, others, strict=False):
        own = replace(_own(editor, row, _own_age(editor, row), row.roi.label), remark=change)
        tiles += [replace(tile, is_framed=row.roi.name == editor.selection) for tile in (own, other)]
    return tiles


def stage_tiles(editor: Editor, standard: Standard, bone: BoneRow, stage: int | None) -> list[Tile]:
    """Returns the patient's bone, the stage's picture, and those of the stages before and after it."""
    if not (editor.report and editor.report.rois):
        return []
    row = editor.report.rois[INDEX[bone.roi.name]]

    def tile(number: int) -> Tile:
        if not 0 <= number < len(bone.stage_labels):
            return Tile()
        picture = None
        with suppress(ProductError):
            picture = shipped_atlas().stage(standard, bone.bone, number)
        is_confirmed = number == bone.confirmed_stage
        odds = percent(bone.odds[number]) if bone.odds and not bone.is_excluded else ""
        caption = dotted(bone.stage_labels[number] + " ✓" * is_confirmed, odds)
        average = Average(picture, row.patch.is_mirrored) if picture else None
        return Tile(average, caption, theme.GOOD if is_confirmed else theme.TEXT, is_framed=number == stage)

    return [_own(editor, row, tr("This child")), *(tile((stage or 0) + step) for step in (0, -1, 1))]


def credit_of(tiles: Iterable[Tile]) -> Message | None:
    return credit(tile.content.picture for tile in tiles if isinstance(tile.content, Average))


def percent(odds: float) -> str:
    return f"{min(odds, 0.99):.0%}"  # An automatic stage is never certain.


def _around(comparison: Comparison, row: RoiRow) -> tuple[Plate | None, Plate | None]:
    """Returns the plates on either side of the joint's age, or the one on screen and its neighbour towards that age."""
    report, plates = comparison.editor.report, tuple[Plate, ...]()
    if report is None or report.sex is None:
        return None, None
    with suppress(ProductError):
        plates = shipped_atlas().plates(report.sex)
    months = likeliest_months(report) if row.months is None else round(row.months)
    older = sum(plate.months <= months for plate in plates)
    if comparison.plate in plates:
        older = plates.index(comparison.plate) + (comparison.plate.months <= months)
    return (None, *plates)[older], (*plates, None)[older]


def _own(editor: Editor, row: RoiRow, caption: str, heading: str = "") -> Tile:
    placement = editor.reading.placement if editor.reading else None
    frame = row.patch.adjusted(_extent(row.roi.name), mirror=row.patch.is_mirrored)
    cut = Cut(editor.radiograph, frame, placement.is_inverted) if editor.radiograph and placement else None
    colour = theme.WARNING if row.is_off_joint or row.is_disagreeing else theme.ACCENT
    return Tile(cut, caption, colour, heading=heading)


@cache
def _extent(name: str) -> float:
    """Returns how much of an ROI's patch the atlas shows, which is the same in all its pictures."""
    with suppress(ProductError):
        return shipped_atlas().plates(Sex.MALE)[0].joints[name].extent
    return 1.0


def _plate_tile(plate: Plate, row: RoiRow, is_framed: bool = False) -> Tile:
    return Tile(Average(plate.joints[row.roi.name], row.patch.is_mirrored), _age(plate.months), is_framed=is_framed)


def _earlier_tiles(editor: Editor, hand: EarlierHand, rows: Iterable[RoiRow]) -> list[tuple[Tile, str]]:
    """Returns the earlier hand's joint for each row, with its change since then."""
    assert editor.case is not None
    placement, changes = hand.reading.placement, joint_changes(hand.reading, editor.case.reported)
    patches, unsure = placement.patches if placement else (), unsure_joints(hand.reading)

    def pair(row: RoiRow) -> tuple[Tile, str]:
        cut, (before, change) = None, changes[row.roi.name]
        if placement:
            frame = patches[INDEX[row.roi.name]].adjusted(_extent(row.roi.name), mirror=row.patch.is_mirrored)
            cut = Cut(hand.radiograph, frame, placement.is_inverted)
        colour = theme.WARNING if row.roi.name in unsure else theme.TEXT
        return Tile(cut, _age(before), colour), "" if change is None else say(months_text(change))

    return list(map(pair, rows))


def _own_age(editor: Editor, row: RoiRow) -> str:
    is_lower_limit = row.months is not None and editor.report is not None and editor.report.is_lower_limit
    return "≥ " * is_lower_limit + _age(row.months)


def _age(months: float | None) -> str:
    return say(NO_VALUE if months is None else age_text(months))

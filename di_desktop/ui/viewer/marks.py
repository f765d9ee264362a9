"""Marks each ROI by four corners around its joint, so that nothing lies on a growth plate."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from di_desktop.domain.anatomy import ROIS, Roi
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Hand, Point, Points
from di_desktop.reports.pictures import GROUP_COLOURS
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import polygon
from di_desktop.ui.viewer.camera import Camera
from di_desktop.ui.viewer.lettering import letter

_HALF_SIDES = {"A": (0.28, 0.26), "B": (0.28, 0.26), "C": (0.24, 0.25), "carpus": (0.3, 0.14), "wrist": (0.37, 0.24)}
"""A mark's corners lie these shares of the patch's side from the centre, across the bone and along it."""
_PLATE = (1.1, 0.55)
"""This part of a mark holds the growth plate, which no label should cover."""
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_ARM = 0.2
"""A corner's arms take this share of the mark's side, up to `_LONGEST_ARM` on screen."""
_LONGEST_ARM = 12
_TOUCHING = 3
"""Two things that overlap by no more than this on screen only touch."""
_SHADOW = QColor(0, 0, 0, 150)


def paint_marks(
    painter: QPainter,
    camera: Camera,
    placement: Placement,
    selection: str | None,
    flagged: set[str],
    ages: Mapping[str, float],
    names_all: bool,
) -> None:
    """Labels each ROI with its age where `ages` has one, and else with its name.

    Without `names_all`, only the selected, edited and flagged ROIs are named.
    """
    centres, corners = camera.to_screen(placement.centres), mark_corners(camera, placement)
    moved, labels = placement.moved, []
    for roi in ROIS:
        signs = "*" * (roi.name in moved) + "×" * (roi.name in placement.excluded) + "!" * (roi.name in flagged)
        name = roi.label if names_all or signs or roi.name == selection else ""
        labels.append((_short_age(ages[roi.name]) if roi.name in ages else name) + signs)
    metrics = painter.fontMetrics()
    sizes = np.array([(1.1 * metrics.horizontalAdvance(label) + 4, metrics.ascent()) for label in labels])
    places = label_places(corners, sizes / 2, are_wide=bool(ages))
    for index, roi in enumerate(ROIS):
        colour = theme.MUTED if roi.name in placement.excluded else GROUP_COLOURS[roi.group]
        if roi.name in moved:
            painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DotLine))
            origin = camera.to_screen(placement.hand.centres[index])
            if (distance := np.linalg.norm(way := origin - centres[index])) > (gap := _gap(corners[index])):
                painter.drawLine(QPointF(*origin), QPointF(*(centres[index] + way * gap / distance)))
        paint_mark(painter, corners[index], colour, roi.name == selection)
        x, y = places[index].tolist()
        tint = "white" if roi.name == selection else theme.for_text(colour)
        letter(painter, labels[index], tint, QPointF(x, y - metrics.height() / 2 - 1), align=0.5, bold=True)


def mark_corners(camera: Camera, placement: Placement) -> Points:
    """Returns the four corners of each ROI's mark, on screen."""
    return camera.to_screen(np.array(placement.centres)[:, None] + _offsets(placement.hand))


def paint_mark(painter: QPainter, corners: Points, colour: str, is_selected: bool) -> None:
    share = min(_ARM, _LONGEST_ARM / (2 * _gap(corners)))
    ends = [corners + share * (corners[order] - corners) for order in ([1, 2, 3, 0], [3, 0, 1, 2])]
    arms = polygon(np.stack([corners, ends[0], corners, ends[1]], axis=1).reshape(-1, 2)).toList()
    width = 2.2 if is_selected else 1.4
    for pen in (QPen(_SHADOW, width + 1.6), QPen(QColor("white" if is_selected else colour), width)):
        painter.setPen(pen)
        painter.drawLines(arms)


def paint_sight(painter: QPainter, camera: Camera, point: Point) -> None:
    """Shows exactly where a dragged centre lies."""
    centre, ways = QPointF(*camera.to_screen(point)), (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1))
    for pen in (QPen(_SHADOW, 3), QPen(QColor("white"), 1)):
        painter.setPen(pen)
        painter.drawLines([QLineF(centre + way * 3, centre + way * 8) for way in ways])


def label_places(corners: Points, label_halves: Points, are_wide: bool) -> Points:
    """Returns each label's middle: the place at its mark that covers least of the growth plates and other labels.

    Wide labels go onto their own bone's shaft if they can, because beside it they would lie on the next finger.
    """
    centres, count = corners.mean(axis=1), len(corners)
    plates = np.abs(corners - centres[:, None]).mean(axis=1) * _PLATE
    middles, halves = np.concatenate([centres, centres]), np.concatenate([plates, 0 * label_halves])
    for index, (centre, points, own) in enumerate(zip(centres, corners, label_halves, strict=True)):
        ends = np.array([points[:2].mean(axis=0), points[2:].mean(axis=0)])
        ends = ends[::-1] if ROIS[index].name == "wrist" else ends  # The carpals lie above it.
        shafts = ends + (ends - centre) / np.linalg.norm(ends[0] - centre) * own[1] / 2
        points = points[np.argsort(points[:, 1] - 2 * points[:, 0])]  # The top right one is tried first.
        outward = np.sign(points - centre) * own
        beside = np.concatenate([points + outward * (1, 0), points + outward * (-0.5, 1.3)])
        places = np.concatenate([shafts, beside] if are_wide else [beside, shafts])[:, None]
        overlap = np.minimum(places + own, middles + halves) - np.maximum(places - own, middles - halves)
        best = (overlap - _TOUCHING).clip(0).prod(axis=2).sum(axis=1).argmin()
        middles[count + index], halves[count + index] = places[best, 0], own
    return middles[count:]


def _gap(corners: Points) -> float:
    """Returns half a mark's side."""
    return float(np.linalg.norm(corners[1] - corners[0]) / 2)


@lru_cache(maxsize=4)  # Working the patches out takes longer than drawing them.
def _offsets(hand: Hand) -> Points:
    return np.array([_CORNERS * _half_sides(roi) @ patch.axes for roi, patch in zip(ROIS, hand.patches, strict=True)])


def _half_sides(roi: Roi) -> tuple[float, float]:
    return _HALF_SIDES.get(roi.name) or _HALF_SIDES[roi.group]


def _short_age(months: float) -> str:
    years, rest = divmod(max(round(months), 0), 12)
    return tr("{years}y{months}m", years=years, months=rest)

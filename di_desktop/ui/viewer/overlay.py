"""Draws the ROIs, their patches and their graphs over the image."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from di_desktop.domain.anatomy import GROUP_EDGES, JOINT_EDGES, ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Frame, Points
from di_desktop.reports.pictures import GROUP_COLOURS
from di_desktop.ui.common import theme
from di_desktop.ui.common.widgets import polygon
from di_desktop.ui.viewer.camera import Camera
from di_desktop.ui.viewer.lettering import letter

RADIUS = 5.5
_SHADOW = QColor(0, 0, 0, 170)
_LABEL_ROOM = QRectF(RADIUS, -24, 30, 20)
"""A label needs this room beside its centre. Where another centre lies there, the label goes to the left."""


@dataclass(frozen=True)
class Layers:
    overlay: bool = True
    patches: bool = False
    """This shows all of them. The selected ROI's patch is always drawn."""
    joint_graph: bool = False
    group_graph: bool = False


def hand_outline(hand: Frame) -> Points:
    return hand.adjusted(scale=1.45).corners


def paint_graphs(painter: QPainter, camera: Camera, placement: Placement, layers: Layers) -> None:
    centres = polygon(camera.to_screen(placement.centres)).toList()
    for first, second in GROUP_EDGES if layers.group_graph else ():
        painter.setPen(QPen(QColor(GROUP_COLOURS[ROIS[first].group]), 1))
        painter.drawLine(centres[first], centres[second])
    painter.setPen(QPen(QColor(255, 255, 255, 170), 1.5))
    for first, second in JOINT_EDGES if layers.joint_graph else ():
        painter.drawLine(centres[first], centres[second])


def paint_patches(painter: QPainter, camera: Camera, placement: Placement, names: set[str | None]) -> None:
    if not any(names):
        return
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for roi, patch in zip(ROIS, placement.patches, strict=True):
        if roi.name in names:
            style = Qt.PenStyle.DotLine if roi.name in placement.excluded else Qt.PenStyle.SolidLine
            painter.setPen(QPen(QColor(GROUP_COLOURS[roi.group]), 1, style))
            painter.drawPolygon(polygon(camera.to_screen(patch.corners)))


def paint_centres(
    painter: QPainter, camera: Camera, placement: Placement, selection: str | None, flagged: set[str]
) -> None:
    """Draws the centres as rings, so that the growth plate beneath stays visible."""
    centres, origins = (polygon(camera.to_screen(each.centres)).toList() for each in (placement, placement.hand))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for roi, centre, origin in zip(ROIS, centres, origins, strict=True):
        is_excluded, is_moved = roi.name in placement.excluded, centre != origin
        colour = theme.MUTED if is_excluded else GROUP_COLOURS[roi.group]
        if is_moved:
            painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DashLine))
            painter.drawLine(origin, centre)
        for pen in (QPen(_SHADOW, 4), QPen(QColor(colour), 2)):
            painter.setPen(pen)
            if is_excluded:
                painter.drawLines([QLineF(-5, -5, 5, 5).translated(centre), QLineF(-5, 5, 5, -5).translated(centre)])
            else:
                painter.drawEllipse(centre, RADIUS, RADIUS)
        if roi.name == selection:
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.drawEllipse(centre, RADIUS + 4, RADIUS + 4)
        label = roi.label + "*" * is_moved + "!" * (roi.name in flagged)
        is_crowded = any(_LABEL_ROOM.contains(other - centre) for other in centres)
        corner = centre + QPointF((RADIUS + 1) * (-1 if is_crowded else 1), -RADIUS - 14)
        letter(painter, label, theme.for_text(colour), corner, align=is_crowded, bold=True)


def paint_other_hand(painter: QPainter, camera: Camera, hand: Frame, name: str) -> None:
    corners = camera.to_screen(hand.adjusted(scale=1.2).corners)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.MUTED), 1, Qt.PenStyle.DashLine))
    painter.drawPolygon(polygon(corners))
    letter(painter, name, theme.TEXT, QPointF(*camera.to_screen(hand.centre)), align=0.5, bold=True)


def paint_landmarks(painter: QPainter, camera: Camera, points: Points) -> None:
    painter.setPen(QPen(_SHADOW, 2))
    painter.setBrush(QColor(theme.ACCENT))
    for point in polygon(camera.to_screen(np.reshape(points, (-1, 2)))).toList():
        painter.drawEllipse(point, RADIUS, RADIUS)

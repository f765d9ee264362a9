"""Draws the ROIs' patches and graphs, other hands and the reader's landmarks over the image."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from di_desktop.domain.anatomy import GROUP_EDGES, JOINT_EDGES, ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Frame, Points
from di_desktop.reports.pictures import GROUP_COLOURS
from di_desktop.ui.common import theme
from di_desktop.ui.common.widgets import polygon
from di_desktop.ui.viewer.camera import Camera
from di_desktop.ui.viewer.lettering import letter

_RADIUS = 5.5


@dataclass(frozen=True)
class Layers:
    overlay: bool = True
    age_labels: bool = False
    patches: bool = False
    joint_graph: bool = False
    group_graph: bool = False


def hand_outline(placement: Placement) -> Points:
    """Returns points around the whole hand. The last joints' patches are enlarged to take in the fingertips."""
    pairs = zip(ROIS, placement.hand.patches, strict=True)
    return np.concatenate([patch.adjusted(scale=1.95 if roi.group == "A" else 1).corners for roi, patch in pairs])


def paint_graphs(painter: QPainter, camera: Camera, placement: Placement, layers: Layers) -> None:
    centres = polygon(camera.to_screen(placement.centres)).toList()
    for first, second in GROUP_EDGES if layers.group_graph else ():
        painter.setPen(QPen(QColor(GROUP_COLOURS[ROIS[first].group]), 1))
        painter.drawLine(centres[first], centres[second])
    painter.setPen(QPen(QColor(255, 255, 255, 170), 1.5))
    for first, second in JOINT_EDGES if layers.joint_graph else ():
        painter.drawLine(centres[first], centres[second])


def paint_patches(painter: QPainter, camera: Camera, placement: Placement) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for roi, patch in zip(ROIS, placement.patches, strict=True):
        style = Qt.PenStyle.DotLine if roi.name in placement.excluded else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(GROUP_COLOURS[roi.group]), 1, style))
        painter.drawPolygon(polygon(camera.to_screen(patch.corners)))


def paint_other_hand(painter: QPainter, camera: Camera, hand: Frame, name: str) -> None:
    corners = camera.to_screen(hand.adjusted(scale=1.2).corners)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.MUTED), 1, Qt.PenStyle.DashLine))
    painter.drawPolygon(polygon(corners))
    letter(painter, name, theme.TEXT, QPointF(*camera.to_screen(hand.centre)), align=0.5, bold=True)


def paint_landmarks(painter: QPainter, camera: Camera, points: Points) -> None:
    painter.setPen(QPen(QColor(0, 0, 0, 170), 2))
    painter.setBrush(QColor(theme.ACCENT))
    for point in polygon(camera.to_screen(np.reshape(points, (-1, 2)))).toList():
        painter.drawEllipse(point, _RADIUS, _RADIUS)

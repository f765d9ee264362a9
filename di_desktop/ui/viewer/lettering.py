"""Draws outlined text, which is legible on bone and background alike."""

from functools import lru_cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

_OUTLINE = 3.5


def letter(painter: QPainter, text: str, colour: str, corner: QPointF, align: float = 0.0, bold: bool = False) -> float:
    """Draws a line of text and returns its width. `corner` is its top left, or with `align` at 1 its top right."""
    font = QFont(painter.font())
    font.setBold(bold)
    image = _lettered(text, colour, font, painter.device().devicePixelRatioF())
    width = image.deviceIndependentSize().width()
    painter.drawImage((corner - QPointF(align * width, 0)).toPoint(), image)
    return width


@lru_cache(maxsize=128)  # Stroking glyphs anew for each frame would take longer than the radiograph does.
def _lettered(text: str, colour: str, font: QFont, scale: float) -> QImage:
    metrics = QFontMetricsF(font)
    width, height = metrics.horizontalAdvance(text) + 2 * _OUTLINE, metrics.height() + _OUTLINE
    image = QImage(round(width * scale), round(height * scale), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    baseline, path = QPointF(_OUTLINE, round(metrics.ascent() + 1)), QPainterPath()
    path.addText(baseline, font, text)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.strokePath(path, QPen(QColor(0, 0, 0, 230), _OUTLINE, j=Qt.PenJoinStyle.RoundJoin))
        painter.setPen(QColor(colour))
        painter.setFont(font)
        painter.drawText(baseline, text)
    return image

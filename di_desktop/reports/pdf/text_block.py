"""Plain text for a page. Unlike reportlab's paragraphs, it knows no markup and keeps Chinese words whole."""

from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable

from di_desktop.reports.line_breaks import broken

_FILL_AND_STROKE = 2


class TextBlock(Flowable):  # type: ignore[misc]
    """`paragraphs` are drawable. The font has no bold face, so a style's `stroke` thickens the letters."""

    def __init__(self, paragraphs: list[str], style: ParagraphStyle) -> None:
        super().__init__()
        self.style, self._paragraphs, self._lines = style, paragraphs, paragraphs
        self.width: float = -1

    def wrap(self, width: float, _height: float) -> tuple[float, float]:
        if width != self.width:
            self._lines = [line for each in self._paragraphs for line in broken(each, self.style.fontSize, width)]
            self.width, self.height = width, len(self._lines) * self.style.leading
        return self.width, self.height

    def split(self, width: float, height: float) -> list[Flowable]:
        self.wrap(width, height)
        if (count := int(height / self.style.leading)) >= len(self._lines):
            return [self]
        if (count := min(count, len(self._lines) - 2)) < 2:  # No line stands alone on a page.
            return []
        return [TextBlock(lines, self.style) for lines in (self._lines[:count], self._lines[count:])]

    def draw(self) -> None:
        style, canvas = self.style, self.canv
        share, stroke = {TA_RIGHT: 1.0, TA_CENTER: 0.5}.get(style.alignment, 0.0), getattr(style, "stroke", 0)
        canvas.setFont(style.fontName, style.fontSize)
        canvas.setFillColor(style.textColor)
        if stroke:
            canvas.setStrokeColor(style.textColor)
            canvas.setLineWidth(stroke * style.fontSize)
        for number, line in enumerate(self._lines):
            x = share and share * (self.width - stringWidth(line, style.fontName, style.fontSize))
            y = self.height - style.fontSize - number * style.leading
            canvas.drawString(x, y, line, mode=_FILL_AND_STROKE if stroke else None)

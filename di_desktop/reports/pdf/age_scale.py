"""The bone age beside the chronological age, on a scale of years."""

from math import ceil, floor

from reportlab.graphics.shapes import Circle, Drawing, Line, Polygon, Rect, String
from reportlab.lib.colors import HexColor, white
from reportlab.pdfbase.pdfmetrics import stringWidth

from di_desktop.domain.messages import Message, msg
from di_desktop.reports.lettering import FONT
from di_desktop.reports.pdf.typesetter import ACCENT, GREY, INK, RULE, Typesetter
from di_desktop.reports.report import AgeScale

USUAL = HexColor("#BFE0CF")
_FEWEST_YEARS = 2


def scale_drawing(scale: AgeScale, setter: Typesetter, width: float, size: float) -> Drawing:
    """`size` is that of its letters, and sets its height."""
    ends = (scale.bone_months, scale.calendar_months, *(scale.usual_months or ()))
    first = max(floor(min(ends) / 12 - 0.5), 0)
    last = max(ceil(max(ends) / 12 + 0.5), first + _FEWEST_YEARS)
    drawing, axis, bar = Drawing(width, 9 * size, initialFontName=FONT), 5.7 * size, 0.9 * size

    def x_of(months: float) -> float:
        return size + (months / 12 - first) / (last - first) * (width - 2 * size)

    def label(x: float, y: float, text: str, colour: object, letters: float = size) -> None:
        half = stringWidth(text, FONT, letters) / 2
        x = min(max(x, half), width - half)
        drawing.add(String(x, y, text, fontName=FONT, fontSize=letters, fillColor=colour, textAnchor="middle"))

    def band(low: float, high: float, colour: object) -> None:
        drawing.add(Rect(x_of(low), axis - bar / 2, x_of(high) - x_of(low), bar, fillColor=colour, strokeColor=None))

    band(12 * first, 12 * last, RULE)
    if scale.usual_months:
        band(*scale.usual_months, USUAL)
    step = ceil((last - first) / 16)
    for year in range(first, last + 1, step):
        x = x_of(12 * year)
        drawing.add(Line(x, axis - bar / 2, x, axis + bar / 2, strokeColor=white, strokeWidth=0.8))
        label(x, axis - 1.5 * size, str(year), GREY, 0.85 * size)

    x, tip = x_of(scale.bone_months), axis + bar / 2
    corners = [x, tip, x - 0.55 * size, tip + size, x + 0.55 * size, tip + size]
    drawing.add(Polygon(corners, fillColor=ACCENT, strokeColor=None))
    drawing.add(Circle(x, axis, 0.3 * size, fillColor=ACCENT, strokeColor=None))
    label(x, tip + 1.5 * size, setter.string(scale.bone_label), ACCENT)
    x, tip = x_of(scale.calendar_months), axis - 1.8 * size
    corners = [x, tip, x - 0.55 * size, tip - size, x + 0.55 * size, tip - size]
    drawing.add(Polygon(corners, fillColor=INK, strokeColor=None))
    drawing.add(Line(x, axis - bar / 2, x, axis + bar / 2, strokeColor=INK, strokeWidth=0.18 * size))
    label(x, tip - 2.1 * size, setter.string(scale.calendar_label), INK)

    def key(x: float, text: Message, anchor: str) -> None:
        words = setter.string(text)
        drawing.add(String(x, 2, words, fontName=FONT, fontSize=0.85 * size, fillColor=GREY, textAnchor=anchor))

    key(width - size, msg("Age (years)"), "end")
    if scale.usual_months:
        drawing.add(Rect(size, 1.5, 1.6 * size, 0.75 * size, fillColor=USUAL, strokeColor=None))
        key(3.1 * size, msg("Usual bone age at this age"), "start")
    return drawing

"""The PDF's look: paragraphs, tables and pictures in one language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import PIL.Image
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, Image
from reportlab.platypus import Table as Grid

from di_desktop.domain.messages import Message
from di_desktop.reports.lettering import FONT, drawable
from di_desktop.reports.pdf.text_block import TextBlock
from di_desktop.reports.pictures import Picture
from di_desktop.reports.report import Field, Table
from di_desktop.reports.wording import verbatim
from di_desktop.settings.translation import Language, translate

INK, GREY, RULE = HexColor("#1B2430"), HexColor("#5A6675"), HexColor("#D3D9E0")
ACCENT, ACCENT_TINT = HexColor("#14507A"), HexColor("#EDF3F8")
ALERT, ALERT_TINT = HexColor("#9A3F00"), HexColor("#FFF4E5")
GUTTER = 16
TIGHT = tuple((side, (0, 0), (-1, -1), 0.5) for side in ("TOPPADDING", "BOTTOMPADDING"))
BOLD = 0.028
"""The stroke that makes a style bold, as a share of its size."""


def style(size: float, colour: Any = INK, **more: Any) -> ParagraphStyle:
    return ParagraphStyle("", fontName=FONT, fontSize=size, leading=1.35 * size, textColor=colour, **more)


TITLE = style(18, ACCENT, stroke=BOLD)
DEPARTMENT = style(10.5, GREY)
HEADLINE = style(26, ACCENT, stroke=BOLD)
LEAD = style(12, stroke=BOLD)
ALERT_LEAD = style(12, ALERT, stroke=BOLD)
STAMP = style(13, ALERT, alignment=TA_RIGHT)
HEADING = style(10.5, ACCENT, spaceBefore=10, spaceAfter=3, stroke=BOLD)
BODY = style(9)
PROSE = style(9.5)
IMPRESSION = style(10.5)
WARNING = style(9, ALERT)
LABEL = style(9, GREY)
CELL = style(8)
SMALL = style(7.5, GREY)


@dataclass(frozen=True)
class Typesetter:
    language: Language
    width: float
    """Of the page between its margins."""

    def string(self, message: Message) -> str:
        return drawable(translate(message, self.language))

    def text(self, message: Message, style: ParagraphStyle = BODY) -> list[Flowable]:
        """Keeps its line breaks. An empty text takes no room."""
        lines = [drawable(line) for line in translate(message, self.language).splitlines()]
        return [TextBlock(lines, style)] if lines else []

    def joined(self, sentences: Iterable[Message]) -> Message:
        """Runs sentences into one paragraph. Chinese puts no space between them."""
        gap = " " if self.language == "en" else ""
        return verbatim(gap.join(translate(sentence, self.language) for sentence in sentences))

    def texts(self, messages: Iterable[Message], style: ParagraphStyle = BODY) -> list[Flowable]:
        return [paragraph for message in messages for paragraph in self.text(message, style)]

    def fields(self, fields: Iterable[Field], width: float, label_width: float, style: ParagraphStyle = LABEL) -> Grid:
        rows = [[self.text(label, style), self.text(value)] for label, value in fields]
        return grid(rows, [label_width, width - label_width], ("RIGHTPADDING", (0, 0), (0, -1), 6), padding=1)

    def cells(self, table: Table, figures_from: int) -> list[list[Any]]:
        """The headings and rows; columns from `figures_from` are set flush right."""
        return [
            [
                self.text(cell, style.clone("", alignment=TA_RIGHT) if index >= figures_from else style)
                for index, cell in enumerate(row)
            ]
            for row, style in ((table.headings, SMALL), *((row, CELL) for row in table.rows))
        ]


def grid(
    rows: list[list[Any]], widths: Sequence[float], *commands: tuple[Any, ...], padding: float = 0, headed: bool = False
) -> Grid:
    everywhere = ((0, 0), (-1, -1))
    style = [
        ("FONTNAME", *everywhere, FONT),
        ("VALIGN", *everywhere, "TOP"),
        *((side, *everywhere, 0) for side in ("LEFTPADDING", "RIGHTPADDING")),
        *((side, *everywhere, padding) for side in ("TOPPADDING", "BOTTOMPADDING")),
        *commands,
    ]
    return Grid(rows, widths, style=style, hAlign="LEFT", splitInRow=not headed, repeatRows=int(headed))


def ruled(rows: list[list[Any]], widths: Sequence[float], *commands: tuple[Any, ...]) -> Grid:
    """A table whose first row holds its headings."""
    return grid(
        rows,
        widths,
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.6, GREY),
        ("LINEBELOW", (0, 1), (-1, -1), 0.3, RULE),
        *commands,
        padding=1.2,
        headed=True,
    )


def box(content: list[Flowable], width: float, edge: Any, tint: Any) -> Grid:
    cell = ((0, 0), (0, 0))
    sides = ((side, *cell, 9) for side in ("LEFTPADDING", "RIGHTPADDING"))
    return grid([[content]], [width], ("BACKGROUND", *cell, tint), ("LINEBEFORE", *cell, 2.5, edge), *sides, padding=6)


def side_by_side(left: Any, right: Any, left_width: float, width: float) -> Grid:
    return grid([[left, "", right]], [left_width, GUTTER, width - left_width - GUTTER])


def jpeg(picture: Picture) -> bytes:
    file = BytesIO()
    PIL.Image.fromarray(picture).save(file, "JPEG", quality=90, subsampling=0)
    return file.getvalue()


def image(content: bytes, width: float, height: float) -> Image:
    """As large as fits, in its own proportions."""
    picture = Image(BytesIO(content))
    scale = min(width / picture.imageWidth, height / picture.imageHeight)
    picture.drawWidth, picture.drawHeight = scale * picture.imageWidth, scale * picture.imageHeight
    return picture

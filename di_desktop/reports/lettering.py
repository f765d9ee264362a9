"""Text that the reports' font can draw."""

import unicodedata
from functools import cache

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

from di_desktop.reports.pictures import FONT_PATH

FONT = "MicroHei"
# The font draws these a whole Chinese character wide, which would tear a name such as O'Brien apart.
_NARROW_QUOTES = str.maketrans("\u2018\u2019", "''")


@cache
def _glyphs() -> frozenset[int]:
    font = TTFont(FONT, str(FONT_PATH))
    registerFont(font)
    return frozenset(code for code, glyph in font.face.charToGlyph.items() if glyph and code >= ord(" "))


def drawable(line: str) -> str:
    """A character that the font lacks would vanish, so it becomes its code point, such as [U+20BB7]."""
    glyphs = _glyphs()
    return "".join(
        " " if character.isspace() else character if ord(character) in glyphs else f"[U+{ord(character):04X}]"
        for character in unicodedata.normalize("NFC", line).translate(_NARROW_QUOTES)
    )

"""The top of a document's first page."""

from collections.abc import Iterator
from io import BytesIO

import PIL.Image
import PIL.ImageOps
from reportlab.platypus import Flowable, HRFlowable, Image

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.pdf import typesetter as look
from di_desktop.reports.pdf.typesetter import Typesetter, grid, image
from di_desktop.reports.wording import verbatim
from di_desktop.settings.preferences import Settings

_STAMP_WIDTH = 130


def letterhead(title: Message, stamp: list[Flowable], settings: Settings, setter: Typesetter) -> Iterator[Flowable]:
    """Raises ProductError if the logo cannot be read."""
    names = [*setter.text(verbatim(settings.department), look.DEPARTMENT), *setter.text(title, look.TITLE)]
    logo = _logo(settings.logo) if settings.logo else None
    logo_width = logo.drawWidth + 10 if logo else 0
    widths = [logo_width, setter.width - logo_width - _STAMP_WIDTH, _STAMP_WIDTH]
    yield grid([[logo or "", names, stamp or ""]], widths, ("VALIGN", (0, 0), (-1, -1), "MIDDLE"))
    yield HRFlowable("100%", 1.2, color=look.ACCENT, spaceBefore=5, spaceAfter=6)


def _logo(path: str) -> Image:
    file = BytesIO()
    try:
        with PIL.Image.open(path) as source:
            logo = PIL.ImageOps.exif_transpose(source).convert("RGBA")
    except (OSError, ValueError, PIL.Image.DecompressionBombError) as error:
        raise ProductError(
            msg("The logo {path} cannot be read. Choose a PNG or JPEG file in the settings, or none.", path=path)
        ) from error
    logo.thumbnail((500, 200))
    logo.save(file, "PNG")
    return image(file.getvalue(), 110, 36)

"""A distance that the reader measured on the image."""

from dataclasses import dataclass
from math import hypot

from di_desktop.domain.geometry import Hand, Point
from di_desktop.domain.radiograph import Radiograph

_HAND_LENGTHS_MM = (30, 260)
"""They run from a preterm baby's to a giant's, magnified."""
_WIDEST_PLATE_MM = 500


def believed_width_mm(radiograph: Radiograph, hand: Hand | None) -> float | None:
    """Returns a pixel's width, unless the hand, or else the image, would have an impossible size.

    Converters write a spacing of 1 where they know none, and shrink images without changing theirs.
    """
    if (width := radiograph.pixel_width_mm) is None:
        return None
    if hand:
        return width if _HAND_LENGTHS_MM[0] <= width * hand.length <= _HAND_LENGTHS_MM[1] else None
    rows, columns = radiograph.pixels.shape
    return width if width * min(columns, rows * radiograph.pixel_aspect) <= _WIDEST_PLATE_MM else None


@dataclass(frozen=True)
class Measurement:
    """Holds its ends in stored pixels. Its length follows from the image's header."""

    start: Point
    end: Point

    def pixel_widths(self, pixel_aspect: float) -> float:
        return hypot(self.end.x - self.start.x, (self.end.y - self.start.y) * pixel_aspect)

    def millimetres(self, radiograph: Radiograph, hand: Hand | None = None) -> float | None:
        """Returns the length, or None where the header gives no spacing that can be believed."""
        width = believed_width_mm(radiograph, hand)
        return None if width is None else width * self.pixel_widths(radiograph.pixel_aspect)

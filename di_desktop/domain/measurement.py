"""A distance that the reader measured on the image."""

from dataclasses import dataclass
from math import hypot

from di_desktop.domain.geometry import Point
from di_desktop.domain.radiograph import Radiograph


@dataclass(frozen=True)
class Measurement:
    """Holds its ends in stored pixels. Its length follows from the image's header."""

    start: Point
    end: Point

    def pixel_widths(self, pixel_aspect: float) -> float:
        return hypot(self.end.x - self.start.x, (self.end.y - self.start.y) * pixel_aspect)

    def millimetres(self, radiograph: Radiograph) -> float | None:
        """Returns the length, or None where the header gives no spacing."""
        width = radiograph.pixel_width_mm
        return None if width is None else width * self.pixel_widths(radiograph.pixel_aspect)

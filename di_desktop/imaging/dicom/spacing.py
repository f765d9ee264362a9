"""The size and shape of a pixel. Unknown spacing stays unknown."""

from math import isclose

from di_desktop.domain.radiograph import Spacing
from di_desktop.imaging.dicom.tags import Tags

_UNCORRECTED = {"ImagerPixelSpacing": Spacing.DETECTOR, "NominalScannedPixelSpacing": Spacing.FILM}
_CALIBRATIONS = {"GEOMETRY": Spacing.CORRECTED, "FIDUCIAL": Spacing.CALIBRATED}
_MOST_OBLONG = 5
_PLAUSIBLE_MM = (0.005, 5.0)
_ROUNDING = 0.002
"""Two spacings that differ by less than this share are one, written with other decimals."""


def _pair(tags: Tags, keyword: str) -> tuple[float, float] | None:
    """Returns a plausible height and width. The distance between rows comes first in the header too."""
    match tags.numbers(keyword):
        case [height, width] if height > 0 and width > 0 and 1 / _MOST_OBLONG <= height / width <= _MOST_OBLONG:
            return height, width
    return None


def pixel_shape(tags: Tags) -> tuple[float, float | None, Spacing]:
    """A pixel's height over its width, its width in millimetres, and where it has that width."""
    for keyword in ("PixelSpacing", *_UNCORRECTED):
        if pair := _pair(tags, keyword):
            height, width = pair
            millimetres = width if _PLAUSIBLE_MM[0] <= width <= _PLAUSIBLE_MM[1] else None
            return height / width, millimetres, _UNCORRECTED.get(keyword) or _meaning(tags, width)
    height, width = _pair(tags, "PixelAspectRatio") or (1, 1)
    return height / width, None, Spacing.UNSTATED


def _meaning(tags: Tags, width: float) -> Spacing:
    """Says what Pixel Spacing measures, by PS3.3 10.7.1.1: it has been corrected if it differs from the others."""
    others = {kind: pair[1] for keyword, kind in _UNCORRECTED.items() if (pair := _pair(tags, keyword))}
    for kind, other in others.items():
        if isclose(width, other, rel_tol=_ROUNDING):
            return kind
    return _CALIBRATIONS.get(
        tags.code("PixelSpacingCalibrationType"), Spacing.CORRECTED if others else Spacing.UNSTATED
    )

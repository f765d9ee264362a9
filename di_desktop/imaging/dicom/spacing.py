"""The size and shape of a pixel. Unknown spacing stays unknown."""

from di_desktop.imaging.dicom.tags import Tags

_SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing")
_MOST_OBLONG = 5
_PLAUSIBLE_MM = (0.005, 5.0)


def _plausible_aspect(height: float, width: float) -> float | None:
    is_plausible = height > 0 and width > 0 and 1 / _MOST_OBLONG <= height / width <= _MOST_OBLONG
    return height / width if is_plausible else None


def pixel_shape(tags: Tags) -> tuple[float, float | None]:
    """A pixel's height over its width, and its width in millimetres."""
    for keyword in _SPACINGS:
        match tags.numbers(keyword):
            case [height, width] if aspect := _plausible_aspect(height, width):
                return aspect, width if _PLAUSIBLE_MM[0] <= width <= _PLAUSIBLE_MM[1] else None
    match tags.numbers("PixelAspectRatio"):
        case [height, width] if aspect := _plausible_aspect(height, width):
            return aspect, None
    return 1.0, None

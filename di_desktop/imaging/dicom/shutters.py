"""Darkening what is no part of the exposure: padding, and whatever lies behind a shutter."""

import cv2
import numpy as np

from di_desktop.domain.plane import Pixels
from di_desktop.imaging.dicom.stored import Stored
from di_desktop.imaging.dicom.tags import Tags
from di_desktop.imaging.masks import Mask, darken, joined_to_edge

_SMALLEST_OPENING = 0.02
"""A shutter or padding that leaves less of the image is malformed."""
_FARTHEST_VERTEX = 100_000
_OVERLAY_ELEMENTS = (0x0010, 0x0011, 0x3000)


def darken_hidden(pixels: Pixels, tags: Tags, stored: Stored, pixel_aspect: float) -> None:
    masks = [
        mask for mask in (_padding(tags, stored), _shuttered(tags, pixels.shape, pixel_aspect)) if mask is not None
    ]
    if masks:
        darken(pixels, masks[0] | masks[-1])


def _padding(tags: Tags, stored: Stored) -> Mask | None:
    value, limit = tags.word("PixelPaddingValue"), tags.word("PixelPaddingRangeLimit")
    if value is None:
        return None
    low, high = sorted(stored.value_of(word) for word in (value, value if limit is None else limit))
    # Bone that happens to have the padding's value must stay.
    padding = joined_to_edge((stored.values >= low) & (stored.values <= high))
    return padding if _leaves_an_opening(padding) else None


def _shuttered(tags: Tags, shape: tuple[int, ...], pixel_aspect: float) -> Mask | None:
    outlines = {"RECTANGULAR": _rectangle, "CIRCULAR": _circle, "POLYGONAL": _polygon}
    hidden = None
    for name in sorted({*outlines, "BITMAP"} & {name.strip() for name in tags.code("ShutterShape").split("\\")}):
        covered = _bitmap(tags, shape) if name == "BITMAP" else _outside(outlines[name](tags, pixel_aspect), shape)
        if covered is None:
            continue
        behind = covered if hidden is None else hidden | covered
        if _leaves_an_opening(behind):
            hidden = behind
    return hidden


def _leaves_an_opening(hidden: Mask) -> bool:
    return bool(np.count_nonzero(hidden) <= (1 - _SMALLEST_OPENING) * hidden.size)


def _outside(outline: list[tuple[float, float]], shape: tuple[int, ...]) -> Mask | None:
    vertices = np.array(outline)
    if len(vertices) < 3 or np.abs(vertices).max() > _FARTHEST_VERTEX:
        return None
    opening = np.zeros(shape, np.uint8)
    cv2.fillPoly(opening, [np.round(vertices - 1).astype(np.int32)], (1,))  # DICOM counts from 1.
    return np.asarray(opening == 0)


def _bitmap(tags: Tags, shape: tuple[int, ...]) -> Mask | None:
    """An overlay plane of the image's own size, in which the set bits hide."""
    if (group := tags.word("ShutterOverlayGroup")) is None:
        return None
    rows, columns, data = (group << 16 | number for number in _OVERLAY_ELEMENTS)
    count, packed = shape[0] * shape[1], tags.words(data).astype("<u2").view(np.uint8)
    if (tags.word(rows), tags.word(columns)) != shape or 8 * packed.size < count:
        return None
    return np.unpackbits(packed, count=count, bitorder="little").reshape(shape) > 0


def _rectangle(tags: Tags, _: float) -> list[tuple[float, float]]:
    edges = ("LeftVertical", "RightVertical", "UpperHorizontal", "LowerHorizontal")
    match [number for edge in edges for number in tags.numbers(f"Shutter{edge}Edge")]:
        case [left, right, top, bottom] if left < right and top < bottom:
            return [(left, top), (right, top), (right, bottom), (left, bottom)]
    return []


def _circle(tags: Tags, pixel_aspect: float) -> list[tuple[float, float]]:
    """Its radius counts pixels along a row."""
    match tags.numbers("CenterOfCircularShutter"), tags.numbers("RadiusOfCircularShutter"):
        case [row, column], [radius] if radius > 0:
            angles = np.linspace(0, 2 * np.pi, 360, endpoint=False)
            return [(column + radius * np.cos(angle), row + radius * np.sin(angle) / pixel_aspect) for angle in angles]
    return []


def _polygon(tags: Tags, _: float) -> list[tuple[float, float]]:
    numbers = tags.numbers("VerticesOfThePolygonalShutter")
    return [] if len(numbers) % 2 else list(zip(numbers[1::2], numbers[::2], strict=True))

"""Tells a whole file from one that is still being copied. A preallocated copy has its size, and zeros for the rest."""

import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.assessment import Placement
from di_desktop.domain.errors import RefusedError
from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.dicom.file import DicomFile, parse_dicom
from di_desktop.imaging.errors import refusing_damage
from di_desktop.imaging.formats import DICOM, format_of
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source

STALL_SECONDS = 600.0
"""A file that is cut short and has not changed for so long is read as it is."""
_SECONDS_FOR_ZEROS = 200.0
"""An image whose last zeros may be a black border is left alone for their share times this."""
_END_OF_FRAGMENTS = b"\xfe\xff\xdd\xe0\0\0\0\0"
_RAW_PICTURES = ("BMP", "PPM", "TIFF")
_TAIL_BYTES = 1024
_EDGE_ROWS = 4
_ROI_CORE = 0.25
"""An ROI's joint lies within this share of its side from its centre."""


def patience_seconds(source: Source) -> float:
    """Returns how long a file with this content must be left alone before it counts as whole."""
    content = source.read_bytes()
    kind = format_of(content, source.name)
    try:
        if kind == DICOM:
            with refusing_damage():
                return _for_dicom(parse_dicom(content), content)
        read_radiograph(source.with_frame(0))
    except RefusedError:
        return STALL_SECONDS
    if kind in _RAW_PICTURES:
        return _SECONDS_FOR_ZEROS * _share_of_zeros(np.frombuffer(content, np.uint8))
    return 0.0 if any(content[-_TAIL_BYTES:]) else STALL_SECONDS


def lacks_rows(radiograph: Radiograph, placement: Placement) -> bool:
    """Returns whether blank rows reach a joint. No exposure leaves a whole row even, but a stalled copy does."""
    is_blank = np.ptp(radiograph.pixels, axis=1) == 0
    is_blank[: is_blank.argmin()] = False  # A copy begins at the top.
    top = min(patch.centre.y - _ROI_CORE * patch.side for patch in placement.patches)
    bottom = max(patch.centre.y + _ROI_CORE * patch.side for patch in placement.patches)
    return bool(is_blank[max(0, round(top)) : max(0, round(bottom))].any())


def _for_dicom(file: DicomFile, content: bytes) -> float:
    if (pixels := file.pixel_data) is None:
        return 0.0
    if pixels.length is None:
        return 0.0 if pixels.content.rfind(_END_OF_FRAGMENTS, pixels.start) > 0 else STALL_SECONDS
    is_deflated = len(pixels.content) != len(content)  # Its zeros inflate to anything.
    if pixels.start + pixels.length > len(pixels.content) or (is_deflated and not any(content[-_TAIL_BYTES:])):
        return STALL_SECONDS
    values = np.frombuffer(pixels.content, np.uint8, pixels.length, pixels.start)
    share = _share_of_zeros(values)
    return STALL_SECONDS if share == 1 or _breaks_off(values, file) else _SECONDS_FOR_ZEROS * share


def _breaks_off(values: NDArray[np.uint8], file: DicomFile) -> bool:
    """Returns whether the image stops in the middle of a row, and blank rows follow. A border's edge is straight."""
    columns, samples, bits = (file.tags.word(name) or 1 for name in ("Columns", "SamplesPerPixel", "BitsAllocated"))
    width = max(1, columns * samples * bits // 8)
    rows = values[: len(values) // width * width].reshape(-1, width)
    is_lit = rows.max(axis=1) > 0
    for last in np.flatnonzero(is_lit[:-1] & ~is_lit[1:]):
        edge = rows[max(0, last - _EDGE_ROWS) : last + 1] > 0
        *ends, end = width - edge[:, ::-1].argmax(axis=1)
        is_tissue = bool(ends) and edge[:-1].mean(axis=1).min() > 0.2  # The last row of a label is ragged too.
        if is_tissue and min(ends) - end > 4 * (max(ends) - min(ends)) + 8:
            return True
    return False


def _share_of_zeros(values: NDArray[np.uint8]) -> float:
    """Measures the zeros at the end, less those at the start, because a black border runs along both."""
    if values[-_TAIL_BYTES:].any():
        return 0.0
    is_set = values != 0
    return max(0, int(is_set[::-1].argmax()) - int(is_set.argmax())) / len(values) if is_set.any() else 1.0

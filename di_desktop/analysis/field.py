"""The exposed field of an image, without plain borders and stuck pixels."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.plane import Pixels, Plane

PLAIN_SHARE_OF_RANGE = 0.006
SAMPLES_ALONG_A_LINE = 256
OUTLYING_SHARE = 0.001


def exposed_field(plane: Plane) -> Plane:
    inner = _without_border(plane)
    # A black border can lie inside a white one.
    return _without_outliers(inner if inner is plane else _without_border(inner))


def _sampling_steps(plane: Plane) -> NDArray[np.int_]:
    return np.maximum(plane.size // SAMPLES_ALONG_A_LINE, 1).astype(int)


def _without_border(plane: Plane) -> Plane:
    every_x, every_y = _sampling_steps(plane)
    columns = _varied_lines(np.ptp(plane.pixels[::every_y], axis=0))
    rows = _varied_lines(np.ptp(np.ascontiguousarray(plane.pixels[:, ::every_x]), axis=1))
    return plane.cropped((columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1))


def _varied_lines(ranges: Pixels) -> NDArray[np.intp]:
    if not ranges.any():
        raise RefusedError(msg("The image is blank. Check that the right file was chosen, or repeat the export."))
    # Not the largest range, which a burnt-in marker can set.
    return np.flatnonzero(ranges > PLAIN_SHARE_OF_RANGE * np.quantile(ranges[ranges > 0], 0.75))


def _without_outliers(plane: Plane) -> Plane:
    """A few pixels far beyond all others would outshine a joint."""
    every_x, every_y = _sampling_steps(plane)
    low, high = np.quantile(plane.pixels[::every_y, ::every_x], [OUTLYING_SHARE, 1 - OUTLYING_SHARE]).tolist()
    floor, ceiling = low - (high - low) / 2, high + (high - low) / 2
    if low == high or (floor <= plane.pixels.min() and plane.pixels.max() <= ceiling):
        return plane
    return replace(plane, pixels=plane.pixels.clip(floor, ceiling))

"""The exposed field of an image, without the plain borders that collimators, scanners and screens add."""

import numpy as np

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.plane import Plane

PLAIN_SHARE_OF_RANGE = 0.004
SAMPLES_ALONG_A_LINE = 256


def exposed_field(plane: Plane) -> Plane:
    # Twice, because a black border can lie inside a white one.
    for _ in range(2):
        every_x, every_y = np.maximum(plane.size // SAMPLES_ALONG_A_LINE, 1).astype(int)
        ranges = np.ptp(plane.pixels[::every_y], axis=0), np.ptp(plane.pixels[:, ::every_x], axis=1)
        columns, rows = (np.flatnonzero(along > PLAIN_SHARE_OF_RANGE * along.max()) for along in ranges)
        if not (columns.size and rows.size):
            raise RefusedError(msg("The image is blank. Check that the right file was chosen, or repeat the export."))
        size, plane = plane.size, plane.cropped((columns[0], rows[0]), (columns[-1] + 1, rows[-1] + 1))
        if (plane.size == size).all():
            break
    return plane

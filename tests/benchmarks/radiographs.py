"""Radiographs of any size, from the sample."""

from functools import lru_cache

import cv2
import numpy as np
from pydicom import dcmread, uid

from di_desktop.settings.folders import SAMPLE
from tests.imaging.builders import dataset, set_tags, to_bytes, write

FULL_SIZE_ROWS = 2300
"""An 18 x 24 cm plate at 0.1 mm has about as many pixels."""
TEN_MEGAPIXEL_ROWS = 3500
NOISE = np.random.default_rng(1)


@lru_cache(maxsize=1)
def hand(rows):
    """In 12 bits, with the noise of a detector, without which it would compress far too well."""
    sample = dcmread(SAMPLE).pixel_array.astype(np.float32)
    size = rows * sample.shape[1] // sample.shape[0], rows
    pixels = cv2.resize(200 + sample * (3600 / sample.max()), size, interpolation=cv2.INTER_LINEAR)
    pixels += 12 * np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
    return pixels.astype(np.uint16)


def megapixels(rows):
    return f"{hand(rows).size / 1e6:.1f} megapixels"


def studies(folder, count, rows=FULL_SIZE_ROWS, syntax=uid.ExplicitVRLittleEndian):
    """The paths of that many files, each of another child."""
    data, paths = dataset(hand(rows), syntax), []
    for number in range(count):
        uids = {f"{level}InstanceUID": uid.generate_uid() for level in ("SOP", "Series", "Study")}
        set_tags(data, PatientID=f"{folder.name}-{number}", **uids)
        if syntax == uid.ExplicitVRLittleEndian:  # The archive would take equal pixels for one image under two names.
            pixels = hand(rows).copy()
            pixels[:32] = 200 + NOISE.integers(24, size=pixels[:32].shape)
            data.PixelData = pixels.tobytes()
        paths.append(write(folder / f"{number}.dcm", to_bytes(data)))
    return paths

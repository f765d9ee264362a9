"""Faults that no network is trained on. They show what becomes of a fault that nobody thought of."""

from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from di_desktop.domain.plane import Pixels
from di_desktop.domain.quality import Fault
from di_desktop.training.data.spoiling import Scene, Spoiler


def _moved(scene: Scene, right: Pixels) -> Pixels:
    grid = np.indices(scene.pixels.shape, np.float32)
    rows, columns = np.asarray(grid[0]), np.asarray(grid[1])
    return np.asarray(cv2.remap(scene.pixels, columns + right, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def slipped_lines(scene: Scene) -> Pixels:
    """A film that slipped sideways in the scanner."""
    bands = (np.arange(len(scene.pixels)) / (scene.any_scale(0.004, 0.05) * scene.length)).astype(int)
    shifts = scene.random.normal(0, scene.between(0.001, 0.008) * scene.length, bands.max() + 1)
    return _moved(scene, shifts[bands, None].astype(np.float32))


def stretched(scene: Scene) -> Pixels:
    """Oblong pixels that no header declares, or a photo taken at a slant."""
    factors = np.ones(2)
    factors[scene.random.integers(2)] = scene.between(1.03, 1.25)
    return np.asarray(cv2.resize(scene.pixels, None, fx=factors[0], fy=factors[1]))


def wavelets(scene: Scene) -> Pixels:
    ratio = 2 * scene.length**2 / scene.between(9000, 2000)
    stream = BytesIO()
    Image.fromarray((scene.pixels * 255).astype(np.uint8)).save(
        stream, "JPEG2000", quality_layers=[ratio], irreversible=True
    )
    return np.asarray(Image.open(stream), np.float32) / np.float32(255)


def dithered(scene: Scene) -> Pixels:
    """A print or a fax."""
    factor = scene.between(1400, 400) / scene.length
    large = cv2.resize((scene.pixels * 255).astype(np.uint8), None, fx=factor, fy=factor)
    dots = np.asarray(Image.fromarray(large).convert("1"), np.float32)
    return np.asarray(cv2.resize(dots, scene.pixels.shape[::-1], interpolation=cv2.INTER_AREA))


def wrapped(scene: Scene) -> Pixels:
    """The brightest greys overflow, and come out dark."""
    level = np.quantile(scene.greys, scene.between(0.99, 0.85))
    return np.where(scene.pixels > level, scene.pixels - level, scene.pixels)


def blacked_out(scene: Scene) -> Pixels:
    """A box that hides a label, or a dead panel of the detector."""
    centre, reach = scene.near_a_joint(0.08), scene.between(0.03, 0.15) * scene.random.uniform(0.5, 1.5, 2)
    columns, rows = (np.abs(scene.along(normal, centre)) for normal in np.eye(2))
    return np.where((columns < reach[0]) & (rows < reach[1]), np.float32(0), scene.pixels)


def mesh(scene: Scene) -> Pixels:
    """The weave of a bandage or a blanket."""
    period, way = scene.any_scale(0.02, 0.06), scene.any_direction()
    first, second = (
        scene.along(normal, scene.centres[0]) / period + scene.waves(8) for normal in (way, way[::-1] * (1, -1))
    )
    threads = cv2.GaussianBlur(
        ((first % 1 < 0.25) | (second % 1 < 0.25)).astype(np.float32), (0, 0), 0.002 * scene.length
    )
    return scene.pixels + scene.between(0.04, 0.25) * scene.contrast * threads


UNTRAINED = {
    "slipped lines": Spoiler(slipped_lines, Fault.BLUR, 0),
    "stretched": Spoiler(stretched, Fault.PROCESSING, 0),
    "heavy JPEG 2000": Spoiler(wavelets, Fault.COMPRESSION, 0),
    "dithered print": Spoiler(dithered, Fault.NOISE, 0),
    "greys wrapped round": Spoiler(wrapped, Fault.CLIPPING, 0),
    "blacked-out box": Spoiler(blacked_out, Fault.OVERLAY, 0),
    "weave": Spoiler(mesh, Fault.STRIPES, 0),
}

"""Faults of real radiographs, made on clean ones to train through them and to measure what they do.

Lengths are shares of the hand's length, and greys are shares of its contrast.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from di_desktop.domain.geometry import Hand, Points
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.domain.quality import Fault
from di_desktop.training.data.augment import direction

SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Scene:
    """A hand to spoil. Its pixels run from 0 to 1."""

    pixels: Pixels
    centres: Points
    length: float
    strength: float
    """From 0, hardly to be seen, to 1."""
    random: Generator

    @cached_property
    def greys(self) -> Pixels:
        """A sample of the greys from the palm to the fingertips, with the air between."""
        spots = self.centres[None] + self.random.normal(0, 0.06 * self.length, (60, *self.centres.shape))
        columns, rows = spots.reshape(-1, 2).clip(0, np.array(self.pixels.shape[::-1]) - 1).astype(int).T
        return self.pixels[rows, columns]

    @cached_property
    def contrast(self) -> float:
        return max(float(np.ptp(np.quantile(self.greys, (0.02, 0.98)))), 1e-3)

    def between(self, weakest: float, strongest: float) -> float:
        return float(weakest + (strongest - weakest) * self.strength)

    def any_scale(self, low: float, high: float) -> float:
        return float(np.exp(self.random.uniform(np.log(low), np.log(high))))

    def any_direction(self) -> Points:
        """Often along the rows or columns, as a detector's own faults are."""
        along_axes = self.random.random() < 0.35
        return direction(np.pi / 2 * self.random.integers(4) if along_axes else self.random.uniform(0, 2 * np.pi))

    def near_a_joint(self, spread: float = 0.04) -> Points:
        return self.random.choice(self.centres) + self.random.normal(0, spread * self.length, 2)

    def along(self, normal: Points, origin: Points) -> Pixels:
        """Each pixel's distance from a line, in hand lengths."""
        columns, rows = (np.arange(side) - start for side, start in zip(self.pixels.shape[::-1], origin, strict=True))
        return np.add.outer(*(np.float32(part / self.length) for part in (rows * normal[1], columns * normal[0])))

    def waves(self, cells: int) -> Pixels:
        """A smooth random field with an SD of about 1."""
        coarse = self.random.standard_normal((cells, cells), np.float32)
        return np.asarray(cv2.resize(coarse, self.pixels.shape[::-1], interpolation=cv2.INTER_CUBIC))


def _blurred(pixels: Pixels, radius: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), max(radius, 0.1)))


def _shifted(pixels: Pixels, shift: Points) -> Pixels:
    matrix = np.column_stack([np.eye(2), shift])
    return np.asarray(cv2.warpAffine(pixels, matrix, pixels.shape[::-1], borderMode=cv2.BORDER_REPLICATE))


def _bytes(pixels: Pixels) -> NDArray[np.uint8]:
    return (pixels.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def _fixed(point: Points) -> list[int]:
    return (point * 2**SUBPIXEL_BITS).astype(int).tolist()


def grid(scene: Scene) -> Pixels:
    random, pixels = scene.random, scene.pixels
    for _ in range(1 + (random.random() < 0.2)):
        period = max(scene.any_scale(0.009, 0.11), 2.2 / scene.length)
        phase = scene.along(scene.any_direction(), scene.near_a_joint()) * np.float32(2 * np.pi / period)
        wave = np.sin(phase + scene.waves(4) * random.uniform(0, 5) if random.random() < 0.3 else phase)
        depth = scene.contrast if random.random() < 0.6 else pixels * (scene.contrast / (scene.greys.mean() + 0.05))
        pixels = pixels + scene.between(0.015, 0.15) * depth * wave
    return pixels


def banding(scene: Scene) -> Pixels:
    """Rows of the detector or the scanner that differ in gain."""
    rows = (scene.along(scene.any_direction(), scene.centres[0]) / scene.any_scale(0.003, 0.03)).astype(int)
    gains = scene.random.standard_normal(1024, np.float32) * (scene.random.random(1024) < scene.any_scale(0.08, 1.5))
    return scene.pixels + scene.between(0.02, 0.12) * scene.contrast * gains[rows % 1024]


def jerk(scene: Scene) -> Pixels:
    shift, share = scene.between(0.005, 0.035) * scene.length * scene.any_direction(), scene.random.uniform(0.25, 0.5)
    return (1 - share) * _shifted(scene.pixels, -share * shift) + share * _shifted(scene.pixels, (1 - share) * shift)


def smear(scene: Scene) -> Pixels:
    reach = scene.between(0.004, 0.02) * scene.length
    middle, way = np.full(2, np.ceil(reach) + 1), reach * scene.any_direction()
    kernel = np.zeros((2 * middle + 1).astype(int), np.uint8)
    cv2.line(kernel, _fixed(middle - way), _fixed(middle + way), (255,), 1, cv2.LINE_AA, SUBPIXEL_BITS)
    return np.asarray(cv2.filter2D(scene.pixels, -1, kernel / kernel.sum()))


def defocus(scene: Scene) -> Pixels:
    return _blurred(scene.pixels, scene.between(0.002, 0.011) * scene.length)


def enlarged_thumbnail(scene: Scene) -> Pixels:
    small = Plane(scene.pixels).shrunk(scene.length / scene.between(170, 60)).pixels
    way = (cv2.INTER_NEAREST_EXACT, cv2.INTER_LINEAR, cv2.INTER_CUBIC)[scene.random.integers(3)]
    return np.asarray(cv2.resize(small, scene.pixels.shape[::-1], interpolation=way))


def noise(scene: Scene) -> Pixels:
    random = scene.random
    grain = random.standard_normal(scene.pixels.shape, np.float32) * max(scene.length / 280, 1)
    if random.random() < 0.35:
        grain = _blurred(grain, random.uniform(0.002, 0.005) * scene.length)
        grain *= 0.7 / grain.std()
    if random.random() < 0.4:  # Few photons get through bone.
        grain *= np.sqrt((scene.pixels + 0.02) / (scene.greys.mean() + 0.02))
    return scene.pixels + scene.between(0.015, 0.12) * scene.contrast * grain


def specks(scene: Scene) -> Pixels:
    """Dust, and pixels that are dead or stuck."""
    spots = scene.random.random(scene.pixels.shape, np.float32) < scene.between(0.001, 0.03)
    return np.where(spots, np.float32(scene.random.random(spots.shape) < scene.random.random()), scene.pixels)


def whites_clipped(scene: Scene) -> Pixels:
    return scene.pixels.clip(None, np.quantile(scene.greys, scene.between(0.93, 0.62)))


def blacks_clipped(scene: Scene) -> Pixels:
    """The fingertips burn out first, so their own grey sets the level."""
    columns, rows = scene.centres[:5].clip(0, np.array(scene.pixels.shape[::-1]) - 1).astype(int).T
    air, tips = np.quantile(scene.greys, 0.05), np.median(scene.pixels[rows, columns])
    return np.maximum(scene.pixels, air + scene.between(0.35, 0.95) * (tips - air))


def jpeg(scene: Scene) -> Pixels:
    """A finer image is compressed harder, because its blocks are smaller beside the hand."""
    quality = max(round(scene.between(50, 8) * min(300 / scene.length, 1) ** 0.5), 3)
    _, stream = cv2.imencode(".jpg", _bytes(scene.pixels), (cv2.IMWRITE_JPEG_QUALITY, quality))
    return np.asarray(cv2.imdecode(stream, cv2.IMREAD_GRAYSCALE), np.float32) / np.float32(255)


def few_greys(scene: Scene) -> Pixels:
    step = np.float32(scene.contrast / scene.between(30, 7))
    return (scene.pixels / step).round() * step


def _drawn(scene: Scene, ink: NDArray[np.uint8]) -> Pixels:
    grey = 0.0 if scene.random.random() < 0.2 else min(scene.greys.max() + scene.random.uniform(0, 1), 1)
    return scene.pixels + ink * np.float32(scene.random.uniform(0.5, 1) / 255) * (np.float32(grey) - scene.pixels)


def rulers(scene: Scene) -> Pixels:
    """Measuring lines and circles, as a viewer burns them in. Readers draw them from joint to joint."""
    random, ink = scene.random, np.zeros(scene.pixels.shape, np.uint8)
    width = max(round(random.uniform(0.002, 0.007) * scene.length), 1)
    for _ in range(round(scene.between(1, 5))):
        start, end = scene.near_a_joint(0.015), scene.near_a_joint(0.015)
        if random.random() < 0.2:
            radius = round(random.uniform(0.03, 0.12) * scene.length * 2**SUBPIXEL_BITS)
            cv2.circle(ink, _fixed(start), radius, (255,), width, cv2.LINE_AA, SUBPIXEL_BITS)
            continue
        beyond = (end - start) * random.uniform(0, 0.6)
        if random.random() < 0.3:  # along a whole finger
            start, end = scene.centres[random.integers(5)], scene.centres[-1]
            beyond = (end - start) * 0.1 + random.normal(0, 0.02 * scene.length, 2)
        cv2.line(ink, _fixed(start - beyond), _fixed(end + beyond), (255,), width, cv2.LINE_AA, SUBPIXEL_BITS)
    return _drawn(scene, ink)


def lettering(scene: Scene) -> Pixels:
    random, ink = scene.random, np.zeros(scene.pixels.shape, np.uint8)
    for _ in range(round(scene.between(1, 6))):
        text = "".join(random.choice(list("ABCDEHKLMNPRSTWXaemnorst0123456789 .:"), random.integers(2, 14)))
        size = scene.any_scale(0.025, 0.09) * scene.length / 22
        corner = (scene.near_a_joint() - (8 * size * len(text), 0)).astype(int).tolist()
        cv2.putText(ink, text, corner, cv2.FONT_HERSHEY_SIMPLEX, size, (255,), max(round(2 * size), 1), cv2.LINE_AA)
    return _drawn(scene, ink)


def objects(scene: Scene) -> Pixels:
    """Rings, tubes, tape, folds of a sleeve and a helper's fingers: shapes that add their own density."""
    random, pixels = scene.random, scene.pixels
    for _ in range(round(scene.between(1, 4))):
        width, shape = scene.any_scale(0.005, 0.12), np.zeros(pixels.shape, np.uint8)
        way, steps = scene.any_direction(), np.linspace(-1, 1, 12)[:, None]
        curve = steps * way + random.normal(0, 0.3) * steps**2 * (way[1], -way[0])
        path = scene.near_a_joint(0.06) + scene.any_scale(0.03, 0.6) * scene.length * curve
        cv2.polylines(shape, [path.astype(np.int32)], False, (255,), max(round(width * scene.length), 1), cv2.LINE_AA)
        is_metal = width < 0.04 and random.random() < 0.3
        density = scene.contrast * (1.0 if is_metal else random.uniform(0.08, 0.4))
        pixels = pixels + _blurred(shape * np.float32(density / 255), random.uniform(0, 0.006) * scene.length)
    return pixels


def ghost(scene: Scene) -> Pixels:
    """The last exposure, which a plate that was not erased still holds."""
    other = scene.pixels[:, ::-1] if scene.random.random() < 0.5 else scene.pixels
    other = _shifted(
        np.ascontiguousarray(other), scene.random.uniform(0.06, 0.3) * scene.length * scene.any_direction()
    )
    return scene.pixels + scene.between(0.08, 0.45) * other


def shading(scene: Scene) -> Pixels:
    """Glare, fog and seams."""
    random = scene.random
    if random.random() < 0.35:
        field: Pixels = np.sign(scene.along(scene.any_direction(), scene.near_a_joint())) * np.float32(0.7)
    else:
        field = scene.waves(int(random.integers(3, 14)))
    return (scene.pixels + scene.between(0.04, 0.25) * scene.contrast * field) * np.exp(0.2 * scene.waves(3))


def equalised(scene: Scene) -> Pixels:
    cells = int(scene.random.integers(2, 16))
    return cv2.createCLAHE(scene.between(2, 12), (cells, cells)).apply(_bytes(scene.pixels)) / np.float32(255)


def oversharpened(scene: Scene) -> Pixels:
    detail = scene.pixels - _blurred(scene.pixels, scene.any_scale(0.003, 0.025) * scene.length)
    return (scene.pixels + scene.between(2, 8) * detail).clip(0, 1)


def denoised(scene: Scene) -> Pixels:
    side = 2 * max(round(scene.between(0.004, 0.014) * scene.length), 1) + 1
    return cv2.medianBlur(_bytes(scene.pixels), side) / np.float32(255)


def photographed(scene: Scene) -> Pixels:
    """A phone's picture of a screen."""
    pixels = scene.pixels ** np.float32(scene.any_scale(0.6, 1.6))
    for step, share in ((grid, 0.8), (shading, 0.4), (defocus, 0.35), (noise, 0.25), (jpeg, 0.2)):
        pixels = step(replace(scene, pixels=pixels, strength=share * scene.strength)).astype(np.float32).clip(0, None)
    return pixels


class Spoiler(NamedTuple):
    make: Callable[[Scene], Pixels]
    fault: Fault
    frequency: float
    """In training, beside the others'."""


SPOILERS = {
    "grid moiré": Spoiler(grid, Fault.STRIPES, 5),
    "banding": Spoiler(banding, Fault.STRIPES, 1),
    "photo of a screen": Spoiler(photographed, Fault.STRIPES, 2),
    "jerk": Spoiler(jerk, Fault.BLUR, 3),
    "motion blur": Spoiler(smear, Fault.BLUR, 3),
    "out of focus": Spoiler(defocus, Fault.BLUR, 1),
    "enlarged thumbnail": Spoiler(enlarged_thumbnail, Fault.BLUR, 1),
    "noise": Spoiler(noise, Fault.NOISE, 3),
    "specks": Spoiler(specks, Fault.NOISE, 0.7),
    "whites clipped": Spoiler(whites_clipped, Fault.CLIPPING, 2),
    "blacks clipped": Spoiler(blacks_clipped, Fault.CLIPPING, 1.2),
    "heavy JPEG": Spoiler(jpeg, Fault.COMPRESSION, 2),
    "few greys": Spoiler(few_greys, Fault.COMPRESSION, 0.7),
    "rulers": Spoiler(rulers, Fault.OVERLAY, 3),
    "lettering": Spoiler(lettering, Fault.OVERLAY, 1.2),
    "objects": Spoiler(objects, Fault.OVERLAY, 2),
    "ghost image": Spoiler(ghost, Fault.OVERLAY, 0.7),
    "glare and seams": Spoiler(shading, Fault.OVERLAY, 1),
    "equalised": Spoiler(equalised, Fault.PROCESSING, 0.7),
    "oversharpened": Spoiler(oversharpened, Fault.PROCESSING, 0.7),
    "denoised": Spoiler(denoised, Fault.PROCESSING, 0.7),
}


def any_spoiler(random: Generator) -> Spoiler:
    spoilers = list(SPOILERS.values())
    frequencies = np.array([spoiler.frequency for spoiler in spoilers])
    return spoilers[random.choice(len(spoilers), p=frequencies / frequencies.sum())]


def spoiled(plane: Plane, hand: Hand, spoiler: Spoiler, strength: float, random: Generator) -> Plane:
    """Takes and gives pixels from 0 to 1."""
    length = hand.length / plane.step[0]
    pixels = spoiler.make(Scene(plane.pixels, plane.from_stored(hand.centres), length, strength, random))
    pixels = pixels.astype(np.float32).clip(0, None)
    return replace(plane, pixels=pixels / max(pixels.max(), np.float32(1e-6)))

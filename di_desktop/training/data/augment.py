"""The ways in which one hand's picture differs between machines and technicians."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from di_desktop.domain.geometry import Frame, Points
from di_desktop.domain.plane import Pixels, Plane


def rendered(pixels: Pixels, random: Generator) -> Pixels:
    """Pixels from 0 to 1 under another tone curve, blur or edge enhancement, and noise."""
    choice = random.random()
    if choice < 0.12:
        pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.3, 0.9)))
    elif choice < 0.55:
        radius = np.exp(random.uniform(np.log(0.5), np.log(5)))
        detail = pixels - cv2.GaussianBlur(pixels, (0, 0), radius)
        pixels = np.maximum(pixels + np.float32(random.uniform(0, 3)) * detail, 0)
    if random.random() < 0.8:
        pixels = pixels ** np.float32(np.exp(random.normal(0, 0.35)))
    if random.random() < 0.2:
        pixels = pixels + random.standard_normal(pixels.shape, np.float32) * (random.uniform(0, 0.06) * pixels.std())
    return pixels.astype(np.float32, copy=False)


def collimated(pixels: Pixels, normal: Points, distance: float, grey: float) -> Pixels:
    """With one grey beyond a straight edge. `distance` is along `normal`, from the middle, as a share of the side."""
    line = (np.arange(len(pixels)) + 0.5) / len(pixels) - 0.5
    return np.where(line[None] * normal[0] + line[:, None] * normal[1] > distance, np.float32(grey), pixels)


def cut_off(plane: Plane, edge: Frame, grey: float) -> Plane:
    """With one grey below the middle of `edge`, in that frame's own axes."""
    rows, columns = (np.arange(side) for side in plane.pixels.shape)
    origin, right, down = edge.from_pixels(plane.corner + plane.step * (0.5 + np.array([(0, 0), (1, 0), (0, 1)])))[:, 1]
    beyond = np.add.outer(rows * (down - origin) + origin, columns * (right - origin)) > 0
    return replace(plane, pixels=np.where(beyond, np.float32(grey), plane.pixels))


def with_hole(tile: Pixels, random: Generator) -> Pixels:
    """A standardised tile with a square of its mean grey somewhere."""
    line, reach = np.arange(len(tile)), len(tile) * random.uniform(0.12, 0.28)
    rows, columns = (np.abs(line - random.uniform(0, len(tile))) < reach for _ in range(2))
    return np.where(rows[:, None] & columns, np.float32(0), tile)


def direction(angle: float) -> Points:
    return np.array([np.cos(angle), np.sin(angle)])


def any_grey(random: Generator) -> float:
    return float(random.choice([0, 0, 1, random.random()]))

"""Radiographs without ages, which teach what to refuse and how other hospitals' hands look."""

from dataclasses import dataclass
from pathlib import Path

from numpy.random import Generator

from di_desktop.domain.geometry import Frame, Hand
from di_desktop.domain.plane import Plane
from di_desktop.networks.locator import Kind

KINDS = {"pa": Kind.FLAT_HAND, "oblique": Kind.OBLIQUE, "cast": Kind.CAST}


@dataclass(frozen=True)
class ForeignImage:
    plane: Plane
    kind: Kind
    hand: Hand | None
    """Model-labelled: where the starting weights see a hand, rightly or not."""


def is_held_out(path: Path) -> bool:
    """A third of the files `KIND_NUMBER`, in pairs, because consecutive numbers can be one patient."""
    return (int(path.stem.rpartition("_")[2]) - 1) // 2 % 3 == 2


def any_frame(plane: Plane, random: Generator) -> Frame:
    centre = plane.corner + plane.extent * random.uniform(0.3, 0.7, 2)
    side = plane.extent.max() * random.uniform(0.3, 1.2)
    return Frame.upright(centre, random.normal(size=2), side, random.random() < 0.5)

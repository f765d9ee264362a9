"""Radiographs without ages, which teach what to refuse and how other hospitals' hands look."""

from dataclasses import dataclass
from pathlib import Path

from numpy.random import Generator

from di_desktop.analysis.analyser import Analyser
from di_desktop.analysis.triage import LEAST_MEAN_FOCUS
from di_desktop.domain.geometry import Frame, Hand
from di_desktop.domain.plane import Plane
from di_desktop.networks.views import Kind
from di_desktop.training.data.hands import read_image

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


def foreign_files(folder: Path, held_out: bool) -> list[tuple[str, Path]]:
    paths = sorted(path for path in folder.iterdir() if path.stem.rpartition("_")[2].isdecimal())
    return [(path.stem.rpartition("_")[0], path) for path in paths if is_held_out(path) == held_out]


def load_foreign(not_hands: Path | None, other_hands: Path | None, analyser: Analyser | None) -> list[ForeignImage]:
    files = [(Kind.OTHER, path) for _, path in foreign_files(not_hands, False)] if not_hands else []
    if other_hands:
        files += [(KINDS[name], path) for name, path in foreign_files(other_hands, False) if name in KINDS]
    images = []
    for kind, path in files:
        radiograph = read_image(path)
        best = analyser.sightings(radiograph)[0] if analyser else None
        # A hand's points become targets, so they must be sure.
        if best and kind != Kind.OTHER and (best.is_inverted or best.focus.mean() < LEAST_MEAN_FOCUS):
            continue
        images.append(ForeignImage(Plane(radiograph.pixels), kind, best.hand if best else None))
    return images


def any_frame(plane: Plane, random: Generator) -> Frame:
    centre = plane.corner + plane.extent * random.uniform(0.3, 0.7, 2)
    side = plane.extent.max() * random.uniform(0.3, 1.2)
    return Frame.upright(centre, random.normal(size=2), side, random.random() < 0.5)

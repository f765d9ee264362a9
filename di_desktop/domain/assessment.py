"""What the networks found."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import fsum
from typing import Self

from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.errors import RefusedError
from di_desktop.domain.geometry import Frame, Hand, Point
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.quality import Fault
from di_desktop.domain.staging import StageProposal

MAXIMUM_EXCLUDED = 5


@dataclass(frozen=True)
class Placement:
    """Where the 17 ROIs lie. Moving one shifts its patch and no other: sizes and angles stay those of `hand`."""

    hand: Hand
    """As first placed."""
    centres: tuple[Point, ...]
    excluded: frozenset[str] = frozenset()
    is_inverted: bool = False
    """The pixels show bone dark, though no tag says so."""
    by_reader: bool = False
    """The networks found no readable hand, and the reader placed it."""
    warnings: tuple[Message, ...] = ()
    outside: frozenset[str] = frozenset()
    """The ROIs that lie outside the exposed field. They start out excluded."""

    def __post_init__(self) -> None:
        if len(self.excluded) > MAXIMUM_EXCLUDED:
            raise ValueError(f"at most {MAXIMUM_EXCLUDED} ROIs can be excluded")

    @property
    def patches(self) -> tuple[Frame, ...]:
        return tuple(patch.moved_to(centre) for patch, centre in zip(self.hand.patches, self.centres, strict=True))

    @property
    def moved(self) -> frozenset[str]:
        pairs = zip(ROIS, self.centres, self.hand.centres, strict=True)
        return frozenset(roi.name for roi, centre, first in pairs if centre != first)

    @property
    def edited(self) -> frozenset[str]:
        """The ROIs that the reader has moved, excluded or taken back in."""
        return self.moved | (self.excluded ^ self.outside)

    def reset(self, names: Iterable[str]) -> Self:
        """With these ROIs as they were first placed."""
        chosen = frozenset(names)
        pairs = zip(ROIS, self.centres, self.hand.centres, strict=True)
        centres = tuple(first if roi.name in chosen else centre for roi, centre, first in pairs)
        return replace(self, centres=centres, excluded=(self.excluded - chosen) | (self.outside & chosen))

    def with_centre(self, name: str, centre: Point) -> Self:
        index = INDEX[name]
        return replace(self, centres=(*self.centres[:index], centre, *self.centres[index + 1 :]))


@dataclass(frozen=True)
class Location:
    """The readable hands on an image; at least one."""

    hands: tuple[Placement, ...]
    chosen: int | None
    """The flat left hand, or None where the reader must say which that is."""


@dataclass(frozen=True)
class RoiScore:
    months: float
    weight: float
    """0 for an excluded ROI."""
    is_off_joint: bool = False


@dataclass(frozen=True)
class Assessment:
    placement: Placement
    sex: Sex
    """The standard that it was scored by."""
    scores: tuple[RoiScore, ...]
    interval_months: tuple[float, float]
    """Holds 90% of readers' Greulich-Pyle ages."""
    model_version: str
    """The scorer's."""
    faults: tuple[Fault, ...] = ()
    """What is wrong with the image, where that makes the age less sure."""
    proposal: StageProposal | None = None
    """None for a hand too young to stage, and from a model without staging."""
    was_signed_as_exact: bool = False
    """A release up to 0.3.0, which knew no lower limits, signed this age as it is."""

    @property
    def bone_age_months(self) -> float:
        """On the Greulich-Pyle scale."""
        return fsum(score.months * score.weight for score in self.scores)

    @property
    def is_mostly_off_joint(self) -> bool:
        """Any patch gets some score, so the sum of such ROIs' is no bone age."""
        off_joint = [score.is_off_joint for score in self.scores if score.weight]
        return 2 * sum(off_joint) > len(off_joint)

    def checked(self) -> Self:
        """Raises RefusedError where most ROIs are off their joints."""
        if self.is_mostly_off_joint:
            raise RefusedError(msg("Most ROIs are off their joints."))
        return self

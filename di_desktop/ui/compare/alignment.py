"""Aligns another hand with the patient's by their ROIs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Point
from di_desktop.ui.viewer.camera import Camera

Positions = NDArray[np.complex128]
"""Points as x + iy in pixel widths, so that a product turns and scales them."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """The turn, scale and mirroring that lay the other hand's ROIs closest to the patient's. Nothing is bent."""

    own: Positions
    other: Positions
    """They are mirrored already."""
    factor: complex
    is_mirrored: bool
    other_aspect: float

    @classmethod
    def of(cls, own: Placement, other: Placement) -> Self:
        used = [roi.name not in own.excluded | other.excluded for roi in ROIS]
        is_mirrored = own.hand.frame.is_mirrored != other.hand.frame.is_mirrored
        ours, theirs = (_positions(each.centres, each.hand.pixel_aspect)[used] for each in (own, other))
        theirs = theirs.conj() if is_mirrored else theirs
        target, source = ours - ours.mean(), theirs - theirs.mean()
        factor = complex(np.vdot(source, target) / np.vdot(source, source))
        return cls(ours, theirs, factor, is_mirrored, other.hand.pixel_aspect)

    def following(self, camera: Camera) -> Camera:
        """Returns the camera that shows of the other hand what this one shows of the patient's.

        Two hands never spread their fingers alike. The nearest ROIs therefore say where its middle lies, so that a
        joint in the middle of one view is in the middle of the other.
        """
        offsets = _positions(camera.centre, camera.pixel_aspect) - self.own
        weights = 1 / (np.abs(offsets) ** 2 + 1e-6) ** 2
        middle = complex(np.average(self.other + offsets / self.factor, weights=weights))
        return Camera(
            Point(middle.real, (-middle.imag if self.is_mirrored else middle.imag) / self.other_aspect),
            self.other_aspect,
            camera.zoom * abs(self.factor),
            (camera.degrees + float(np.angle(self.factor, deg=True))) % 360,
            self.is_mirrored,
        )


def _positions(points: ArrayLike, pixel_aspect: float) -> Positions:
    return np.asarray(np.asarray(points, float) @ np.array([1, 1j * pixel_aspect]), np.complex128)

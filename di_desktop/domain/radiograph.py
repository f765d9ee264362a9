"""A decoded image with its geometry and its patient."""

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.messages import Message
from di_desktop.domain.patient import Patient, Study


class Spacing(Enum):
    """Where a pixel has the size that the header gives."""

    DETECTOR = auto()
    FILM = auto()
    CORRECTED = auto()
    """In the patient, by a known or assumed magnification."""
    CALIBRATED = auto()
    """In the patient, by an object of known size."""
    UNSTATED = auto()


@dataclass(frozen=True, eq=False)
class Window:
    """A way to display `Radiograph.pixels`: `low` is black and `high` white. The networks never see it."""

    name: Message
    low: float
    high: float
    curve: NDArray[np.float32] | None = None
    """Greys from 0 to 1 at even steps from `low` to `high`, where they are no straight line."""


@dataclass(frozen=True, eq=False)
class Radiograph:
    pixels: NDArray[np.float32]
    """Rows x columns as stored, after the modality transform, bone bright, with padding and shutters made dark."""
    pixel_aspect: float = 1.0
    """A pixel's height over its width."""
    pixel_width_mm: float | None = None
    patient: Patient = field(default_factory=Patient)
    study: Study = field(default_factory=Study)
    windows: tuple[Window, ...] = ()
    """The first is the one to show."""
    is_lossy: bool = False
    warnings: tuple[Message, ...] = ()
    has_burnt_in_text: bool = False
    """The header says so."""
    spacing: Spacing = Spacing.UNSTATED
    """What `pixel_width_mm` measures."""

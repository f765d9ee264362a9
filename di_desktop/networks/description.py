"""`model.json`: what a folder's weights are, read by training and inference alike, and without torch."""

from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from di_desktop.domain.errors import ModelError
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.settings.folders import MODELS

NetworkName = Literal["finder", "locator", "scorer"]
DESCRIPTION_FILE = "model.json"


@dataclass(frozen=True)
class ScorerConfig:
    channels: int = 192
    digit_side: int = 48
    wrist_side: int = 96
    whole_image_side: int = 512
    whole_image: bool = False
    random_groups: bool = False
    pab: bool = True
    cab: bool = True

    @property
    def hand_length_pixels(self) -> float:
        """The scoring size: finer images are shrunk to it. It follows the tiles' sides."""
        return 280 * self.digit_side / ScorerConfig.digit_side


@dataclass(frozen=True)
class Calibration:
    knots: tuple[float, ...]
    corrected: dict[Sex, tuple[float, ...]]
    """The score that replaces a raw score at each knot."""
    interval: tuple[float, ...]
    """Coefficients of the logarithm of the interval's half-width."""
    evenness: float = 0.0
    """How far CAB's weights are moved towards equal ones: they favour the ROIs that best fit the training hands."""


@dataclass(frozen=True)
class Weights:
    sha256: str
    images_seen: int
    """Over all the runs that led to them."""


@dataclass(frozen=True)
class Description:
    data: str
    terms: str
    scorer: ScorerConfig = field(default_factory=ScorerConfig)
    weights: dict[NetworkName, Weights] = field(default_factory=dict)
    calibration: Calibration | None = None

    @property
    def version(self) -> str:
        """Changes with anything that can change a score."""
        content = msgspec.json.encode((self.scorer, self.weights, self.calibration), order="sorted")
        return sha256(content).hexdigest()[:12]


def damaged(path: Path) -> ModelError:
    return ModelError(msg("The model file {path} is missing or damaged. Install the program again.", path=path))


def read_description(folder: Path = MODELS) -> Description:
    path = folder / DESCRIPTION_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=Description)
    except (OSError, msgspec.DecodeError) as error:
        raise damaged(path) from error


def write_description(description: Description, folder: Path) -> None:
    (folder / DESCRIPTION_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(description)) + b"\n")


def weights_path(name: NetworkName, folder: Path) -> Path:
    return folder / f"{name}.safetensors"


def verified_weights(name: NetworkName, description: Description, folder: Path = MODELS) -> bytes:
    path = weights_path(name, folder)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise damaged(path) from error
    if name not in description.weights or sha256(content).hexdigest() != description.weights[name].sha256:
        raise damaged(path)
    return content


@cache
def shipped_version() -> str:
    return read_description().version

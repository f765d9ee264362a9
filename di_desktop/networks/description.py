"""`model.json`: what a folder's weights are, read by training and inference alike, and without torch."""

from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from di_desktop.domain.errors import damaged_model
from di_desktop.domain.patient import Sex
from di_desktop.settings.folders import MODELS

NetworkName = Literal["finder", "locator", "scorer", "inspector"]
DESCRIPTION_FILE = "model.json"
VERSION_DIGITS = 12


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
    interval_knots: tuple[float, ...]
    interval: dict[Sex, tuple[float, ...]]
    """The logarithm of the interval's half-width at each of its knots, then what the scores' spread adds."""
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
    version: str = ""
    """The calibrated scorer's, to which fits belong. The other networks have their own, and do not change it."""

    @property
    def versions(self) -> dict[NetworkName, str]:
        return {name: weights.sha256[:VERSION_DIGITS] for name, weights in self.weights.items()} | {
            "scorer": self.version
        }

    def uncalibrated(self) -> Self:
        """Without all that was fitted on the scorer."""
        weights: dict[NetworkName, Weights] = {name: own for name, own in self.weights.items() if name != "inspector"}
        return replace(self, weights=weights, calibration=None, version="")

    def calibrated(self, calibration: Calibration) -> Self:
        """With a version that changes with anything that changes a tile's score."""
        scores = self.scorer, self.weights["scorer"].sha256, calibration.knots, calibration.corrected
        return replace(self, calibration=calibration, version=_digest((*scores, calibration.evenness)))


def _digest(value: object) -> str:
    return sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:VERSION_DIGITS]


def _upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """A site's model from version 0.3 keeps the version that its fits name, and its one interval for both sexes."""
    if "version" in stored or not stored.get("calibration"):
        return stored
    calibration = {"evenness": 0.0} | stored["calibration"]
    interval = {"interval_knots": (0, 48, 108, 168, 228), "interval": dict.fromkeys(Sex, calibration["interval"])}
    version = _digest((stored["scorer"], stored["weights"], calibration))
    return stored | {"calibration": calibration | interval, "version": version}


def read_description(folder: Path = MODELS) -> Description:
    path = folder / DESCRIPTION_FILE
    try:
        return msgspec.convert(_upgraded(msgspec.json.decode(path.read_bytes(), type=dict)), Description)
    except (OSError, msgspec.DecodeError, KeyError, TypeError) as error:
        raise damaged_model(path) from error


def write_description(description: Description, folder: Path) -> None:
    (folder / DESCRIPTION_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(description)) + b"\n")


def weights_path(name: NetworkName, folder: Path) -> Path:
    return folder / f"{name}.safetensors"


def verified_weights(name: NetworkName, description: Description, folder: Path = MODELS) -> bytes:
    path = weights_path(name, folder)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise damaged_model(path) from error
    if name not in description.weights or sha256(content).hexdigest() != description.weights[name].sha256:
        raise damaged_model(path)
    return content


@cache
def shipped_version() -> str:
    return read_description().version

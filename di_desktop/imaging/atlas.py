"""The computed atlas: averages of many hands, by age and by stage. `di-train atlas` makes it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Frame, Hand
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Pixels
from di_desktop.domain.standards import Standard
from di_desktop.settings.folders import RESOURCES

ATLAS = RESOURCES / "atlas"
INDEX_FILE = "atlas.json"


@dataclass(frozen=True)
class Picture:
    """An average of upright left hands, or of one joint of each."""

    file: str
    """Relative to the atlas's folder."""
    hands: int
    mean_months: float
    """The mean of those hands' labels."""


@dataclass(frozen=True)
class JointPicture(Picture):
    """It is square, with the ROI's centre in its middle."""

    extent: float
    """Its side, in sides of the ROI's patch."""

    def frame(self, patch: Frame) -> Frame:
        """Returns the square that it would cover on the hand that has this patch."""
        return patch.adjusted(self.extent)


@dataclass(frozen=True, eq=False)
class Plate:
    """The pictures of one sex at one age."""

    sex: Sex
    months: int
    whole: Picture
    hand: Hand
    """The 17 centres, in the pixels of `whole`."""
    joints: dict[str, JointPicture]
    """By ROI name. All 17 are there."""


@dataclass(frozen=True)
class Contents:
    plates: tuple[Plate, ...]
    stages: dict[Standard, dict[str, dict[int, JointPicture]]]
    """By staging standard, bone and the stage's running number. Both sexes share them."""


class Atlas:
    """Raises ProductError for a file that is missing or damaged."""

    def __init__(self, folder: Path = ATLAS) -> None:
        self._folder = folder
        try:
            self._contents = msgspec.json.decode((folder / INDEX_FILE).read_bytes(), type=Contents)
        except (OSError, msgspec.DecodeError) as error:
            raise _damaged(folder / INDEX_FILE) from error

    def plates(self, sex: Sex) -> tuple[Plate, ...]:
        """Returns them from the youngest. An age at which too few hands exist has none."""
        return tuple(sorted((plate for plate in self._contents.plates if plate.sex == sex), key=lambda p: p.months))

    def nearest(self, sex: Sex, months: float) -> Plate:
        """Returns the younger of two that are equally near."""
        return min(self.plates(sex), key=lambda plate: abs(plate.months - months))

    def stage(self, standard: Standard, bone: str, stage: int) -> JointPicture | None:
        """Returns the bone's ROI at that stage, or None where too few graded hands exist."""
        return self._contents.stages.get(standard, {}).get(bone, {}).get(stage)

    def pixels(self, picture: Picture) -> NDArray[np.uint8]:
        """Reads its rows, with bone bright. The greys are ready to show as they are."""
        try:
            with Image.open(self._folder / picture.file) as image:
                return np.asarray(image)
        except OSError as error:
            raise _damaged(self._folder / picture.file) from error


@cache
def shipped_atlas() -> Atlas:
    return Atlas()


def joint_window(pixels: Pixels) -> tuple[float, float]:
    """Returns the greys that are black and white in a joint's square picture. Most of the range goes to bone."""
    side = len(pixels)
    middle = pixels[side // 8 : -side // 8, side // 4 : -side // 4]
    darkest, tissue, brightest = np.quantile(pixels, 0.01), *np.quantile(middle, [0.1, 0.999])
    black = max(darkest, tissue - 0.35 * (brightest - tissue))
    return float(black), float(brightest + 0.08 * (brightest - black))


def _damaged(path: Path) -> ProductError:
    return ProductError(msg("The atlas file {path} is missing or damaged. Install the program again.", path=path))

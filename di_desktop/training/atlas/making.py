"""Making every picture of the atlas, and writing its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from PIL import Image
from skimage.util import img_as_ubyte
from tqdm import tqdm

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.geometry import Hand, Points
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard
from di_desktop.imaging.atlas import INDEX_FILE, Contents, JointPicture, Picture, Plate
from di_desktop.training.atlas.choosing import PLATE_MONTHS, Span, for_age, for_stage, graded_span
from di_desktop.training.atlas.pictures import FEWEST_HANDS, Average, extent, joint_picture, whole_picture
from di_desktop.training.calibration.grades import Ranges, graded_roi
from di_desktop.training.data.hands import LabelledHand, load_hands
from di_desktop.training.data.labels import DataError, Label

HANDS_FILE = "hands.txt"
"""The ids of all hands that went into a picture."""
JPEG_QUALITY = 90
FINEST_LENGTH_PIXELS = 900


@dataclass(frozen=True)
class Sources:
    """The hands that may be used. No other is opened, whatever the tables of landmarks and grades hold."""

    files: Sequence[tuple[Label, Path]]
    sharp_files: Sequence[tuple[Label, Path]]
    landmarks: dict[str, Points]
    graded: dict[str, Ranges]
    third_on_index: bool


class _Maker:
    def __init__(self, sources: Sources, folder: Path) -> None:
        self._sources, self._folder = sources, folder
        sharp = dict(sources.sharp_files)
        self._paths = dict(sources.files) | sharp
        # The more of its image a hand fills, the more pixels it has.
        placed = [label for label in self._paths if label.id in sources.landmarks]
        placed.sort(key=lambda label: -Hand.of(sources.landmarks[label.id]).length)
        self._sharp = [label for label in placed if label in sharp]
        self._small = [label for label in placed if label not in sharp]
        self._stages: dict[tuple[str, Span], JointPicture | None] = {}
        self.used: set[str] = set()

    def plate(self, sex: Sex, months: int) -> Plate | None:
        sharp, small = ([label for label in pool if label.sex == sex] for pool in (self._sharp, self._small))
        if not (hands := self._loaded(for_age(sharp, small, months))):
            return None
        whole, hand = whole_picture(hands)
        joints = {
            roi.name: JointPicture(*self._save(joint_picture(hands, roi), f"{sex}/{months}/{roi.name}"), extent(roi))
            for roi in ROIS
        }
        return Plate(sex, months, Picture(*self._save(whole, f"{sex}/{months}/hand")), hand, joints)

    def stage(self, bone: str, span: Span) -> JointPicture | None:
        """Standards whose stages span the same grades share a picture."""
        if (bone, span) not in self._stages:
            self._stages[bone, span] = self._stage(bone, span)
        return self._stages[bone, span]

    def _stage(self, bone: str, span: Span) -> JointPicture | None:
        if not (hands := self._loaded(for_stage(self._sharp, self._small, self._sources.graded, bone, span))):
            return None
        roi = graded_roi(bone, self._sources.third_on_index)
        return JointPicture(*self._save(joint_picture(hands, roi), f"stages/{bone}/{span[0]}-{span[1]}"), extent(roi))

    def _loaded(self, labels: Sequence[Label]) -> list[LabelledHand]:
        """Returns none where they are too few for a picture."""
        if len(labels) < FEWEST_HANDS:
            return []
        files = [(label, self._paths[label]) for label in labels]
        hands = load_hands(files, self._sources.landmarks, FINEST_LENGTH_PIXELS, quiet=True)
        if len(hands) < FEWEST_HANDS:
            return []
        self.used |= {item.label.id for item in hands}
        return hands

    def _save(self, average: Average, name: str) -> tuple[str, int, float]:
        path = self._folder / f"{name}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(img_as_ubyte(average.pixels.clip(0, 1))).save(path, quality=JPEG_QUALITY, optimize=True)
        return f"{name}.jpg", average.hands, round(average.mean_months, 1)


def make_atlas(sources: Sources, folder: Path) -> Contents:
    """The folder must be new or empty, so that no picture of an earlier atlas stays in it."""
    if folder.exists() and any(folder.iterdir()):
        raise DataError(f"{folder} is not empty. Give --out a new folder.")
    maker = _Maker(sources, folder)
    ages = [(sex, months) for sex in Sex for months in PLATE_MONTHS[sex]]
    plates = tuple(plate for age in tqdm(ages, "Ages", disable=None) if (plate := maker.plate(*age)))
    if not plates:
        raise DataError(f"No age has the {FEWEST_HANDS} hands of one sex, with landmarks, that a picture needs.")
    stages: dict[Standard, dict[str, dict[int, JointPicture]]] = {}
    for key, standard in tqdm(STAGING.items(), "Standards", disable=None):
        for bone in standard.bones:
            for stage in range(len(standard.stage_labels(bone))):
                if (span := graded_span(standard, bone, stage)) and (picture := maker.stage(bone, span)):
                    stages.setdefault(key, {}).setdefault(bone, {})[stage] = picture
    contents = Contents(plates, stages)
    (folder / HANDS_FILE).write_text("".join(f"{id_}\n" for id_ in sorted(maker.used)), encoding="utf-8")
    (folder / INDEX_FILE).write_bytes(msgspec.json.encode(contents) + b"\n")
    return contents

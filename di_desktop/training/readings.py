"""Labelled images through the product's own path from file to result."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from di_desktop.analysis.analyser import Analyser
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.errors import ProductError
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Patient, Sex, Study
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.training.data.hands import read_image
from di_desktop.training.data.labels import Label


@dataclass(frozen=True)
class Result:
    label: Label
    path: Path
    assessment: Assessment

    @property
    def error(self) -> float:
        return self.assessment.bone_age_months - self.label.months


def assess(analyser: Analyser, image: Path | Radiograph, sex: Sex) -> Assessment | str:
    """The assessment, or why there is none."""
    try:
        return analyser.read(read_image(image) if isinstance(image, Path) else image, sex)
    except ProductError as error:
        return str(error)


def reading_of(assessment: Assessment, fits: Fits | None = None) -> Reading:
    """As the window would hold it before any edit, for a child without dates."""
    patient, study, placement = Patient(sex=assessment.sex), Study(), assessment.placement
    return Reading(
        patient, study, patient, study, placement=placement, found=assessment, assessment=assessment, fits=fits
    )


def read_all(analyser: Analyser, files: Sequence[tuple[Label, Path]]) -> tuple[list[Result], dict[str, str]]:
    """The results, and by id the reasons for the rest."""
    results, unread = [], {}
    for label, path in tqdm(files, "Reading", disable=None):
        outcome = assess(analyser, path, label.sex)
        if isinstance(outcome, str):
            unread[label.id] = outcome
        else:
            results.append(Result(label, path, outcome))
    return results, unread

"""Making the shipped CHN fits from hands graded by RUS-CHN, and measuring the CHN age that they give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical import chn
from di_desktop.clinical.estimates import OLDEST_BOUNDED_MONTHS, estimates
from di_desktop.clinical.fits import SHIPPED_FITS, write_fits
from di_desktop.clinical.fitting import CARPUS, GradedHand, fit_lines
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.fits import Fits
from di_desktop.domain.standards import Standard
from di_desktop.training.labels import DataError, read_labels, read_table, with_images
from di_desktop.training.readings import Result, read_all

NAME = "RSNA"
GRADED_BONES = [bone for bone in chn.bones(Standard.CHN) if bone not in CARPUS.chn_bones]


@dataclass(frozen=True)
class Agreement:
    """Between the estimated CHN age and the networks' bone age."""

    hands: int
    """Those up to 16 years, which the next two figures are of."""
    mean_months: float
    largest_months: float
    mature_hands: int
    lowest_mature_total: int | None


def fit_chn(analyser: Analyser, images: Path, labels: Path, stages: Path, output: Path = SHIPPED_FITS) -> Fits:
    """Only hands that `labels` lists are used: pass the training table, and no validation hand is fitted on."""
    graded = read_stages(stages)
    results, _ = read_all(analyser, with_images([label for label in read_labels(labels) if label.id in graded], images))
    fits = fits_of(results, graded, analyser.model_version)
    write_fits(output, fits)
    return fits


def fits_of(results: Iterable[Result], stages: dict[str, dict[str, int]], model_version: str) -> Fits:
    hands = [
        GradedHand(result.assessment, stages[result.label.id])
        for result in results
        if result.label.months >= chn.YOUNGEST_FITTED_MONTHS
    ]
    return fit_lines(hands, NAME, model_version)


def read_stages(path: Path) -> dict[str, dict[str, int]]:
    """By id, the CHN stages that a table's RUS-CHN stages fall in."""
    return dict(read_table(path, ["id", *GRADED_BONES], lambda row: (row["id"], _chn_stages(row))))


def _chn_stages(row: dict[str, str]) -> dict[str, int]:
    stages = {bone: int(row[bone]) for bone in GRADED_BONES if row[bone]}
    for bone, stage in stages.items():
        if not 0 <= stage < len(chn.stage_labels(Standard.RUS_CHN, bone)):
            raise ValueError(f"{bone} has no RUS-CHN stage {stage}")
    return {bone: chn.chn_stage_of(bone, stage) for bone, stage in stages.items()}


def chn_agreement(assessments: Sequence[Assessment], fits: Fits) -> Agreement:
    differences, mature_totals = [], []
    for assessment in assessments:
        months, total = assessment.bone_age_months, round(sum(estimates(assessment, fits).values()))
        if months <= OLDEST_BOUNDED_MONTHS:
            differences.append(abs(chn.age_months(Standard.CHN, assessment.sex, total) - months))
        elif chn.is_mature(assessment.sex, months):
            mature_totals.append(total)
    if not differences:
        raise DataError("No hand has a bone age up to 16 years.")
    return Agreement(
        len(differences), fmean(differences), max(differences), len(mature_totals), min(mature_totals, default=None)
    )

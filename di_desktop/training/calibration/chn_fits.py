"""Making the shipped CHN fits from graded hands."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.chn_fits import scale
from di_desktop.clinical.chn_fits.files import SHIPPED_FITS, read_fits, write_fits
from di_desktop.clinical.chn_fits.fitting import GradedHand, fit_lines
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.domain.anatomy import CHN_ROIS, INDEX, ROIS
from di_desktop.domain.fits import Fits
from di_desktop.training.data.labels import DataError, read_labels, read_table, with_images
from di_desktop.training.readings import Result, read_all

NAME = "RSNA"
CARPUS = ROIS[INDEX["carpus"]]

Stages = dict[str, dict[str, int]]
"""By id and bone, CHN's."""


def fit_chn(analyser: Analyser, images: Path, labels: Path, graded: Stages, output: Path) -> Fits:
    """Only hands that `labels` lists are used: pass the training table, and no validation hand is fitted on."""
    results, _ = read_all(analyser, with_images([label for label in read_labels(labels) if label.id in graded], images))
    fits = fits_of(results, graded, analyser.model_version)
    write_fits(output, fits)
    return fits


def fits_of(results: Iterable[Result], stages: Stages, model_version: str) -> Fits:
    """Where no hand has graded carpals, the carpus keeps the shipped lines: every calibrated scorer gives months."""
    hands = [
        GradedHand(result.assessment, stages[result.label.id])
        for result in results
        if result.label.months >= scale.YOUNGEST_FITTED_MONTHS
    ]
    if any(bone in hand.stages for hand in hands for bone in CARPUS.chn_bones):
        return fit_lines(hands, NAME, model_version)
    print("The tables grade no carpals, so the carpus keeps the shipped lines.")
    fits = fit_lines(hands, NAME, model_version, rois=[roi for roi in CHN_ROIS if roi != CARPUS])
    return replace(fits, rois=(*fits.rois, *(fit for fit in read_fits(SHIPPED_FITS).rois if fit.roi == CARPUS.name)))


def read_stages(paths: Sequence[Path]) -> Stages:
    """The tables hold RUS-CHN's stages, and CHN's own for the carpals, which RUS-CHN lacks."""
    stages: Stages = defaultdict(dict)
    for path in paths:
        rows = [row for row in read_table(path, ["id"], lambda row: (row["id"], _chn_stages(row))) if row[1]]
        if not rows:
            raise DataError(f"{path} holds no stage. Name its columns after the bones, such as radius or capitate.")
        for id_, own in rows:
            stages[id_] |= own
    return dict(stages)


def _chn_stages(row: dict[str, str]) -> dict[str, int]:
    stages = {}
    for bone in (bone for bone in CHN.bones if row.get(bone)):
        standard, stage = CHN if bone in CARPUS.chn_bones else RUS_CHN, int(row[bone])
        if not 0 <= stage < len(standard.stage_labels(bone)):
            raise ValueError(f"{bone} has no {standard.name} stage {stage}")
        stages[bone] = stage if standard is CHN else CHN.from_finest(bone)[stage]
    return stages

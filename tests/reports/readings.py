"""Readings for tests, made without the networks."""

from dataclasses import replace
from datetime import date

import numpy as np

from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.clinical.standards.registry import FINEST, STAGING
from di_desktop.domain.anatomy import CHN_ROIS, ROIS
from di_desktop.domain.assessment import Assessment, Location, RoiScore
from di_desktop.domain.fits import Fits, Line, RoiFit
from di_desktop.domain.geometry import Frame
from di_desktop.domain.patient import Patient, Sex, Study
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.domain.staging import StageProposal
from di_desktop.domain.typical_hand import typical_placement

VERSION = "test-weights"
EXPOSURE = date(2026, 3, 14)


def proportional_fits(version=VERSION):
    def line(sex, bone):
        return Line(float(CHN.stage_scores(sex, bone)[-1]) / 1000, 0.0)

    rois = (
        RoiFit(sex, roi.name, {bone: line(sex, bone) for bone in roi.chn_bones}, 50) for sex in Sex for roi in CHN_ROIS
    )
    return Fits("proportional", version, tuple(rois))


def placement(up=(0, -1), mirrored=False):
    return replace(typical_placement(Frame.upright((400, 400), up, 420, mirrored), 1.0), by_reader=False)


def assessment(months, sex=Sex.MALE, placed=None, version=VERSION, **roi_months):
    placed = placed or placement()
    weight = 1 / (len(ROIS) - len(placed.excluded))
    scores = (
        RoiScore(roi_months.get(roi.name, months), 0.0 if roi.name in placed.excluded else weight) for roi in ROIS
    )
    return Assessment(placed, sex, tuple(scores), (max(months - 12, 0), months + 12), version)


def with_proposal(before, stage=7, doubtful=(), half_width=6.0):
    """Proposes one RUS-CHN stage for every bone, with odds of 40% for the doubtful ones and 90% for the rest."""

    def odds(bone):
        aside = 0.3 if bone in doubtful else 0.05
        near = {stage - 1: aside, stage: 1 - 2 * aside, stage + 1: aside}
        return tuple(near.get(each, 0.0) for each in range(len(FINEST.stage_labels(bone))))

    proposal = StageProposal({bone: odds(bone) for bone in FINEST.bones}, dict.fromkeys(STAGING, half_width))
    scored = replace(before.assessment, proposal=proposal)
    return replace(before, assessment=scored, found=scored)


def automatic(standard="rus_chn", months=150.0, calendar_months=148, stage=7, doubtful=(), half_width=6.0, **changes):
    """A reading at a site with this standard. At stage 7, a boy's RUS-CHN total is 506, or 152.3 months."""
    before = reading(months, calendar_months, final=FinalChoice(standard=standard), **changes)
    return with_proposal(before, stage, doubtful, half_width)


def finished(before, standard="rus_chn", stage=7):
    for bone in STAGING[standard].bones:
        before = confirmed(before, standard, bone, stage)
    return before


def born(months_before):
    year, month = divmod(EXPOSURE.year * 12 + EXPOSURE.month - 1 - months_before, 12)
    return date(year, month + 1, EXPOSURE.day)


def reading(months=126.0, calendar_months=120, sex=Sex.MALE, name="Okafor^Daniel", placed=None, **changes):
    patient = Patient(name, "PID-4711", sex=sex, birth_date=born(calendar_months))
    study = Study(
        "1.2.3", "1.2.3.4", "1.2.3.4.5", EXPOSURE, "ACC-90210", "Left hand PA", institution="Riverside Hospital"
    )
    scored = assessment(months, sex, placed)
    whole = Reading(
        patient,
        study,
        patient,
        study,
        location=Location((scored.placement,), 0),
        placement=scored.placement,
        found=scored,
        assessment=scored,
        fits=proportional_fits(),
    )
    return replace(whole, **changes)


def unscored(**changes):
    return reading(**{"location": None, "placement": None, "found": None, "assessment": None} | changes)


def rescored(before, placed, **roi_months):
    months = before.assessment.bone_age_months
    return replace(before, placement=placed, assessment=assessment(months, before.sex, placed, **roi_months))


def radiograph():
    return Radiograph(np.add.outer(np.arange(800), np.arange(800)).astype(np.float32))

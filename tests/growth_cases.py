"""Four children whose growth is followed. Each function returns a reading and the earlier results that it cites."""

from dataclasses import replace
from datetime import date

from di_desktop.clinical.follow_up import result_of
from di_desktop.domain.growth import BodySize, GrowthInputs, GrowthReference, Treatment
from di_desktop.domain.patient import Sex
from tests.reports.readings import born, reading


def visit(months_ago, bone_months, age_today, sex=Sex.MALE, name="Okafor^Daniel", **inputs):
    """Returns the reading of a visit so many months before `EXPOSURE`, with the height measured on its day."""
    day = born(months_ago)
    hand = reading(float(bone_months), age_today, sex, name, growth=GrowthInputs(**{"height_date": day} | inputs))
    study = replace(hand.study, exposure_date=day)
    return replace(hand, study=study, header_study=study)


def followed(*visits):
    return visits[-1], tuple(result_of(each) for each in visits[:-1])


def early_puberty():
    girl = 110, Sex.FEMALE, "Lin^Xiaoyu=林^小雨"
    parents = {"mother_cm": 158.0, "father_cm": 171.0, "reference": GrowthReference.CHINA}
    return followed(
        visit(20, 104, *girl, height_cm=129.5, weight_kg=27.0, tanner_stage=2, **parents),
        visit(10, 120, *girl, height_cm=136.4, weight_kg=31.5, tanner_stage=3),
        visit(0, 138, *girl, height_cm=143.8, weight_kg=37.2, tanner_stage=4, menarche=date(2026, 2, 2)),
    )


def short_boy():
    boy = 126, Sex.MALE, "Okafor^Daniel"
    treatment = {"treatment": Treatment.GROWTH_HORMONE, "treatment_start": date(2025, 4, 1)}
    clinic = (BodySize(date(2024, 3, 10), 114.6, 20.1), BodySize(date(2025, 9, 20), 123.0, 23.2))
    return followed(
        visit(12, 84, *boy, height_cm=118.2, weight_kg=21.6, mother_cm=163.0, father_cm=177.0),
        visit(0, 98, *boy, height_cm=127.4, weight_kg=25.0, tanner_stage=1, other_sizes=clinic, **treatment),
    )


def infant():
    clinic = (BodySize(date(2025, 9, 1), 60.1, 5.9),)
    sizes = {"height_cm": 70.4, "weight_kg": 8.4, "mother_cm": 165.0, "father_cm": 180.0}
    return followed(visit(0, 9, 10, Sex.FEMALE, "Novak^Ema", other_sizes=clinic, **sizes))


def mature():
    sizes = {"height_cm": 163.0, "weight_kg": 55.0, "mother_cm": 162.0, "father_cm": 178.0}
    return followed(visit(0, 210, 196, Sex.FEMALE, "Haddad^Leila", tanner_stage=5, menarche=date(2022, 5, 1), **sizes))


CASES = {"early_puberty": early_puberty, "short_boy": short_boy, "infant": infant, "mature": mature}

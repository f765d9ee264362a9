import numpy as np
import pytest

from di_desktop.clinical.standards.proposals import median_stage, propose, read_staging
from di_desktop.clinical.standards.registry import FINEST
from di_desktop.domain.patient import Sex
from di_desktop.domain.staging import StagingModel
from di_desktop.networks.description import shipped_version
from di_desktop.settings.folders import MODELS
from di_desktop.training.calibration.grades import read_ranges
from di_desktop.training.calibration.staging import StagedHand, fit_bones, fit_half_widths
from di_desktop.training.data.labels import DataError
from tests.reports.readings import assessment


def hands(count=400):
    """Every bone enters a stage each 15 months, with some scatter. The sexes' grades follow the boys' months."""
    random = np.random.default_rng(0)
    graded = []
    for months in random.uniform(30, 220, count):
        stages = {
            bone: int(np.clip((months + random.logistic(0, 4)) // 15, 1, len(FINEST.stage_labels(bone)) - 1))
            for bone in FINEST.bones
        }
        graded.append(StagedHand(assessment(months), {bone: (stage, stage) for bone, stage in stages.items()}, {}))
    return graded


def test_the_fit_finds_the_onsets_and_never_proposes_a_stage_that_no_grade_has():
    radius = fit_bones(hands())[Sex.MALE]["radius"]
    assert radius.onsets[2:13] == pytest.approx(15 * np.arange(3, 14), abs=4)
    assert radius.spread == pytest.approx(4, abs=0.8) and radius.onsets[0] < -100


def test_too_few_graded_hands_are_refused():
    with pytest.raises(DataError, match="60 hands"):
        fit_bones(hands(59))


def test_an_ulna_graded_1_may_be_absent_unless_another_table_says(tmp_path):
    graded, wrists = tmp_path / "graded.csv", tmp_path / "wrists.csv"
    graded.write_text("id,radius,ulna\n1,3,1\n2,3,1\n3,3,1\n4,9,7\n")
    wrists.write_text("id,hamate,ulna\n2,4,0\n3,4,1\n4,8,3\n5,8,3\n")
    ulnas = {id_: ranges["ulna"] for id_, ranges in read_ranges([graded, wrists]).items()}
    assert ulnas == {"1": (0, 1), "2": (0, 0), "3": (1, 1), "4": (7, 7), "5": (1, 12)}


def test_the_interval_follows_the_errors_size_and_covers_nine_in_ten():
    random = np.random.default_rng(0)
    months = random.uniform(40, 200, 3000)
    errors = random.normal(0, months / 30)
    young, middle, old = fit_half_widths({"rus_chn": list(zip(months, errors, strict=True))})["rus_chn"]
    assert young < middle < old
    assert (np.abs(errors) <= np.interp(months, (60, 120, 180), (young, middle, old))).mean() == pytest.approx(
        0.9, abs=0.02
    )


def proposed(hand):
    return {
        bone: median_stage(odds) for bone, odds in propose(hand, read_staging(MODELS, shipped_version())).odds.items()
    }


def test_a_joint_leads_its_own_bones():
    before, after = proposed(assessment(110)), proposed(assessment(110, pip3=170))
    assert after["middle_phalanx_3"] >= before["middle_phalanx_3"] + 2
    assert all(abs(after[bone] - before[bone]) <= 1 for bone in before if bone != "middle_phalanx_3")


@pytest.mark.parametrize(("sex", "mature"), [(Sex.MALE, 228), (Sex.FEMALE, 216)])
def test_the_shipped_staging_runs_from_an_absent_ulna_to_a_fused_hand(sex, mature):
    assert proposed(assessment(40, sex))["ulna"] == 0
    assert proposed(assessment(mature, sex)) == {bone: len(FINEST.stage_labels(bone)) - 1 for bone in FINEST.bones}


def test_nothing_is_proposed_for_an_infant_or_by_another_scorers_staging():
    assert propose(assessment(29), StagingModel("", {}, {})) is None
    assert read_staging(MODELS, "another") is None

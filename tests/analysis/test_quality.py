"""Spoiled images and tight fields, through the shipped weights."""

from dataclasses import replace

import numpy as np
import pytest

import di_desktop
from di_desktop.analysis.contrast import unit_range
from di_desktop.analysis.quality import WARNED_MOVE_MONTHS, faults
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.errors import RefusedError
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Plane
from di_desktop.domain.quality import Fault
from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.settings.folders import SAMPLE
from di_desktop.training.data.spoiling import SPOILERS, spoiled
from di_desktop.training.evaluation.untrained import UNTRAINED


@pytest.fixture(scope="module")
def pixels():
    return unit_range(Plane(read_radiograph(Source(SAMPLE)).pixels)).pixels


@pytest.fixture(scope="module")
def clean(analyser, pixels):
    return analyser.read(Radiograph(pixels), Sex.MALE)


def spoil(pixels, clean, name, strength):
    spoiler, random = (SPOILERS | UNTRAINED)[name], np.random.default_rng(1)
    return Radiograph(spoiled(Plane(pixels), clean.placement.hand, spoiler, strength, random).pixels)


def width(assessment):
    return np.diff(assessment.interval_months)[0]


def test_the_clean_sample_has_no_fault(clean):
    assert clean.faults == ()


@pytest.mark.parametrize("name", SPOILERS | UNTRAINED)
def test_a_spoiled_sample_keeps_its_age_or_says_that_something_is_wrong(analyser, pixels, clean, name):
    try:
        found = analyser.read(spoil(pixels, clean, name, 0.7), Sex.MALE)
    except RefusedError as error:
        assert "too poor" in str(error)
    else:
        assert found.faults or found.bone_age_months == pytest.approx(clean.bone_age_months, abs=6)


@pytest.mark.parametrize("name", ["grid moiré", "motion blur", "noise", "whites clipped", "rulers"])
def test_a_strong_fault_is_named_and_widens_the_interval(analyser, pixels, clean, name):
    found = analyser.score(spoil(pixels, clean, name, 1.0), replace(clean.placement, by_reader=True), Sex.MALE)
    assert SPOILERS[name].fault in found.faults
    assert width(found) > width(clean)


def test_the_worst_image_is_refused_for_its_fault_unless_the_reader_sets_the_rois(analyser, pixels, clean):
    radiograph = spoil(pixels, clean, "out of focus", 3.5)
    with pytest.raises(RefusedError, match=r"too poor.*blur"):
        analyser.score(radiograph, clean.placement, Sex.MALE)
    assert Fault.BLUR in analyser.score(radiograph, replace(clean.placement, by_reader=True), Sex.MALE).faults


def test_the_headers_flags_count_as_evidence():
    move, undecided, image = 0.9 * WARNED_MOVE_MONTHS, np.zeros(len(Fault), np.float32), Radiograph(np.zeros((1, 1)))
    assert faults(move, undecided, image) == ()
    assert faults(move, undecided, replace(image, is_lossy=True)) == (Fault.COMPRESSION,)
    assert faults(move, undecided, replace(image, has_burnt_in_text=True)) == (Fault.OVERLAY,)
    assert faults(0.3, undecided, replace(image, is_lossy=True, has_burnt_in_text=True)) == ()


@pytest.mark.parametrize(("roi", "beyond"), [("wrist", 0), ("wrist", 15), ("dip3", -5)])
def test_an_roi_at_the_edge_is_excluded_and_the_interval_widens(analyser, pixels, clean, roi, beyond):
    row = round(clean.placement.centres[INDEX[roi]].y) + beyond
    found = analyser.read(Radiograph(pixels[:row] if roi == "wrist" else pixels[row:]), Sex.MALE)
    assert found.placement.excluded == found.placement.outside == {roi}
    assert found.bone_age_months == pytest.approx(clean.bone_age_months, abs=4)
    assert width(found) > width(clean) and not found.faults


@pytest.mark.parametrize(
    ("name", "sex", "months"),
    [
        ("moire.png", "male", 179.3),
        ("wide_moire.png", "female", 124.3),
        ("photo_moire.jpg", "male", 70.4),
        ("jerk.png", "female", 95.3),
        ("motion.png", "male", 200.4),
        ("noise.png", "male", 69.5),
        ("rulers.png", "female", 89.3),
        ("capture_with_rulers.dcm", "female", 42.9),
    ],
)
def test_real_spoiled_radiographs(shared, name, sex, months):
    result = di_desktop.assess(shared / "faults" / name, sex=sex)
    said = " ".join([result["reason"] or "", *result["warnings"]])
    assert "appears to show" in said or result["bone_age_months"] == pytest.approx(months, abs=4)
    assert "joint" not in said


def test_a_real_radiograph_that_ends_at_the_radius(shared):
    result = di_desktop.assess(shared / "faults/tight_wrist.png", sex="male")
    assert result["bone_age_months"] == pytest.approx(179.3, abs=6)
    assert [roi["name"] for roi in result["rois"] if roi["score"] is None] == ["wrist"]
    assert ["Outside the image" in warning for warning in result["warnings"]] == [True]

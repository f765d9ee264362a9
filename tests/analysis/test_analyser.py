import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import ndimage

from di_desktop.analysis.analyser import Analyser
from di_desktop.analysis.torch_runner import TorchRunner
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.geometry import Point
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Plane
from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.networks.description import read_description
from di_desktop.settings.folders import MODELS, SAMPLE


@pytest.fixture(scope="module")
def sample():
    return read_radiograph(Source(SAMPLE))


@pytest.fixture(scope="module")
def plain(analyser, sample):
    return read(analyser, sample.pixels)


def read(analyser, pixels, aspect=1.0, sex=Sex.MALE):
    radiograph = Radiograph(np.ascontiguousarray(pixels, np.float32), aspect)
    location = analyser.locate(radiograph)
    return analyser.score(radiograph, location.hands[location.chosen], sex)


def test_the_sample_reads_as_a_boy_of_eleven_with_its_centres_on_its_joints(plain):
    assert plain.bone_age_months == pytest.approx(132, abs=9)
    assert plain.interval_months[0] < plain.bone_age_months < plain.interval_months[1]
    assert sum(score.weight for score in plain.scores) == pytest.approx(1, abs=1e-12)
    assert not plain.placement.warnings and not any(score.is_off_joint for score in plain.scores)
    joints = {"dip3": (404, 153), "pip5": (175, 390), "mcp2": (483, 440), "ip1": (680, 497), "wrist": (320, 828)}
    for name, place in joints.items():
        assert plain.placement.centres[INDEX[name]] == pytest.approx(place, abs=16)


def test_the_same_bones_are_younger_in_a_girl(analyser, sample, plain):
    assert 12 < plain.bone_age_months - read(analyser, sample.pixels, sex=Sex.FEMALE).bone_age_months < 36


CHANGES = {
    "mirrored": lambda pixels: pixels[:, ::-1],
    "upside down": lambda pixels: pixels[::-1, ::-1],
    "turned": lambda pixels: ndimage.rotate(pixels, 117, order=1),
    "inverted": lambda pixels: -pixels,
    "gamma": lambda pixels: pixels**0.7,
    "half size": lambda pixels: Plane(pixels).shrunk(2).pixels,
    "white field": lambda pixels: np.pad(pixels, ((300, 1500), (1400, 200)), constant_values=4000),
    "noisy wide field": lambda pixels: np.pad(pixels, 1000) + np.random.default_rng(0).normal(0, 6, (3000, 2820)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_same_hand_gives_the_same_age(analyser, sample, plain, change):
    changed = read(analyser, CHANGES[change](sample.pixels))
    assert changed.bone_age_months == pytest.approx(plain.bone_age_months, abs=2.5)
    assert changed.placement.hand.frame.is_mirrored == (change == "mirrored")
    assert changed.placement.is_inverted == (change == "inverted")


@pytest.mark.parametrize("place", [np.s_[415:417, 388:390], np.s_[720:722, 378:380], np.s_[40:90, 700:760]])
def test_stuck_pixels_and_a_blazing_marker_leave_the_age_alone(analyser, sample, plain, place):
    pixels = sample.pixels / 4
    pixels[place] = 65535
    assert read(analyser, pixels).bone_age_months == pytest.approx(plain.bone_age_months, abs=1)


def test_oblong_pixels_give_the_same_age_and_centres_in_stored_pixels(analyser, sample, plain):
    oblong = read(analyser, Plane(sample.pixels).shrunk((1, 2)).pixels, aspect=2)
    assert oblong.bone_age_months == pytest.approx(plain.bone_age_months, abs=1)
    assert np.array(oblong.placement.centres) * (1, 2) == pytest.approx(np.array(plain.placement.centres), abs=4)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda pixels: pixels * 0 + 7, "blank"),
        (lambda pixels: pixels[:1, :1], "blank"),
        (lambda pixels: np.random.default_rng(0).random(pixels.shape), "No hand"),
        (lambda pixels: pixels[:, 400:403], "No hand"),
        (lambda pixels: pixels[:700], "wrist is cut off"),
        (lambda pixels: pixels[240:], "Fingers are cut off"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(analyser, sample, damage, cause):
    with pytest.raises(RefusedError, match=cause):
        read(analyser, damage(sample.pixels))


def test_of_two_hands_the_left_is_read_and_the_other_offered(analyser, sample, plain):
    location = analyser.locate(Radiograph(np.hstack([sample.pixels[:, ::-1], sample.pixels])))
    assert (len(location.hands), location.chosen) == (2, 1)
    left = location.hands[1]
    assert np.array(left.centres) - (820, 0) == pytest.approx(np.array(plain.placement.centres), abs=5)
    assert "left hand was read" in str(left.warnings[0])


def test_of_two_left_hands_none_is_chosen(analyser, sample):
    location = analyser.locate(Radiograph(np.hstack([sample.pixels] * 2)))
    assert (len(location.hands), location.chosen) == (2, None)


def test_a_centre_dragged_off_its_joint_is_flagged(analyser, sample, plain):
    moved = analyser.score(sample, plain.placement.with_centre("mcp3", Point(385, 560)), Sex.MALE)
    assert [index for index, score in enumerate(moved.scores) if score.is_off_joint] == [INDEX["mcp3"]]


def test_an_excluded_roi_affects_no_other_score(analyser, sample, plain):
    without = replace(plain.placement, excluded=frozenset({"dip3"}))
    first = analyser.score(sample, without, Sex.MALE)
    second = analyser.score(sample, without.with_centre("dip3", Point(330, 820)), Sex.MALE)
    others = [index for name, index in INDEX.items() if name != "dip3"]
    assert [first.scores[index] for index in others] == [second.scores[index] for index in others]
    assert first.scores[INDEX["dip3"]].weight == 0
    assert sum(score.weight for score in first.scores) == pytest.approx(1)


def test_the_cpu_takes_over_from_a_device_that_fails(sample, plain):
    analyser = Analyser("cuda:99")
    assert (analyser.device_name, "CPU has taken over" in str(analyser.notice)) == ("CPU", True)
    assert read(analyser, sample.pixels) == plain


def test_the_cpu_takes_over_in_the_middle_of_the_work(sample, plain):
    analyser = Analyser("cpu")
    # Torch's meta device accepts the networks, and fails when a result is asked of it.
    analyser.engine.runner = TorchRunner("meta", MODELS, read_description())
    assert read(analyser, sample.pixels) == plain
    assert analyser.notice


def test_a_takeover_that_fails_never_scores_with_untrained_networks(sample, plain, tmp_path):
    analyser = Analyser("cpu", shutil.copytree(MODELS, tmp_path / "models"))
    analyser.engine.runner = TorchRunner("meta", MODELS, read_description())
    (tmp_path / "models/scorer.safetensors").unlink()
    for _ in range(2):
        with pytest.raises(ProductError, match="missing or damaged"):
            analyser.score(sample, plain.placement, Sex.MALE)


def test_a_model_without_calibration_names_the_cure():
    with pytest.raises(ProductError, match="di-train calibrate"):
        Analyser("cpu", description=replace(read_description(), calibration=None))


def test_an_unknown_device_is_an_error():
    with pytest.raises(ProductError, match="no device called gpu"):
        Analyser("gpu")


@pytest.mark.skipif(not (torch.cuda.is_available() or torch.mps.is_available()), reason="needs a GPU")
def test_a_gpu_gives_the_cpus_age(sample, plain):
    analyser = Analyser()
    assert read(analyser, sample.pixels).bone_age_months == pytest.approx(plain.bone_age_months, abs=0.1)
    assert analyser.notice is None

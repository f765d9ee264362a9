import csv
from contextlib import redirect_stdout
from io import StringIO

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.registry import FINEST
from di_desktop.clinical.standards.tw3 import TW3_RUS
from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Plane
from di_desktop.domain.typical_hand import typical_placement
from di_desktop.imaging.atlas import Atlas
from di_desktop.settings.folders import SAMPLE
from di_desktop.training.atlas.choosing import PLATE_MONTHS, for_age, for_stage, graded_span, reach_months
from di_desktop.training.atlas.pictures import DIGIT_ROUNDS, WHOLE_ROUNDS
from di_desktop.training.atlas.registration import best_average, blurred, grid, registered, sampled
from di_desktop.training.atlas.shapes import forearm, square
from di_desktop.training.data.hands import LabelledHand, read_image
from di_desktop.training.data.labels import Label
from di_desktop.training.main import main

ELEVEN_YEARS = [f"a{number}" for number in range(12)]
FIVE_YEARS = [f"b{number}" for number in range(11)]
SIDE = 420


def labels(prefix, ages):
    return [Label(f"{prefix}{number}", months, True) for number, months in enumerate(ages)]


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def test_the_ages_are_those_of_the_plates(shared):
    rows = list(csv.DictReader((shared / "clinical/gp_standards.csv").read_text().splitlines()))
    for sex in Sex:
        assert list(PLATE_MONTHS[sex]) == [int(row["skeletal_age_months"]) for row in rows if row["sex"] == sex]


@given(st.sampled_from(PLATE_MONTHS[Sex.MALE]), *[st.lists(st.integers(-12, 12), max_size=60)] * 2)
def test_the_chosen_hands_lie_near_the_age_and_around_it(months, sharp, small):
    chosen = for_age(labels("sharp", np.add(sharp, months)), labels("small", np.add(small, months)), months)
    offsets = [label.months - months for label in chosen]
    assert len(set(chosen)) == len(chosen) and all(abs(offset) <= reach_months(months) for offset in offsets)
    assert len(chosen) < 12 or abs(np.mean(offsets)) <= reach_months(months) / 4


def test_small_hands_only_fill_up():
    small = labels("small", [120] * 50)
    enough, few = labels("sharp", [116, 124] * 7), labels("sharp", [120] * 3)
    assert set(for_age(enough, small, 120)) == set(enough)
    assert for_age(few, small, 120) == few + small[:24]


def test_a_coarser_stage_spans_the_finer_ones_that_fall_in_it():
    assert graded_span(FINEST, "radius", 6) == (6, 6)
    assert graded_span(CHN, "radius", 5) == (5, 6)
    assert graded_span(TW3_RUS, "radius", 8) == (10, 14)
    assert graded_span(CHN, "capitate", 4) == (4, 4)


def test_only_a_sure_grade_counts():
    first, second, infant, unsure = hands = labels("", [40, 50, 20, 60])
    ranges = [(1, 1), (2, 2), (2, 2), (2, 12)]
    graded = {label.id: {"radius": own} for label, own in zip(hands, ranges, strict=True)}
    assert for_stage([], hands, graded, "radius", (2, 2)) == [second]
    assert for_stage([], hands, graded, "radius", (1, 1)) == []
    graded[unsure.id] = graded[infant.id] = {"radius": (0, 0)}
    assert for_stage([], hands, graded, "radius", (1, 1)) == [first]


@pytest.fixture(scope="module")
def sample(analyser):
    radiograph = read_image(SAMPLE)
    return Plane(radiograph.pixels.astype(np.float32)), analyser.locate(radiograph).hands[0].hand


@pytest.mark.parametrize("rounds", [DIGIT_ROUNDS, WHOLE_ROUNDS._replace(side=64)])
def test_registering_removes_the_ghosts_of_bent_copies(sample, rounds):
    plane, hand = sample
    joint, random = plane.view(hand.patches[INDEX["mcp3"]], 128), np.random.default_rng(0)
    bends = [cv2.resize(random.normal(0, 4, (3, 3, 2)).astype(np.float32), (128, 128)) for _ in range(6)]
    copies = [sampled(joint, grid(128) + sign * bend) for bend in bends for sign in (1, -1)]

    def sharpness(image):
        return (image - blurred(image, 3)).std()

    assert sharpness(np.mean(copies, axis=0)) < 0.75 * sharpness(joint)
    assert sharpness(np.mean(registered(copies, rounds), axis=0)) > 0.9 * sharpness(joint)


def test_a_marker_a_speck_and_a_failed_registration_leave_no_trace(sample):
    plane, hand = sample
    joint = plane.view(hand.patches[INDEX["mcp3"]], 128) / 1023
    images = [
        joint + np.random.default_rng(seed).normal(0, 0.005, joint.shape).astype(np.float32) for seed in range(12)
    ]
    images[0][20:40, 20:40], images[1][90, 90], images[2] = 2, 2, np.roll(joint, 15, axis=0)
    mean, shares = best_average(images, 10, 64, 8)
    assert np.abs(mean - joint).max() < 0.02
    assert shares.sum() == pytest.approx(1) and shares.max() <= 0.1001 and shares[2] < 0.01


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("turn", [-0.3, 0.0, 0.2])
def test_the_forearm_is_followed(turn, mirror):
    hand = typical_placement(square(500).adjusted(0.5, turn=0.4, mirror=mirror)).hand
    truth = hand.patches[INDEX["wrist"]].adjusted(turn=turn)
    shafts = np.sin(25 * truth.from_pixels(grid(500))[..., 0])
    found = forearm(LabelledHand(Label("1", 100, True), Plane(shafts), hand))
    assert np.allclose(found.axes, truth.axes, atol=0.03 * truth.side)


@pytest.fixture(scope="module")
def arguments(sample, tmp_path_factory):
    """Copies of the sample, turned, mirrored and lettered. One has an image, centres and grades, but no label."""
    folder, (plane, hand), random = tmp_path_factory.mktemp("hands"), sample, np.random.default_rng(0)
    ids, centres = [*ELEVEN_YEARS, *FIVE_YEARS, "validation"], []
    for number, id_ in enumerate(ids):
        frame = hand.frame.adjusted(random.uniform(1.7, 1.9), random.uniform(-0.3, 0.3), mirror=number % 3 == 0)
        pixels = (plane.view(frame, SIDE) / 4).astype(np.uint8)
        cv2.putText(pixels, "L", (50, 110), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 255, 4)
        Image.fromarray(pixels).save(folder / f"{id_}.png")
        centres.append([id_, *(frame.from_pixels(hand.centres) + 0.5 + random.normal(0, 0.003, (17, 2))).ravel()])
    tables = {
        "labels": [["id", "boneage", "male"], *([id_, 132 if id_ in ELEVEN_YEARS else 60, True] for id_ in ids[:-1])],
        "landmarks": [["id", *(f"{roi.name}_{axis}" for roi in ROIS for axis in "xy")], *centres],
        "stages": [["id", "proximal_phalanx_3"], *([id_, 6 if id_ in ELEVEN_YEARS else 4] for id_ in ids)],
    }
    options = ["atlas", "--images", folder, "--sharp-images", folder, "--third-on-index", "--device", "cpu"]
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        options += [f"--{name}", folder / f"{name}.csv"]
    return list(map(str, options))


@pytest.fixture(scope="module")
def made(arguments, tmp_path_factory):
    folder = tmp_path_factory.mktemp("atlas")
    with redirect_stdout(StringIO()) as output:
        assert main([*arguments, "--out", str(folder)]) == 0
    return Atlas(folder), folder, output.getvalue()


def test_only_an_age_or_a_stage_with_enough_labelled_hands_gets_a_picture(made):
    atlas, folder, _ = made
    assert [(plate.months, plate.whole.hands, plate.whole.mean_months) for plate in atlas.plates(Sex.MALE)] == [
        (132, 10, 132)
    ]
    assert not atlas.plates(Sex.FEMALE)
    assert atlas.stage(FINEST.key, "proximal_phalanx_3", 4) is None
    assert set((folder / "hands.txt").read_text().split()) == set(ELEVEN_YEARS)


def test_the_average_of_copies_is_their_original_without_the_letter(made, sample):
    atlas, (plane, hand) = made[0], sample
    plate = atlas.nearest(Sex.MALE, 132)
    whole = Plane(atlas.pixels(plate.whole))
    average, original = whole.view(plate.hand.frame.adjusted(1.3), 200), plane.view(hand.frame.adjusted(1.3), 200)
    assert likeness(average, original) > 0.9
    assert whole.pixels[:250, :200].max() == 0
    assert not plate.hand.frame.is_mirrored


def test_digit_iii_shows_the_joint_that_was_graded(made):
    atlas = made[0]
    joints = atlas.nearest(Sex.MALE, 132).joints
    for standard in (FINEST, CHN, TW3_RUS):
        picture = atlas.stage(standard.key, "proximal_phalanx_3", standard.from_finest("proximal_phalanx_3")[6])
        assert likeness(atlas.pixels(picture), atlas.pixels(joints["mcp2"])) > 0.99
        assert likeness(atlas.pixels(picture), atlas.pixels(joints["mcp3"])) < 0.9


def test_the_command_prints_how_the_networks_read_each_hand(made, analyser):
    atlas, folder, output = made
    months = analyser.read(read_image(folder / atlas.nearest(Sex.MALE, 132).whole.file), Sex.MALE).bone_age_months
    assert f"| 132 | 10 | 132.0 | {months:.1f} | {months - 132:+.1f} |" in output


def test_an_earlier_atlas_is_not_overwritten(made, arguments, capsys):
    assert main([*arguments, "--out", str(made[1])]) == 1
    assert "is not empty" in capsys.readouterr().err


def test_too_few_hands_make_no_atlas(arguments, tmp_path, capsys):
    (tmp_path / "few.csv").write_text("id,boneage,male\na1,132,True\n")
    assert main([*arguments, "--labels", str(tmp_path / "few.csv"), "--out", str(tmp_path / "atlas")]) == 1
    assert "No age has the 12 hands" in capsys.readouterr().err
    assert not (tmp_path / "atlas").exists()

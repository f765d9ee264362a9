"""The shipped atlas, and its loader."""

import csv
import shutil

import numpy as np
import pytest

from di_desktop.clinical.standards.registry import FINEST, STAGING
from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.errors import ProductError
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Plane
from di_desktop.domain.standards import GREULICH_PYLE
from di_desktop.imaging.atlas import ATLAS, INDEX_FILE, Atlas, shipped_atlas
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source


@pytest.fixture(scope="module")
def atlas():
    return shipped_atlas()


def plates(atlas):
    return [plate for sex in Sex for plate in atlas.plates(sex)]


def stage_pictures(atlas, standard, bone):
    return [atlas.stage(standard.key, bone, stage) for stage in range(len(standard.stage_labels(bone)))]


def test_every_picture_averages_ten_hands_and_no_other_is_shipped(atlas):
    pictures = {picture for plate in plates(atlas) for picture in (plate.whole, *plate.joints.values())}
    for standard in STAGING.values():
        pictures |= {picture for bone in standard.bones for picture in stage_pictures(atlas, standard, bone) if picture}
    assert min(picture.hands for picture in pictures) >= 10
    assert {ATLAS / picture.file for picture in pictures} == set(ATLAS.rglob("*.jpg"))
    assert sum(path.stat().st_size for path in ATLAS.rglob("*") if path.is_file()) <= 15e6


def test_no_validation_hand_is_in_it(shared):
    used = set((ATLAS / "hands.txt").read_text().split())
    training, validation = (
        {row["id"] for row in csv.DictReader((shared / "rsna" / name).read_text().splitlines())}
        for name in ("train.csv", "validation.csv")
    )
    assert len(used) > 1000 and used <= training and not used & validation


def test_a_plate_has_all_joints_and_hands_of_its_own_age(atlas):
    for plate in plates(atlas):
        assert list(plate.joints) == [roi.name for roi in ROIS]
        assert all(abs(picture.mean_months - plate.months) <= 4 for picture in (plate.whole, *plate.joints.values()))


def test_a_plate_is_an_upright_left_hand_on_a_black_background(atlas):
    for plate in plates(atlas):
        pixels, frame = atlas.pixels(plate.whole), plate.hand.frame
        assert not frame.is_mirrored and abs(frame.down.x) < 0.02 * frame.down.y
        x, y = np.round(plate.hand.centres[INDEX["carpus"]]).astype(int)
        assert pixels.dtype == np.uint8 and pixels[y, x] > 60
        assert max(pixels[:8].max(), pixels[:, :8].max(), pixels[:, -8:].max(), pixels[:150, :150].max()) <= 2


@pytest.mark.parametrize(("sex", "months"), [(Sex.MALE, 60), (Sex.FEMALE, 132)])
def test_the_networks_find_the_stored_centres_and_read_about_the_plates_age(atlas, analyser, sex, months):
    plate = atlas.nearest(sex, months)
    assessment = analyser.read(read_radiograph(Source(ATLAS / plate.whole.file)), sex)
    distances = np.linalg.norm(np.subtract(assessment.placement.hand.centres, plate.hand.centres), axis=1)
    assert distances.max() < 0.025 * plate.hand.length
    assert assessment.bone_age_months == pytest.approx(months, abs=9)


@pytest.mark.parametrize("name", ["dip3", "pip5", "mcp3", "cmc1", "wrist"])
def test_a_joints_frame_shows_the_same_part_of_the_whole_hand(atlas, name):
    plate = atlas.nearest(Sex.MALE, 108)
    whole, joint = Plane(atlas.pixels(plate.whole)), atlas.pixels(plate.joints[name])
    frame = plate.joints[name].frame(plate.hand.patches[INDEX[name]])

    def likeness(**change):
        return np.corrcoef(whole.view(frame.adjusted(**change), len(joint)).ravel(), joint.ravel())[0, 1]

    assert likeness() > max(0.8, likeness(scale=0.85), likeness(scale=1.15), likeness(mirror=True))


def test_the_nearest_plate(atlas):
    assert [atlas.nearest(Sex.MALE, months).months for months in (0, 143.9, 144, 144.1, 300)] == [
        12,
        138,
        138,
        150,
        228,
    ]
    assert atlas.nearest(Sex.FEMALE, 143).months == 144


def test_later_stages_come_from_older_hands(atlas):
    for standard in STAGING.values():
        for bone in standard.bones:
            months = [picture.mean_months for picture in stage_pictures(atlas, standard, bone) if picture]
            assert len(months) >= 4 and np.corrcoef(months, range(len(months)))[0, 1] > 0.9, (standard.name, bone)


def test_a_stage_without_enough_hands_has_no_picture(atlas):
    assert atlas.stage(FINEST.key, "radius", 6)
    assert atlas.stage(FINEST.key, "radius", 0) is None
    assert atlas.stage(FINEST.key, "capitate", 5) is None
    assert atlas.stage(GREULICH_PYLE, "radius", 6) is None


def test_a_missing_or_damaged_file_is_named(tmp_path):
    with pytest.raises(ProductError, match=INDEX_FILE):
        Atlas(tmp_path)
    (tmp_path / INDEX_FILE).write_text('{"plates": 3}')
    with pytest.raises(ProductError, match=INDEX_FILE):
        Atlas(tmp_path)
    shutil.copy(ATLAS / INDEX_FILE, tmp_path)
    atlas = Atlas(tmp_path)
    picture = atlas.nearest(Sex.MALE, 120).whole
    (tmp_path / picture.file).parent.mkdir(parents=True)
    (tmp_path / picture.file).write_bytes((ATLAS / picture.file).read_bytes()[:5000])
    with pytest.raises(ProductError, match=r"hand\.jpg"):
        atlas.pixels(picture)

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import ImageColor

from di_desktop.domain.geometry import Frame
from di_desktop.domain.messages import Message
from di_desktop.domain.radiograph import Radiograph, Window
from di_desktop.reports.annotated import annotated_radiograph, caption, captioned
from di_desktop.reports.build import build_report
from di_desktop.reports.pictures import GROUP_COLOURS, display_greys, patch_picture
from tests.reports.readings import placement, radiograph, reading


def where(picture, group):
    return np.argwhere((picture == ImageColor.getrgb(GROUP_COLOURS[group])).all(axis=2)).mean(axis=0)


def test_a_window_is_a_ramp_or_its_curve():
    pixels, window = np.array([[-5, 0, 20, 100, 900]], np.float32), Window(Message(""), 0, 100)
    assert display_greys(pixels, window).tolist() == [[0, 0, 51, 255, 255]]
    curve = np.array([0, 0.8, 0.9, 0.9, 0.9, 1], np.float32)
    assert display_greys(pixels, replace(window, curve=curve)).tolist() == [[0, 0, 204, 255, 255]]


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_patch_is_never_mirrored(mirrored):
    patch = patch_picture(radiograph(), Frame.upright((400, 400), (0, -1), 100, mirrored), 32)
    assert (patch.shape, patch[0, 0], patch[-1, -1]) == ((32, 32), 0, 255)


def test_an_inverted_patch_shows_bone_bright_and_the_outside_black():
    assert (
        patch_picture(radiograph(), Frame.upright((400, 400), (0, -1), 100, False), 32, is_inverted=True)[0, 0] == 255
    )
    assert not patch_picture(radiograph(), Frame.upright((-900, 0), (0, -1), 100, False), 32, is_inverted=True).any()


@pytest.mark.parametrize("up", [(0, -1), (1, 0), (0, 1), (-1, 0)])
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_hand_is_fingers_up_with_its_thumb_on_its_own_side(up, mirrored):
    picture = annotated_radiograph(build_report(reading(placed=placement(up, mirrored))), radiograph())
    rows, columns = zip(*(where(picture, group) for group in "ABCD"), strict=True)
    assert list(rows) == sorted(rows)
    assert (columns[0] < columns[3]) == mirrored


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_knuckle_has_its_label_above_it_and_none_beside_it(mirrored):
    report = build_report(reading(placed=placement(mirrored=mirrored)))
    row = next(row for row in report.rois if row.roi.name == "mcp3")
    picture = annotated_radiograph(replace(report, rois=(row,)), Radiograph(np.zeros((800, 800), np.float32)))
    down, across = np.argwhere((picture == 255).all(axis=2)).mean(axis=0) - where(picture, "C")
    assert down < -20
    assert abs(across) < 5


def test_without_the_identity_all_but_the_hand_is_blank():
    labelled = Radiograph(np.ones((800, 800), np.float32) + np.eye(800, dtype=np.float32))
    labelled.pixels[550:, :300] = 9
    plain, anonymous = (
        annotated_radiograph(build_report(reading(), anonymous=flag), labelled) for flag in (False, True)
    )
    assert (plain[-10, 5].tolist(), anonymous[-10, 5].tolist()) == ([255] * 3, [0] * 3)


def test_the_caption_grows_with_the_warnings():
    picture = np.full((100, 100, 3), 7, np.uint8)
    short, long = (
        captioned(picture, caption(build_report(reading(image_warnings=warnings))), "zh_CN")
        for warnings in ((), (Message("Check this. " * 30),))
    )
    assert 100 < len(short) < len(long) - 100
    assert long[100:].any()
    assert not long[100:, -8:].any()


@pytest.mark.parametrize("confused", [((0.11, 0.89, 0), (0.11, 0.89, 0)), ((0.29, 0.71, 0), (0.29, 0.71, 0))])
def test_the_groups_differ_without_red_or_green_cones(confused):
    seen = [
        np.array([*confused, (0, 0, 1)]) @ (np.array(ImageColor.getrgb(c)) / 255) ** 2.2 for c in GROUP_COLOURS.values()
    ]
    assert min(np.abs(a ** (1 / 2.2) - b ** (1 / 2.2)).max() for a, b in combinations(seen, 2)) > 0.25

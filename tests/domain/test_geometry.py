import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.domain.anatomy import CHN_ROIS, GROUP_EDGES, INDEX, JOINT_EDGES, ROIS
from di_desktop.domain.geometry import Frame, Hand, Point
from di_desktop.domain.plane import Plane
from di_desktop.domain.typical_hand import typical_placement

angles, aspects = st.floats(0, 2 * np.pi), st.floats(0.5, 2)


def hand_at(angle=0.0, mirrored=False, aspect=1.0):
    frame = Frame.upright((400, 300), (0, -1), 250, mirrored, aspect).adjusted(turn=angle)
    return typical_placement(frame, aspect)


def test_the_anatomy_is_the_designs():
    assert (len(ROIS), len(CHN_ROIS), sum(len(roi.chn_bones) for roi in ROIS)) == (17, 11, 14)
    assert [ROIS[INDEX[name]].label for name in ("ip1", "pip3", "carpus", "wrist")] == ["A1", "B3", "D1", "D2"]
    assert (len(JOINT_EDGES), len(GROUP_EDGES)) == (16, 31)


def test_an_upright_left_hand_keeps_the_images_axes():
    assert Frame.upright((5, 7), (0, -3), 10, mirrored=False).corners == pytest.approx(
        np.array([(0, 2), (10, 2), (10, 12), (0, 12)])
    )


@given(angles, st.booleans(), aspects)
def test_patches_lie_alike_on_the_hand_however_it_is_stored(angle, mirrored, aspect):
    plain, stored = hand_at().hand, hand_at(angle, mirrored, aspect).hand
    assert stored.frame.is_mirrored == mirrored
    assert stored.length == pytest.approx(plain.length)
    assert stored.frame.side == pytest.approx(plain.length)
    for a, b in zip(plain.patches, stored.patches, strict=True):
        assert stored.frame.from_pixels(b.corners) == pytest.approx(plain.frame.from_pixels(a.corners))


def test_moving_an_roi_shifts_its_patch_and_no_other():
    placement = hand_at()
    moved = placement.with_centre("dip3", Point(10, 20))
    changed = [roi.name for roi, a, b in zip(ROIS, placement.patches, moved.patches, strict=True) if a != b]
    assert changed == ["dip3"] == list(moved.moved)
    assert moved.patches[INDEX["dip3"]].axes == pytest.approx(placement.patches[INDEX["dip3"]].axes)


@given(angles, st.booleans(), aspects, st.integers(8, 96))
def test_a_cut_shows_the_stored_pixels_under_its_frame(angle, mirrored, aspect, side):
    frame = Frame.upright((203.3, 188.6), (0, -1), 90, mirrored, aspect).adjusted(turn=angle)
    line = (np.arange(side) + 0.5) / side - 0.5
    expected = frame.to_pixels(np.stack(np.meshgrid(line, line), axis=2))
    for axis, ramp in enumerate(np.meshgrid(*[np.arange(400, dtype=np.float32)] * 2)):
        assert np.abs(Plane(ramp).view(frame, side) - expected[..., axis])[1:-1, 1:-1].max() < 0.2


def test_a_frame_beside_the_image_shows_the_outside_grey():
    frame = Frame.upright((-500, 9000), (1, 1), 40, mirrored=False)
    assert (Plane(np.ones((50, 60), np.float32)).view(frame, 16, outside=0.25) == 0.25).all()


def test_centres_on_one_spot_still_give_a_frame():
    assert np.isfinite(Hand.of(np.ones((17, 2))).frame.corners).all()

import operator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QMenu

from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.geometry import Frame, Point
from di_desktop.domain.typical_hand import typical_placement
from di_desktop.ui.panel.joints import JOINT, SCORE
from di_desktop.ui.viewer.camera import Camera
from di_desktop.ui.viewer.placing import placement_through
from di_desktop.ui.viewer.pyramid import Pyramid
from tests.imaging.builders import dicom_bytes, write
from tests.reports import readings

angles, aspects = st.floats(0, 359), st.floats(0.5, 2)
cameras = st.builds(Camera, st.just(Point(300, 200)), aspects, st.floats(0.1, 8), angles)


def hand_frame(degrees, is_mirrored, aspect):
    up = (np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))
    return Frame.upright((500, 400), up, 300, is_mirrored, aspect)


@given(cameras, st.floats(0.3, 3))
def test_zooming_keeps_the_point_under_the_mouse_and_never_mirrors(camera, factor):
    zoomed = camera.zoomed(factor, (80, -30))
    assert zoomed.to_image((80, -30)) == pytest.approx(camera.to_image((80, -30)))
    assert np.linalg.det(zoomed.axes) > 0


@given(angles, st.booleans(), aspects)
def test_fingers_point_up(degrees, is_mirrored, aspect):
    frame = hand_frame(degrees, is_mirrored, aspect)
    right, down = -np.array(frame.down) @ Camera(Point(0, 0), aspect).fingers_up(frame).axes
    assert abs(np.degrees(np.arctan2(right, -down))) <= 25.001


@given(cameras)
def test_the_pixels_lie_where_the_overlay_does_at_every_zoom(camera):
    columns, rows = np.meshgrid(np.arange(601, dtype=np.float32), np.arange(403, dtype=np.float32))
    seen = [Pyramid(ramp).seen_by(camera, 9, 7)[2, 6] for ramp in (columns, rows)]
    assert seen == pytest.approx(camera.to_image((2, -1)), abs=0.05 / min(camera.zoom, 1))


@given(angles, st.booleans(), aspects)
def test_three_clicks_lay_an_average_hand_on_itself(degrees, is_mirrored, aspect):
    centres = typical_placement(hand_frame(degrees, is_mirrored, aspect), aspect).centres
    placed = placement_through(*(centres[INDEX[name]] for name in ("wrist", "dip3", "ip1")), aspect)
    assert np.array(placed.centres) == pytest.approx(np.array(centres))


def test_viewing_tools_change_the_picture_and_never_the_reading(reader):
    viewer, before = reader.window.viewer, reader.reading
    pictures = [viewer.grab().toImage()]
    for key in "wtzr":
        reader.press(key)
        reader.drag(QPoint(30, 300), 40, 25)
        pictures.append(viewer.grab().toImage())
    for key in "fipgo":
        reader.press(key)
        pictures.append(viewer.grab().toImage())
    assert all(first != second for first, second in pairwise(pictures))
    assert reader.reading is before


def test_stored_windows_are_offered_by_name(empty, tmp_path):
    tags = {"WindowCenter": [2000, 1500], "WindowWidth": [4000, 2500], "WindowCenterWidthExplanation": ["A&B", "Soft"]}
    empty.open(write(tmp_path / "a.dcm", dicom_bytes(**tags)))
    viewer = empty.window.viewer
    viewer.customContextMenuRequested.emit(QPoint(5, 5))
    menu = viewer.findChild(QMenu)
    (soft,) = (action for action in menu.actions() if "Soft" in action.text())
    soft.trigger()
    menu.close()
    assert viewer.levels is empty.editor.radiograph.windows[1]
    empty.command("next_window")
    assert viewer.levels is empty.editor.radiograph.windows[2]


def test_a_moving_view_has_the_greys_of_a_resting_one(reader):
    viewer = reader.window.viewer
    viewer.set_levels(replace(viewer.levels, low=500, high=1000, curve=np.linspace(0, 1, 99, dtype="f4") ** 2))
    reader.press("o")
    resting = viewer.grab().toImage()
    viewer.zoom(1)
    moving = viewer.grab().toImage()
    spots = [reader.spot((step, step)) for step in range(200, 600, 25)]
    greys = [[picture.pixelColor(spot).red() for spot in spots] for picture in (resting, moving)]
    assert (greys[0][0], greys[0][-1]) == (0, 255)
    assert greys[1] == pytest.approx(greys[0], abs=6)


def test_a_click_selects_without_moving_and_rows_and_rois_select_each_other(reader):
    table = reader.window.panel.joints.table
    reader.drag(reader.spot_of("mcp2") + QPoint(4, 3), 1, 1)
    assert ([item.text(0) for item in table.selectedItems()], reader.reading.placement.moved) == (["C2"], set())
    table.setCurrentItem(table.topLevelItem(INDEX["ip1"]))
    assert reader.editor.selection == "ip1"


def test_hidden_rois_cannot_be_dragged(reader):
    reader.press("o")
    reader.drag(reader.spot_of("mcp2"), 30, 0)
    assert not reader.reading.placement.moved


def test_arrows_follow_the_screen_on_a_turned_hand_and_undo_as_one(empty):
    empty.show(readings.reading(placed=readings.placement(up=(-1, 0))))
    assert empty.spot_of("dip3").y() < empty.spot_of("wrist").y() - 200
    before = empty.spot_of("pip3")
    empty.click(before)
    empty.press(*[Qt.Key.Key_Up] * 3, modifier=Qt.KeyboardModifier.ShiftModifier)
    moved = empty.spot_of("pip3") - before
    assert (moved.x(), moved.y() < -5) == (0, True)
    empty.command("undo")
    assert not empty.reading.placement.moved


def test_the_view_closes_in_on_a_small_hand_in_a_wide_field(empty):
    empty.show(readings.reading(placed=typical_placement(Frame.upright((150, 600), (0, -1), 120, False))))
    view = empty.window.viewer.rect()
    top, bottom = empty.spot_of("dip3"), empty.spot_of("wrist")
    assert view.contains(top) and view.contains(bottom)
    assert bottom.y() - top.y() > view.height() / 2


def test_an_roi_cannot_leave_the_image(reader):
    reader.drag(reader.spot_of("dip3"), 0, -600)
    assert reader.reading.placement.centres[INDEX["dip3"]].y == 0


def test_with_the_identity_hidden_two_children_look_alike(empty):
    first = readings.reading()
    second = replace(
        first,
        patient=replace(first.patient, name="Other^Child", id="2"),
        study=replace(first.study, accession_number="3", institution="Elsewhere"),
    )

    def looks():
        for reading in (first, second):
            empty.show(replace(reading, header_patient=reading.patient, header_study=reading.study))
            empty.settle()
            empty.wait_until(lambda: not empty.window.panel.joints._drawing.isActive())  # its thumbnails
            empty.window.worklist.hide()  # it numbers the studies
            yield empty.window.grab().toImage()

    assert not operator.eq(*looks())
    empty.command("hide_identity")
    assert operator.eq(*looks())


@pytest.mark.parametrize("labels", ["", "l"])
def test_the_marks_leave_every_joint_uncovered(reader, labels):
    viewer = reader.window.viewer
    reader.press("n", *labels)
    marked = viewer.grab().toImage()
    reader.press("o")
    bare = viewer.grab().toImage()
    for name in INDEX:
        joint = QRect(-7, -4, 15, 9).translated(reader.spot_of(name))
        assert marked.copy(joint) == bare.copy(joint), name
    assert marked != bare


def test_all_17_joints_are_listed_at_once_on_a_laptop_in_years_and_months(reader):
    reader.window.resize(1350, 700)
    reader.settle()
    table = reader.window.panel.joints.table
    last = table.topLevelItem(INDEX["wrist"])
    assert table.viewport().rect().contains(table.visualItemRect(last))
    assert last.text(SCORE) == "10 y 0 m"


def test_only_a_change_that_matters_shows_the_former_age(empty):
    before = readings.reading(120)
    moved = before.placement.with_centre("dip3", Point(400, 200))
    empty.show(readings.rescored(before, moved, dip3=121, dip2=122.4, wrist=126))
    table = empty.window.panel.joints.table
    remarks = {name: table.topLevelItem(index).text(JOINT).partition("\n")[2] for name, index in INDEX.items()}
    assert {name: text for name, text in remarks.items() if text} == {
        "dip3": "moved, was 10 y 0 m",
        "wrist": "was 10 y 0 m",
    }

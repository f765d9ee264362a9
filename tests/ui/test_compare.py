"""The computed atlas and the earlier hand beside the patient, worked by keyboard."""

from datetime import date

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.anatomy import ROI_OF_BONE, ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Frame, Hand, Point
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.radiograph import Radiograph, Window
from di_desktop.domain.reading import FinalChoice
from di_desktop.domain.standards import Origin
from di_desktop.domain.typical_hand import typical_placement
from di_desktop.imaging.atlas import Atlas, shipped_atlas
from di_desktop.ui.compare import comparison as comparing
from di_desktop.ui.compare.alignment import Alignment
from di_desktop.ui.compare.tiles import Average, Cut
from di_desktop.ui.viewer.camera import Camera
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.follow_up import link
from tests.reports import readings
from tests.ui.keys import keys


def lying(degrees, side, is_mirrored, aspect):
    up = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return typical_placement(Frame.upright((500, 400), up, side, is_mirrored, aspect), aspect)


hands = st.builds(lying, st.floats(0, 359), st.floats(200, 2000), st.booleans(), st.floats(0.5, 2))


@given(hands, hands, st.floats(0.1, 4), st.floats(0, 359))
def test_like_hands_coincide_on_screen_however_they_are_stored(own, other, zoom, degrees):
    camera = Camera(Point(450, 380), own.hand.pixel_aspect, zoom, degrees)
    following = Alignment.of(own, other).following(camera)
    assert following.to_screen(other.centres) == pytest.approx(camera.to_screen(own.centres), abs=1e-4)


def test_a_joint_in_the_middle_of_one_view_is_in_the_middle_of_the_other():
    other = readings.placement()
    own = other.with_centre("ip1", Point(700, 350))
    for ours, theirs in zip(own.centres, other.centres, strict=True):
        assert Alignment.of(own, other).following(Camera(ours)).centre == pytest.approx(theirs, abs=0.01)


def said(reader):
    return reader.window.area.reference.accessibleDescription()


def captions(tiles):
    return [tile.caption for tile in tiles.tiles]


def greys(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    rows = np.array(image.constBits()).reshape(image.height(), -1)
    return rows[100:-100, : image.width() // 4 * 4 - 4]


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


@pytest.mark.parametrize(
    ("axes", "aspect", "is_inverted"),
    [([[-1, 0], [0, 1]], 1, False), ([[0, 1], [-1, 0]], 1, True), ([[0, 0.5], [1, 0]], 2, False)],
    ids=["right hand", "turned and inverted", "turned right hand in oblong pixels"],
)
def test_a_plate_stored_in_any_way_looks_like_itself(empty, axes, aspect, is_inverted):
    plate = shipped_atlas().nearest(Sex.MALE, 120)
    pixels = shipped_atlas().pixels(plate.whole).astype(np.float32)
    corners = np.array([(0, 0), pixels.shape[::-1]]) @ axes
    shift, size = -corners.min(axis=0), np.ptp(corners, axis=0).astype(int).tolist()
    pixels = cv2.warpAffine(pixels, np.column_stack([np.transpose(axes), shift]).astype(float), size)
    hand = Hand.of(np.array(plate.hand.centres) @ axes + shift, aspect)
    reading = readings.reading(120, placed=Placement(hand, hand.centres, is_inverted=is_inverted))
    window = Window(msg("Automatic window"), 0, 255)
    radiograph = Radiograph(255 - pixels if is_inverted else pixels, aspect, windows=(window,))
    empty.editor.open(radiograph, case_of(empty.session.archive, empty.add(reading)))
    area, viewer = empty.window.area, empty.window.viewer
    keys("S", "O")
    empty.settle()
    assert likeness(greys(viewer), greys(area.reference)) > 0.97
    before = viewer.camera
    keys("+", "+", "Ctrl+R", "I")
    empty.qtbot.mousePress(area.reference, Qt.MouseButton.MiddleButton, pos=QPoint(100, 100))
    empty.qtbot.mouseMove(area.reference, QPoint(140, 130))
    empty.qtbot.mouseRelease(area.reference, Qt.MouseButton.MiddleButton, pos=QPoint(140, 130))
    assert viewer.camera.to_screen(before.centre) == pytest.approx((40, 30))
    assert likeness(greys(viewer), greys(area.reference)) > 0.97
    keys("J")
    own, other = (tile.content.greys(96) for tile in area.joints.tiles.tiles[-2:])
    assert likeness(own, other) > max(0.6, likeness(own, other[:, ::-1]))


def test_an_age_is_overruled_and_signed_with_the_keys_alone(reader):
    keys("S")
    assert said(reader).startswith("Boys of 10 y 0 m, Computed average of ")
    keys("Down", "Right", "Right", "Y")
    final = reader.editor.report.final
    assert (final.months, final.origin, final.is_by_atlas, reader.headline) == (138, Origin.READER, True, "11 y 6 m")
    assert (reader.editor.selection, reader.reading.placement.moved) == ("dip5", set())
    keys("Ctrl+Z")
    assert reader.headline == "10 y 0 m"
    keys("Y")
    reader.sign()
    assert "against the computed atlas" in str(reader.editor.report.basis)
    keys("Left", "Y")
    assert (said(reader).split(",")[0], reader.headline) == ("Boys of 11 y 0 m", "11 y 6 m")


def test_typing_another_age_clears_the_mark(reader):
    keys("S", "Y", "Ctrl+5")
    page = reader.window.panel.conclusion
    page.own.click()
    assert reader.editor.report.final.is_by_atlas
    reader.type(page.months, "4")
    assert (reader.headline, reader.editor.report.final.is_by_atlas) == ("10 y 4 m", False)


def test_stepping_visits_every_picture_of_the_sex_and_stops_at_the_ends(empty):
    empty.show(readings.reading(6, 6, Sex.FEMALE))
    plates, seen = shipped_atlas().plates(Sex.FEMALE), []
    keys("S", "N", "Left")
    assert said(empty).endswith("There is no younger picture")
    for _ in plates:
        seen.append(empty.window.comparison.plate)
        keys("Right")
    assert (tuple(seen), said(empty).endswith("There is no older picture")) == (plates, True)
    assert not empty.reading.placement.moved


def test_no_picture_is_shown_or_taken_without_the_sex(empty):
    empty.show(readings.reading(sex=None, found=None, assessment=None))
    keys("S", "N", "Right", "Y")
    assert (said(empty).startswith("Give the sex first"), empty.editor.report.final) == (True, None)
    assert [type(tile.content) for tile in empty.window.panel.joints.detail.strip.tiles if tile.content] == [Cut]


def test_a_refused_image_is_read_against_the_atlas_from_the_childs_age(empty):
    empty.show(readings.unscored(calendar_months=96, refusal=msg("No hand was found.")))
    empty.settle()
    keys("S", "J", "Right", "Y")
    assert (empty.window.area.reference.alignment, empty.window.area.joints.isVisible()) == (None, False)
    assert empty.headline == "9 y 0 m"


def test_a_damaged_atlas_is_named(reader, monkeypatch, tmp_path):
    monkeypatch.setattr(comparing, "shipped_atlas", lambda: Atlas(tmp_path))
    keys("S", "Y")
    assert ("missing or damaged" in said(reader), reader.editor.report.final.origin) == (True, Origin.NETWORKS)


def test_a_joint_stands_between_its_references_and_all_17_beside_theirs(empty):
    empty.show(readings.reading(126))
    keys("N")
    detail, sheet = empty.window.panel.joints.detail, empty.window.area.joints
    assert captions(detail.strip) == ["10 y 0 m", "10 y 6 m", "11 y 0 m"]
    assert detail.credit.text().startswith("Computed average")
    keys("J", "Left")
    assert captions(detail.strip) == ["9 y 0 m", "10 y 6 m", "10 y 0 m"]
    assert captions(sheet.tiles) == ["10 y 6 m", "9 y 0 m"] * len(ROIS)
    assert [type(tile.content) for tile in sheet.tiles.tiles] == [Cut, Average] * len(ROIS)
    assert all(sheet.tiles.rect().contains(place) and place.width() > 80 for place in sheet.tiles.places())


def test_the_stages_pictures_are_enlarged_while_a_worksheet_has_the_keys(staged, reader):
    keys("S", "Ctrl+3", "Right", "Y")
    area = reader.window.area
    assert (captions(area.stages.tiles)[:2], area.stages.isVisible()) == (["This child", "6(0) · 30%"], True)
    assert reader.editor.report.final.origin is Origin.NETWORKS
    keys("F6")
    assert not area.stages.isVisible()


def test_the_worklist_makes_way_and_comes_back(reader):
    keys("S")
    assert not reader.window.worklist.isVisible()
    keys("Ctrl+1", "Esc")
    assert (reader.window.worklist.isVisible(), reader.window.area.reference.isVisible()) == (True, False)


@pytest.fixture
def followed(empty):
    """A boy with two earlier hands, and a namesake who has one too."""
    empty.add(readings.reading(90), exposure_date=date(2024, 3, 14))
    empty.last_year = empty.add(readings.reading(112), exposure_date=date(2025, 3, 14))
    empty.add(readings.reading(50), exposure_date=date(2025, 9, 1), id="OTHER")
    empty.show(readings.reading(126))
    empty.settle()
    return empty


def test_the_earlier_hands_are_stepped_through_with_each_joints_change(followed):
    keys("V", "J", "Y")
    followed.settle()
    sheet = followed.window.area.joints
    assert said(followed) == "Earlier hand, 2025-03-14, 9 y 4 m, Greulich-Pyle, not signed"
    assert [(tile.heading, tile.caption, tile.remark) for tile in sheet.tiles.tiles[:2]] == [
        ("A5", "10 y 6 m", "+1 y 2 m"),
        ("", "9 y 4 m", ""),
    ]
    followed.command("younger")
    assert followed.window.area.reference.radiograph is None  # Last year's hand is never shown under another date.
    followed.settle()
    assert (said(followed).split(", ")[1], sheet.tiles.tiles[0].remark) == ("2024-03-14", "+3 y 0 m")
    followed.command("hide_identity")
    shown = said(followed) + followed.texts(followed.window.area)
    assert [part for part in ("2024", "Daniel", "PID") if part in shown] == []
    assert followed.editor.report.final.origin is Origin.NETWORKS


@pytest.mark.parametrize("is_decoded", [False, True])
def test_an_earlier_hand_never_reaches_the_next_child(followed, is_decoded):
    keys("V", "J", "N")
    if is_decoded:
        followed.settle()
    followed.show(readings.reading(name="Other^Child"))
    followed.settle()
    area = followed.window.area
    assert (area.reference.radiograph, area.joints.tiles.tiles, followed.window.comparison.hand) == (None, [], None)


def test_an_earlier_hand_leaves_when_it_is_unlinked(followed):
    keys("V")
    followed.settle()
    link(followed.session.archive, followed.editor.record_id, followed.last_year, False)
    followed.session.saving.sync()
    followed.settle()
    assert "2025-03-14" not in said(followed)


def test_a_first_visit_says_that_there_is_no_earlier_hand(reader):
    keys("V")
    assert said(reader).startswith("No earlier image is linked")


def test_every_picture_of_an_roi_has_one_scale():
    atlas = shipped_atlas()
    pictures = [each for sex in Sex for plate in atlas.plates(sex) for each in plate.joints.items()]
    pictures += [
        (ROI_OF_BONE[bone].name, atlas.stage(key, bone, stage))
        for key, standard in STAGING.items()
        for bone in standard.bones
        for stage in range(len(standard.stage_labels(bone)))
    ]
    assert len({(name, picture.extent) for name, picture in pictures if picture}) == len(ROIS)


def test_an_age_from_the_atlas_never_becomes_another_standards(staged, reader):
    keys("S", "Right", "Y", "Ctrl+5")
    page = reader.window.panel.conclusion
    page.standard.setFocus()
    keys("Down", "Down")
    assert (reader.reading.final, page.years.text()) == (FinalChoice(Origin.NETWORKS, "rus_chn"), "")


def test_an_age_from_the_atlas_is_not_left_in_the_fields_to_be_taken_as_typed(reader):
    page = reader.window.panel.conclusion
    keys("Ctrl+5", "F6", "S", "Right", "Y", "Ctrl+Z")
    assert (page.automatic.isChecked(), page.years.text(), page.months.text()) == (True, "", "")


def test_the_arrows_choose_among_a_questions_answers_while_comparing(empty):
    empty.show(readings.reading(sex=None, found=None, assessment=None))
    keys("S", "F7", "Right", "Space")
    empty.settle()
    assert (empty.reading.sex, said(empty).startswith("Girls of ")) == (Sex.FEMALE, True)


def test_the_arrows_step_from_the_list_of_joints_too(reader):
    keys("S", "Ctrl+1", "Right")
    assert said(reader).startswith("Boys of 11 y 0 m")


@pytest.mark.parametrize("key", ["Shift+M", "M", "Shift+Z"])
def test_the_pairs_make_way_for_what_needs_the_image(reader, key):
    keys("J", "Down", key)
    assert (reader.window.area.joints.isVisible(), reader.window.area.reference.isVisible()) == (False, True)


def test_resetting_the_view_resets_the_references_greys(reader):
    keys("S")
    reference = reader.window.area.reference
    usual, camera = reference.levels, reference.camera
    reference.set_levels(Window(msg("Custom"), 50, 60))
    keys("Ctrl+0", "Shift+F")
    assert (reference.levels, reference.camera.zoom) == (usual, pytest.approx(camera.zoom))

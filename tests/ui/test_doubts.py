"""How the window shows an age that is only a lower limit, and an image that is faulty or cut off."""

from dataclasses import replace
from datetime import date

import pytest

from di_desktop.domain.geometry import Point
from di_desktop.domain.quality import Fault
from di_desktop.ui.viewer import corners, marks
from tests.reports import readings
from tests.workflow.day import off_joints


def without(*outside, excluded=()):
    return replace(readings.placement(), excluded=frozenset({*outside, *excluded}), outside=frozenset(outside))


def drawn(reader, monkeypatch):
    """Returns the labels of the ROIs and the text of the corners."""
    texts = []
    for module in (corners, marks):
        monkeypatch.setattr(module, "letter", lambda painter, text, *_, **__: texts.append(text))
    reader.window.viewer.grab()
    return texts


def test_a_lower_limit_says_at_least_wherever_it_is_shown(empty):
    earlier = empty.add(readings.reading(204, placed=without("wrist")), exposure_date=date(2025, 3, 14))
    empty.go_to(earlier)
    empty.press("n")
    joint = empty.window.panel.joints.detail.strip.tiles[1]
    assert (empty.headline, joint.caption) == ("At least 17 y 0 m", "≥ 17 y 0 m")
    assert "Bone age At least 17 y 0 m" in empty.cards[0]
    empty.go_to(empty.add(readings.reading(210)))
    empty.command("page_follow_up")
    page = empty.window.panel.follow_up
    empty.wait_until(lambda: all("At least 17 y 0 m" in empty.texts(part) for part in (page.visits, page.sources)))
    empty.command("sign")
    assert "At least 17 y 0 m" in empty.dialog().drafts.text()


@pytest.mark.parametrize(("faults", "marked"), [((), ["A5*!", "A4!"]), (tuple(Fault)[:1], ["A5*!"])])
def test_a_faulty_image_marks_only_the_rois_that_were_moved(empty, monkeypatch, faults, marked):
    reading = off_joints(readings.reading(placed=readings.placement().with_centre("dip5", Point(90, 90))), 2)
    empty.show(replace(reading, assessment=replace(reading.assessment, faults=faults)))
    assert [text for text in drawn(empty, monkeypatch) if text.endswith("!")] == marked


@pytest.mark.parametrize(
    ("placed", "legend"),
    [
        (without("wrist"), ["× outside the image"]),
        (without(excluded=["dip5"]), ["× excluded"]),
        (without("wrist", excluded=["dip5"]), ["× excluded", "× outside the image"]),
    ],
)
def test_the_legend_tells_an_roi_outside_the_image_from_an_excluded_one(empty, monkeypatch, placed, legend):
    empty.show(readings.reading(placed=placed))
    assert [text for text in drawn(empty, monkeypatch) if text.startswith("×")] == legend


def test_the_groups_names_give_way_to_a_joint_in_their_corner(reader, monkeypatch):
    viewer = reader.window.viewer
    assert "Carpus and wrist  D" in drawn(reader, monkeypatch)
    corner = viewer.width() / 2 - 60, viewer.height() / 2 - 50
    viewer.look(viewer.camera.panned(corner - viewer.camera.to_screen(viewer.placement.centres[-1])))
    assert "Carpus and wrist  D" not in drawn(reader, monkeypatch)

"""What may happen between a request and the networks' answer."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.messages import msg
from tests.reports import readings


def test_requests_coalesce_and_the_last_wins(reader, networks):
    networks.scored.clear()
    networks.may_answer.clear()
    reader.click(reader.spot_of("pip3"))
    reader.press(*[Qt.Key.Key_Right] * 12)
    networks.may_answer.set()
    reader.settle()
    assert len(networks.scored) == 2
    assert reader.reading.assessment.placement == reader.reading.placement == networks.scored[-1]


def test_a_late_result_keeps_the_edits_made_meanwhile(empty, networks):
    networks.may_answer.clear()
    empty.show(readings.unscored())
    empty.editor.edit(findings="Typed while it ran")
    networks.may_answer.set()
    empty.settle()
    assert (empty.reading.findings, empty.headline) == ("Typed while it ran", "10 y 0 m")
    empty.command("undo")
    assert (empty.reading.findings, empty.headline, empty.desk.scoring.is_busy) == ("", "10 y 0 m", False)


def test_a_late_result_goes_to_no_other_image(reader, networks):
    networks.may_answer.clear()
    reader.show(readings.unscored())
    other = readings.unscored(name="Other^Child", refusal=msg("No hand."))
    reader.show(other)
    networks.may_answer.set()
    reader.settle()
    assert reader.reading == other


def test_a_copy_waits_for_the_rescore(reader, networks):
    reader.command("copy")
    networks.may_answer.clear()
    reader.drag(reader.spot_of("pip3"), 60, 0)
    reader.press(Qt.Key.Key_F8)
    assert QGuiApplication.clipboard().text() == ""
    networks.may_answer.set()
    reader.settle()
    assert reader.editor.report.bone_age_months > 123
    assert f"({reader.editor.report.bone_age_months} months)" in QGuiApplication.clipboard().text()


def test_a_waiting_copy_is_dropped_when_another_image_opens(reader, networks):
    networks.may_answer.clear()
    reader.drag(reader.spot_of("pip3"), 60, 0)
    reader.command("copy")
    reader.show(readings.reading(name="Other^Child"))
    networks.may_answer.set()
    reader.settle()
    assert QGuiApplication.clipboard().text() == ""


def test_after_a_failed_rescore_nothing_stale_is_copied_and_it_can_be_tried_again(reader, networks):
    networks.error = RuntimeError("Okafor^Daniel")
    reader.drag(reader.spot_of("pip3"), 60, 0)
    reader.command("copy")
    reader.settle()
    assert QGuiApplication.clipboard().text() == ""
    assert "RuntimeError" in reader.window.prompt.text.text()
    assert "Okafor" not in reader.window.prompt.text.text()
    networks.error = None
    reader.answer("Try again")
    reader.settle()
    assert not reader.reading.needs_scoring
    assert not reader.window.prompt.isVisible()


def test_undo_redo_and_the_two_resets(reader):
    for roi in ("pip3", "wrist"):
        reader.drag(reader.spot_of(roi), 30, 0)
    reader.press("z", modifier=Qt.KeyboardModifier.ControlModifier)
    assert reader.reading.placement.moved == {"pip3"}
    reader.command("redo")
    reader.press("x")
    assert reader.reading.placement.excluded == {"wrist"}
    reader.press(Qt.Key.Key_Backspace)
    assert (reader.reading.placement.moved, reader.reading.placement.excluded) == ({"pip3"}, set())
    reader.command("reset_rois")
    reader.settle()
    assert reader.editor.report.bone_age_months == 120


def test_no_more_than_five_rois_can_be_excluded(reader):
    reader.press(*"nx" * 7)
    reader.settle()
    assert len(reader.reading.placement.excluded) == 5
    assert reader.editor.report.rois[INDEX["dip5"]].weight == 0


@pytest.mark.parametrize("command", ["undo", "exclude", "reset_roi", "reset_rois", "patient"])
def test_a_read_only_study_cannot_be_changed(reader, command):
    reader.drag(reader.spot_of("pip3"), 30, 0)
    reader.settle()
    before = reader.reading
    reader.editor.hold(True)
    reader.drag(reader.spot_of("pip3"), 30, 0)
    reader.press(Qt.Key.Key_Left)
    reader.command("page_chn")
    reader.press("3")
    assert reader.reading is before
    assert not reader.window.commands[command].isEnabled()


def test_the_status_bar_says_when_the_cpu_has_taken_over(reader, networks):
    networks.notice, networks.device_name = msg("The GPU failed."), "CPU"
    reader.drag(reader.spot_of("pip3"), 30, 0)
    reader.settle()
    assert reader.window.status.device.text() == "The GPU failed.  Networks on CPU"

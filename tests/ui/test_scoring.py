"""What may happen between a request and the networks' answer."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from di_desktop.clinical.chn_fits.files import site_fits_path
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.messages import msg
from tests.imaging.builders import write
from tests.reports import readings
from tests.workflow.day import off_joints, signed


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
    assert (empty.reading.findings, empty.headline, empty.session.scoring.is_busy) == ("", "10 y 0 m", False)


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
    assert reader.window.status.device.text() == "The GPU failed.  AI on CPU"


def test_nothing_is_copied_of_a_child_who_is_leaving_the_screen(reader):
    reader.command("copy")
    reader.session.opening.open(reader.add(name="Other^Child"))
    reader.command("copy")
    reader.settle()
    assert QGuiApplication.clipboard().text() == ""
    assert "another study" in reader.window.status.currentMessage()


def test_the_arrow_keys_nudge_after_n_and_open_no_other_study(reader):
    record_id = reader.editor.record_id
    reader.add(name="Other^Child")
    reader.settle()
    reader.window.worklist.records.setFocus()
    reader.press("n", Qt.Key.Key_Down)
    reader.settle()
    assert (reader.editor.record_id, reader.reading.placement.moved) == (record_id, {"dip5"})


def test_a_failure_in_the_background_is_told_and_can_be_tried_again(reader, networks):
    networks.error = RuntimeError()
    record_id = reader.add(readings.unscored(fits=None))
    reader.wait_until(lambda: "was not scored" in reader.alert)
    assert reader.session.scoring.passed_over == {record_id}
    networks.error = None
    reader.click_button("Try again", reader.window.alerts)
    reader.wait_until(lambda: reader.stored(record_id).reading.assessment)
    assert (reader.alert, reader.session.scoring.passed_over) == ("", set())


def test_a_sites_damaged_fits_can_be_given_up_from_the_bar(empty):
    write(site_fits_path(), b"{")
    waiting = empty.add(readings.unscored(fits=None))
    empty.show(readings.unscored(fits=None))
    empty.settle()
    empty.answer("Refit or give up our fits…")
    empty.dialog().revert.click()
    empty.wait_until(lambda: empty.headline == "10 y 0 m" and empty.stored(waiting).reading.assessment)
    assert (empty.alert, empty.window.prompt.isVisible()) == ("", False)


def test_a_draft_of_an_earlier_model_says_so_and_is_rescored_only_on_request(reader):
    reader.show(readings.reading(126))
    reader.settle()
    assert (reader.headline, "earlier model" in reader.window.prompt.text.text()) == ("10 y 6 m", True)
    reader.answer("Score again")
    reader.click_button("Score again")
    reader.wait_until(lambda: reader.headline == "10 y 0 m")
    assert reader.window.prompt.text.text().endswith("The earlier one gave 10 y 6 m.")


def test_a_draft_that_cannot_be_scored_again_keeps_its_figures(empty):
    empty.show(before := readings.reading(126))
    empty.settle()
    write(site_fits_path(), b"{")
    empty.command("rescore")
    empty.click_button("Score again")
    empty.wait_until(lambda: "File > The site's own CHN fits" in empty.alert)
    assert (empty.stored().reading, empty.headline, empty.editor.is_editable) == (before, "10 y 6 m", True)


def versions_in(reading):
    return {part.model_version for part in (reading.assessment, reading.found, reading.fits)}


def test_an_edit_moves_all_of_a_draft_to_todays_model_and_undo_moves_all_of_it_back(reader, networks):
    reader.show(before := readings.reading(126))
    reader.press("n", "x")
    reader.settle()
    assert versions_in(reader.stored().reading) == {networks.model_version}
    assert reader.window.prompt.text.text().endswith("The earlier one gave 10 y 6 m.")
    reader.command("undo")
    reader.settle()
    assert (reader.stored().reading, reader.headline) == (before, "10 y 6 m")


def test_a_signed_report_of_an_earlier_model_is_opened_and_amended_without_the_networks(empty, networks):
    record_id = empty.add(before := readings.reading(126))
    signed(empty.session.archive, record_id)
    empty.go_to(record_id)
    assert (empty.reading, empty.window.prompt.isVisible()) == (before, False)
    empty.command("amend")
    empty.fill_in(reason="Findings added")
    empty.editor.edit(findings="Added")
    empty.sign()
    assert (empty.stored().signature.version, empty.reading.assessment, networks.scored) == (2, before.assessment, [])


def test_rois_off_their_joints_give_no_age_on_any_page(empty):
    empty.show(off_joints(readings.reading(126), 12))
    for page in ("joints", "chn", "conclusion"):
        empty.command(f"page_{page}")
        assert [
            part for part in ("10 y 6 m", "126", "Normal for this age", "total") if part in empty.texts(empty.window)
        ] == []
    assert (empty.headline, empty.footer) == ("No bone age", "Needs input · Saved")
    assert not any(empty.window.commands[name].isEnabled() for name in ("copy", "preview", "export_pdf"))
    empty.answer("Enter an age")
    empty.press("9")
    assert (empty.headline, empty.window.commands["copy"].isEnabled()) == ("9 y 0 m", True)
    assert [part for part in ("126", "Automatic (AI) bone age", "total") if part in empty.texts(empty.window)] == []

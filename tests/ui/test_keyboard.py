"""The manual's round by key events alone, which enter at the window as the system's do."""

from contextlib import contextmanager
from threading import Event

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.growth import GrowthInputs
from di_desktop.workflow.studies.editing import delete
from tests.reports import readings
from tests.ui.keys import keys, sign, write


@contextmanager
def slow_disk(reader):
    """No study opens until the block ends."""
    done = Event()
    reader.session.opening.worker.run(lambda: done.wait(30), lambda _: None, lambda _: None)
    yield
    done.set()
    reader.settle()


@pytest.fixture
def children(empty):
    ids = [empty.add(readings.unscored(name=name, fits=None), id=name) for name in ("Ames", "Bell", "Cole")]
    empty.settle()
    empty.go_to(ids[0])
    return ids


@pytest.mark.parametrize("is_slow", [False, True], ids=["waiting", "typing ahead"])
def test_the_round_over_several_studies(empty, children, tmp_path, is_slow):
    def adjust_and_write(number):
        write("n" * (number + 1) + "xoon")
        keys("Right", "Ctrl+5")
        write(f"findings {number}")

    adjust_and_write(0)
    for number, record_id in enumerate(children):
        empty.settle()
        keys("F8")
        assert f"findings {number}\n" in QGuiApplication.clipboard().text()
        sign(empty)
        keys("Ctrl+E")
        empty.save_as(path := tmp_path / f"{number}.pdf")
        empty.wait_until(path.exists)
        empty.focus()
        if record_id != children[-1]:
            keys("Ctrl+5")
            with slow_disk(empty):
                keys("F4")
                if is_slow:
                    adjust_and_write(number + 1)
            if not is_slow:
                adjust_and_write(number + 1)
    for number, record_id in enumerate(children):
        record = empty.stored(record_id)
        assert (record.reading.findings, bool(record.standing_signature)) == (f"findings {number}", True)
        placement = record.reading.placement
        assert (placement.excluded, placement.moved) == ({ROIS[number].name}, {ROIS[number + 1].name})
    assert (empty.window.worklist.search.text(), empty.queries_on_gui_thread) == ("", set())


@pytest.mark.parametrize("place", ["Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+6", "Ctrl+F", "F6"])
@pytest.mark.parametrize("step", ["F4", "Ctrl+PgDown"])
def test_keys_after_a_step_act_on_the_next_image_and_leave_the_last_draft_alone(empty, children, place, step):
    before = empty.reading
    keys(place)
    with slow_disk(empty):
        keys(step)
        write("nnx4")
    after = empty.stored(children[1]).reading
    assert empty.stored(children[0]).reading == before
    assert (after.placement.excluded, after.findings, after.growth) == ({ROIS[1].name}, "", GrowthInputs())
    assert (after.stages, empty.window.worklist.search.text()) == ({}, "")


def test_the_list_keeps_the_focus_while_it_is_browsed(empty, children):
    keys("Ctrl+F", "Return")
    with slow_disk(empty):
        keys("Down", "Down")
    assert (empty.editor.record_id, empty.window.worklist.records.hasFocus()) == (children[2], True)
    with slow_disk(empty):
        keys("Up", "N", "X")
    assert [len(empty.stored(record_id).reading.placement.excluded) for record_id in children] == [0, 1, 0]


def test_keys_for_a_study_that_fails_to_open_reach_no_other(empty, children):
    before = empty.reading
    with slow_disk(empty):
        keys("F4", "Ctrl+5")
        write("for bell")
        delete(empty.session.archive, [children[1]])
    assert empty.reading == before
    empty.go_to(children[2])
    assert empty.reading.findings == ""


def test_typing_ahead_signs_nothing_unseen(empty, children):
    sign(empty)
    with slow_disk(empty):
        keys("F4", "F9", "Return")
    assert (empty.dialog().is_busy, empty.stored(children[1]).signature) == (False, None)


@pytest.mark.parametrize("field", ["years", "height"])
def test_signing_from_a_field_leaves_the_focus_on_the_image(reader, field):
    keys("Ctrl+5" if field == "years" else "Ctrl+4")
    panel = reader.window.panel
    (panel.conclusion.years if field == "years" else panel.growth.heights["height_cm"]).setFocus()
    write("10" if field == "years" else "140")
    sign(reader)
    assert reader.window.viewer.hasFocus()
    keys("Ctrl+4", "N")
    assert (reader.editor.selection, reader.window.worklist.search.text()) == (ROIS[0].name, "")


def test_a_button_that_vanishes_hands_the_focus_to_the_image(reader):
    reader.editor.edit(growth=GrowthInputs(95, readings.EXPOSURE))
    keys("Ctrl+4")
    reader.window.panel.growth.confirm.setFocus()
    keys("Space")
    assert reader.window.viewer.hasFocus()


@pytest.mark.parametrize("place", ["Ctrl+4", "Ctrl+5", "Ctrl+F"])
def test_a_text_field_does_not_keep_the_export_key(reader, place):
    """Only under X11 (QT_QPA_PLATFORM=xcb) would a field take Ctrl+E for the end of its line."""
    keys(place, "Ctrl+E")
    assert isinstance(QApplication.activeModalWidget(), QFileDialog)


def test_findings_are_continued_at_their_end(empty, children):
    keys("Ctrl+5")
    write("open")
    empty.go_to(children[1])
    keys("F3", "Ctrl+5")
    write(" physes")
    empty.settle()
    assert empty.stored(children[0]).reading.findings == "open physes"

"""No edit is lost, and the reader is told of one that is not saved."""

import sys
from contextlib import contextmanager

import pytest
from PySide6.QtWidgets import QMessageBox

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.records import archive as archives
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import Settings
from di_desktop.ui.shell.session import Session
from di_desktop.workflow.studies.editing import delete
from tests.imaging.builders import dicom_bytes, write
from tests.records.builders import run_sql, with_pragma
from tests.reports import readings
from tests.workflow.day import edit, signed


@pytest.fixture
def refusing(reader):
    """Within it, SQLite refuses every write to the window's archive."""

    @contextmanager
    def within():
        reader.settle()
        with with_pragma(reader.session.archive, "query_only = ON"):
            yield
            reader.settle()

    return within


def test_each_edit_and_its_rescore_are_stored_and_can_still_be_undone(reader):
    reader.drag(reader.spot_of("pip3"), 30, 0)
    reader.editor.edit(findings="Typed")
    reader.settle()
    assert (reader.stored().reading, reader.reading.needs_scoring) == (reader.reading, False)
    assert reader.footer == "Draft · Saved"
    reader.command("undo")
    reader.command("undo")
    reader.settle()
    assert (reader.stored().reading.findings, reader.stored().reading.placement.moved) == ("", set())


def test_a_study_left_before_its_rescore_is_scored_in_the_background(reader, networks):
    left, other = reader.editor.record_id, reader.add()
    networks.may_answer.clear()
    reader.drag(reader.spot_of("pip3"), 30, 0)
    reader.session.opening.open(other)
    reader.wait_until(lambda: reader.editor.record_id == other)
    networks.may_answer.set()
    reader.settle()
    assert reader.stored(left).reading.assessment.placement.moved == {"pip3"}


def test_quitting_at_once_keeps_the_edit_the_layout_and_the_place(reader, start, networks):
    reader.add()
    reader.command("worklist")
    reader.window.splitter.setSizes([0, 700, 600])
    width = reader.window.panel.width()
    reader.editor.edit(findings="Last words")
    reader.quit()
    again = start(networks)
    again.settle()
    assert (again.reading.findings, again.window.worklist.isVisible()) == ("Last words", False)
    assert again.window.panel.width() == pytest.approx(width, abs=2)


def test_an_edit_that_cannot_be_saved_is_told_kept_and_saved_later(reader, refusing):
    first, other = reader.editor.record_id, reader.add(name="Other^Child")
    with refusing():
        reader.editor.edit(findings="Precious")
        reader.settle()
        assert ("cannot be written to" in reader.alert, reader.footer) == (True, "Not saved")
        reader.go_to(other)
        assert "Okafor" in reader.alert
        reader.go_to(first)
        assert (reader.reading.findings, reader.stored().reading.findings) == ("Precious", "")
        assert not reader.window.close()
        reader.dialog().reject()
    reader.wait_until(lambda: not reader.alert)
    assert reader.stored().reading.findings == "Precious"


def test_the_reader_can_quit_without_an_edit_that_cannot_be_saved(reader, refusing):
    with refusing():
        reader.editor.edit(findings="Given up")
        reader.window.close()
        reader.click_button("Quit")
        reader.wait_until(reader.window.isHidden)
    assert reader.stored().reading.findings == ""


def test_nothing_is_signed_or_exported_from_the_archive_while_an_edit_is_unsaved(reader, refusing, tmp_path):
    with refusing():
        reader.editor.edit(findings="Precious")
        reader.command("sign")
        dialog = reader.dialog()
        reader.type(dialog.signer, "Dr Rao")
        dialog.accept()
        reader.wait_until(lambda: "Not saved" in dialog.problem.text())
        dialog.reject()
        reader.command("export_records")
        reader.dialog().accept()
        reader.dialog().fileSelected.emit(str(tmp_path))
        reader.dialog().close()
    assert (reader.stored().signature, list(tmp_path.iterdir()), reader.editor.is_editable) == (None, [], True)


def test_an_import_into_an_archive_that_takes_nothing_says_so(reader, refusing, tmp_path):
    with refusing():
        reader.open(write(tmp_path / "a.dcm", dicom_bytes()))
    assert reader.alert.startswith("Images not added: 1. Not saved")


def test_another_windows_change_shows_and_is_never_overwritten(reader):
    archive, record_id = reader.session.archive, reader.editor.record_id
    edit(archive, record_id, impression="Theirs")
    reader.wait_until(lambda: reader.reading.impression == "Theirs")
    edit(archive, record_id, findings="Theirs")
    reader.editor.edit(findings="Ours")
    reader.settle()
    assert ("changed in the meantime" in reader.alert, reader.reading.findings) == (True, "Ours")
    reader.window.alerts.answers["Discard the edits…"].click()
    reader.click_button("Discard")
    reader.settle()
    assert (reader.alert, reader.reading.findings) == ("", "Theirs")


def test_a_study_that_another_window_signs_locks_and_one_that_it_deletes_closes(reader):
    archive, record_id = reader.session.archive, reader.editor.record_id
    signed(archive, record_id)
    reader.session.saving.sync()
    reader.settle()
    assert not reader.editor.is_editable
    delete(archive, [record_id])
    reader.session.saving.sync()
    reader.settle()
    assert (reader.reading, "has been deleted" in reader.alert) == (None, True)


def test_a_damaged_image_shows_its_stored_reading_and_the_cause(empty):
    record_id = empty.add()
    run_sql(archive_folder(), "UPDATE files SET content = x'00'")
    empty.go_to(record_id)
    empty.press("n")
    assert (empty.headline, "is damaged" in empty.window.prompt.text.text()) == ("10 y 6 m", True)
    assert not empty.editor.is_editable


def test_a_damaged_archive_is_refused_and_left_as_it_is(qapp):
    path = write(archive_folder() / archives.FILE_NAME, b"not a database" * 100)
    with pytest.raises(ProductError, match="is damaged"):
        Session(Settings())
    assert path.read_bytes() == b"not a database" * 100


def test_an_unexpected_error_gives_one_plain_dialog_and_a_log_entry_and_loses_no_edit(reader, caplog):
    reader.editor.edit(findings="Kept")
    for _ in range(3):
        try:
            raise KeyError("Okafor")
        except KeyError:
            reader.shell.report_uncaught(*sys.exc_info())
    reader.settle()
    (box,) = reader.window.findChildren(QMessageBox)
    assert ("KeyError" in box.text(), "Okafor" in box.text(), len(caplog.records)) == (True, False, 3)
    assert reader.stored().reading.findings == "Kept"


def test_rois_placed_on_a_blank_are_refused_once(reader, networks):

    networks.error = RefusedError(msg("Blank."))
    reader.show(readings.unscored(refusal=msg("No hand."), placement=readings.placement()))
    reader.settle()
    assert (reader.window.prompt.text.text(), reader.stored().reading.placement) == ("Blank.", None)

"""Many studies: importing, finding, stepping through, exporting and deleting them."""

import csv
from datetime import date
from threading import Event

from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit

from di_desktop.domain.patient import Sex
from di_desktop.records.worklist import Order
from di_desktop.workflow.studies import importing
from tests.imaging.builders import dicom_bytes, gradient, write, zip_bytes
from tests.records.builders import contents
from tests.reports import readings
from tests.workflow.day import pdf_text

CONTROL = Qt.KeyboardModifier.ControlModifier


def names(reader):
    reader.settle()
    return [card.split()[0] for card in reader.cards]


def folder_of(tmp_path, *patients):
    for number, name in enumerate(patients):
        write(tmp_path / "in" / f"{number}", dicom_bytes(gradient(top=4000 - number), PatientName=name, PatientID=name))
    return tmp_path / "in"


def test_a_folder_with_a_zip_is_listed_by_patient_scored_and_its_bad_files_named(empty, tmp_path):
    folder = folder_of(tmp_path, "Cole", "Abel")
    write(folder / "more.zip", zip_bytes([("x", dicom_bytes(PatientName="Bell")), ("y", (folder / "0").read_bytes())]))
    write(folder / "broken.dcm", b"junk")
    write(folder / "readme.txt", b"A disc's other files pass without alarm.")
    empty.open(folder)
    assert (names(empty), empty.reading.patient.name) == (["Abel", "Bell", "Cole"], "Abel")
    ages = "11 y 0 m · Bone age 10 y 0 m · Greulich-Pyle · -1 y 0 m"
    assert empty.cards[2] == f"Cole · Draft · Cole · 2025-01-15 · Male · {ages} · Normal"
    assert empty.alert == "Files that could not be opened: 1."
    empty.window.alerts.answers["Details…"].click()
    assert "broken.dcm" in empty.dialog().findChild(QPlainTextEdit).toPlainText()


def held_import(monkeypatch, after):
    """The import waits for the event once it has recorded so many images."""
    go_on, record, calls = Event(), importing._record, []

    def held(*arguments):
        calls.append(None)
        assert len(calls) <= after or go_on.wait(30)
        return record(*arguments)

    monkeypatch.setattr(importing, "_record", held)
    return go_on


def test_an_import_shows_its_progress_and_can_be_stopped(empty, tmp_path, monkeypatch):
    go_on, progress = held_import(monkeypatch, after=2), empty.window.status.progress[0]
    empty.session.importing.add([folder_of(tmp_path, *"ABCDEF")])
    empty.wait_until(lambda: progress.text.text() == "Copying into the archive  2 / 6")
    progress.stop.click()
    go_on.set()
    assert (names(empty), empty.alert) == (["A", "B", "C"], "Images not added: 3. Cancelled.")
    assert not progress.isVisible()


def test_an_arrival_takes_neither_the_screen_nor_the_focus_nor_the_selection(reader, tmp_path, monkeypatch):
    go_on, record_id = held_import(monkeypatch, after=0), reader.editor.record_id
    reader.window.worklist.order.put(Order.NAME)
    reader.session.importing.add([folder_of(tmp_path, "Abel", "Bell")])
    reader.command("page_conclusion")
    reader.press(*"one")
    go_on.set()
    assert names(reader) == ["Abel", "Bell", "Okafor"]
    reader.press(*" two")
    assert (reader.editor.record_id, reader.reading.findings, reader.window.worklist.chosen) == (
        record_id,
        "one two",
        [record_id],
    )


def test_the_open_studys_rescore_waits_for_one_image_at_most(reader, networks):
    networks.may_answer.clear()
    for _ in range(5):
        reader.add(readings.unscored())
    reader.wait_until(lambda: not reader.session.worklist.is_busy and reader.session.service.scorer.loop.is_busy)
    networks.scored.clear()
    reader.drag(reader.spot_of("pip3"), 30, 0)
    networks.may_answer.set()
    reader.settle()
    assert [bool(placement.moved) for placement in networks.scored] == [False, True, False, False, False, False]


def test_search_filter_and_order(empty):
    pane = empty.window.worklist
    empty.add(readings.reading(150), name="Cole", exposure_date=date(2025, 1, 1))
    empty.add(readings.reading(110, sex=Sex.FEMALE), name="张^三")
    empty.add(readings.reading(120), name="Bell")
    pane.order.put(Order.BONE_AGE)
    assert names(empty) == ["张三", "Bell", "Cole"]
    pane.descending.click()
    pane.more.click()
    pane.sex.put(Sex.MALE)
    assert names(empty) == ["Cole", "Bell"]
    empty.type(pane.since, "2026-01-01")
    assert names(empty) == ["Bell"]
    pane.more.click()
    pane.search.setText("张三")
    assert names(empty) == ["张三"]


def test_next_goes_on_from_a_study_that_signing_took_off_the_list(empty):
    first, second, third = (empty.add() for _ in range(3))
    empty.window.worklist.states.setCurrentText("To do")
    empty.settle()
    empty.press(Qt.Key.Key_F4, Qt.Key.Key_F4)
    empty.settle()
    assert empty.editor.record_id == second
    empty.sign()
    assert empty.session.worklist.ids == [first, third]
    empty.press(Qt.Key.Key_F4)
    empty.settle()
    assert empty.editor.record_id == third


def test_arrows_and_clicks_open_a_study_and_selecting_several_opens_none(empty):
    studies, view = [empty.add() for _ in range(3)], empty.window.worklist.records
    empty.settle()
    empty.qtbot.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(view.model().index(0)).center()
    )
    empty.settle()
    view.setFocus()
    empty.press(Qt.Key.Key_Down)
    empty.settle()
    empty.press(Qt.Key.Key_Down, modifier=Qt.KeyboardModifier.ShiftModifier)
    empty.settle()
    assert (empty.editor.record_id, empty.window.worklist.chosen) == (studies[1], studies[1:])


def test_one_key_hides_who_is_on_the_list(reader):
    reader.press("h", modifier=CONTROL | Qt.KeyboardModifier.ShiftModifier)
    assert reader.cards == ["Study 1 · Draft · Male · 10 y 0 m · Bone age 10 y 0 m · Greulich-Pyle · 0 months · Normal"]


def export_all(reader, kind, path, is_anonymous=False, despite_correction=False):
    reader.settle()
    reader.window.worklist.records.selectAll()
    reader.command("export_records")
    dialog = reader.dialog()
    dialog.anonymous.setChecked(is_anonymous)
    dialog.kind.put(kind)
    dialog.despite_correction.setChecked(despite_correction)
    dialog.accept()
    reader.dialog().fileSelected.emit(str(path))
    reader.dialog().close()
    reader.settle()


def test_several_studies_are_exported_and_one_without_an_age_is_named(reader, tmp_path):
    reader.sign()
    reader.add(name="Other^Child")
    reader.add(readings.unscored(), sex=None)
    export_all(reader, "pdf", tmp_path / "pdf", is_anonymous=True)
    texts = [pdf_text(path.read_bytes()) for path in (tmp_path / "pdf").iterdir()]
    assert sorted(("draft" in text.lower(), "Okafor" in text) for text in texts) == [(False, False), (True, False)]
    assert reader.alert == "Studies that were not exported: 1."
    export_all(reader, "csv", tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        assert [row["state"] for row in csv.DictReader(file)] == ["signed", "draft", ""]
    export_all(reader, "dicom", tmp_path / "dicom", is_anonymous=True)
    assert len(list((tmp_path / "dicom").glob("*.dcm"))) == 3
    export_all(reader, "dicom", tmp_path / "corrected", despite_correction=True)
    assert len(list((tmp_path / "corrected").glob("*.dcm"))) == 6


def test_deleting_asks_first_and_leaves_no_trace(reader):
    reader.add(name="Other^Child", id="2")
    reader.editor.edit(findings="A private remark")
    reader.command("delete")
    assert "Okafor" in reader.dialog().text()
    reader.qtbot.keyClick(reader.dialog(), Qt.Key.Key_Return)
    assert names(reader) == ["Okafor", "Other"]
    reader.command("delete")
    reader.click_button("Delete")
    assert (names(reader), reader.reading, reader.alert) == (["Other"], None, "")
    assert b"A private remark" not in contents(reader.session.archive.folder)


def test_the_archive_is_backed_up_from_the_window(reader, tmp_path):
    reader.command("backup")
    reader.save_as(tmp_path / "copy.sqlite")
    reader.settle()
    assert b"Okafor" in (tmp_path / "copy.sqlite").read_bytes()


def test_free_text_joins_several_anonymous_pdfs_when_it_is_ticked(reader, tmp_path):
    reader.editor.edit(findings="No fracture.")
    reader.command("hide_identity")
    reader.command("export_records")
    dialog = reader.dialog()
    dialog.privacy.free_text.click()
    dialog.accept()
    reader.save_as(tmp_path)
    reader.settle()
    text = PdfReader(tmp_path / "bone-age.pdf").pages[0].extract_text()
    assert ("No fracture." in text, "Okafor" in text) == (True, False)

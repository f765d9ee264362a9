"""Opening files, and what the window asks when one is not enough."""

from dataclasses import replace
from datetime import date

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLabel

from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.assessment import Location
from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex, StatedAge
from di_desktop.domain.standards import Origin
from tests.imaging.builders import dicom_bytes, gradient, write
from tests.reports import readings


def test_a_dropped_folder_opens_its_image(empty, tmp_path):
    write(tmp_path / "光盘 1" / "IM0001", dicom_bytes(PatientID="42"))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "光盘 1")])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    empty.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
    empty.settle()
    assert empty.reading.patient.id == "42"


def test_of_two_requests_the_last_is_opened(empty, tmp_path):
    for name in "ab":
        empty.session.importing.add([write(tmp_path / name, dicom_bytes(PatientID=name))])
    empty.settle()
    assert empty.reading.patient.id == "b"


def test_an_unreadable_file_is_explained_and_the_open_study_stays(reader, tmp_path):
    before = reader.reading
    reader.open(write(tmp_path / "half.dcm", dicom_bytes()[:200]))
    assert "The file was not opened" in reader.alert
    assert reader.reading is before
    reader.window.alerts.answers["Dismiss"].click()
    assert not reader.window.alerts.isVisible()


def test_an_image_that_cannot_be_decoded_is_listed_as_refused_with_the_cause(empty, tmp_path):
    empty.open(write(tmp_path / "half.dcm", dicom_bytes()[:-500]))
    assert ("cut short" in empty.window.prompt.text.text(), "Refused" in empty.cards[0]) == (True, True)
    assert not any(empty.window.commands[name].isEnabled() for name in ("sign", "export_pdf", "place"))


def test_a_missing_sex_is_asked_for(empty, tmp_path):
    empty.open(write(tmp_path / "a.dcm", dicom_bytes(PatientSex="O")))
    assert empty.headline == "No bone age"
    assert not empty.window.commands["export_pdf"].isEnabled()
    empty.answer("Female")
    empty.settle()
    assert (empty.reading.assessment.sex, empty.window.prompt.isVisible()) == (Sex.FEMALE, False)


def test_a_frame_is_asked_for(empty, tmp_path):
    frames = np.stack([gradient(top=top) for top in (1000, 2000, 3000)])
    empty.open(write(tmp_path / "a.dcm", dicom_bytes(frames, NumberOfFrames=3)))
    assert "3 frames" in empty.window.prompt.text.text()
    for number in (2, 3):
        empty.command("frame")
        empty.dialog().setIntValue(number)
        with empty.qtbot.waitSignal(empty.session.saving.reframed):
            empty.dialog().accept()
        empty.settle()
        assert (empty.editor.radiograph.pixels.max(), empty.headline) == (frames[number - 1].max(), "10 y 0 m")


def test_the_reader_chooses_between_two_hands_and_can_switch(empty, networks):
    hands = readings.placement(), readings.placement(mirrored=True)
    networks.location = Location(hands, None)
    empty.show(readings.unscored())
    empty.settle()
    assert empty.headline == "No bone age"
    empty.answer("Hand 2")
    empty.settle()
    assert empty.reading.assessment.placement == hands[1]
    empty.press("h")
    assert empty.editor.report.final is None
    empty.settle()
    assert empty.reading.assessment.placement == hands[0]


def refused(empty, networks):
    networks.location = RefusedError(msg("This is no hand."))
    empty.show(readings.unscored())
    empty.settle()
    assert empty.window.prompt.text.text() == "This is no hand."


def test_after_a_refusal_rois_placed_by_hand_are_scored_only_on_request(empty, networks):
    refused(empty, networks)
    empty.answer("Place the ROIs by hand")
    for name in ("wrist", "wrist", "dip3", "ip1"):  # the first is a double click
        empty.click(empty.spot(readings.placement().centres[INDEX[name]]))
    empty.drag(empty.spot_of("pip3"), 20, 0)
    adjusted = empty.window.viewer.placement.centres
    assert (empty.reading.placement, networks.scored) == (None, [])
    empty.answer("Score the ROIs")
    empty.settle()
    assert empty.reading.assessment.placement.centres == adjusted
    assert "the reader placed the ROIs" in empty.window.panel.summary.warnings.text()


def test_after_a_refusal_the_reader_can_report_an_age(empty, networks):
    refused(empty, networks)
    empty.answer("Enter an age")
    empty.press("9", Qt.Key.Key_Tab, "6")
    assert (empty.headline, empty.editor.report.final.origin) == ("9 y 6 m", Origin.READER)
    assert "This is no hand." in empty.window.panel.summary.warnings.text()
    assert empty.window.commands["export_pdf"].isEnabled()


def test_dates_and_standard_are_corrected_and_an_ambiguous_date_is_not_taken(reader):
    reader.press(Qt.Key.Key_F2)
    dialog = reader.dialog()
    reader.type(dialog.birth, "03/04/2013")
    reader.qtbot.keyClick(dialog.birth, Qt.Key.Key_Return)
    assert dialog.isVisible()
    reader.type(dialog.birth, "2013.3.14")
    dialog.standard.put(Sex.FEMALE)
    reader.qtbot.keyClick(dialog.birth, Qt.Key.Key_Return)
    reader.settle()
    assert (reader.reading.patient.birth_date, reader.reading.patient.sex) == (date(2013, 3, 14), Sex.MALE)
    assert reader.window.panel.summary.conclusion.text() == "Delayed"
    assert "for girls" in reader.window.panel.summary.basis.text()


def test_confirming_the_patient_dialog_untouched_corrects_nothing(empty):
    patient = replace(readings.reading().patient, stated_age=StatedAge(6 * 7 * 12 / 365.25, False))
    empty.show(before := readings.reading(patient=patient, header_patient=patient))
    empty.command("patient")
    empty.dialog().accept()
    assert empty.reading == before


def test_markup_stays_text(empty):
    empty.show(readings.reading(name="<b>Bold</b>", image_warnings=(msg("{text}", text="<img src=x>"),)))
    labels = [label for label in empty.window.findChildren(QLabel) if "<" in label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}

"""A morning's reading with the real networks, from the keyboard, with a kill in the middle."""

import shutil
import subprocess
import sys

from PySide6.QtCore import Qt

from di_desktop.domain.patient import Sex
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.signing import history
from tests.imaging.builders import exposure, write
from tests.records.builders import ROOT
from tests.workflow.day import pdf_text


def test_a_morning(start, analyser, tmp_path):
    disc, child = tmp_path / "disc", {"PatientName": "Adams^Kim", "PatientID": "P7", "PatientBirthDate": "20140115"}
    write(disc / "a", exposure(1, **child, PatientAge=None, AcquisitionDate="20240115"))
    write(disc / "b", exposure(2, **child, PatientAge=None, AcquisitionDate="20250115", PatientSex=""))
    write(disc / "c", exposure(3, PatientName="Brown^Lee", PatientID="P8"))
    command = [sys.executable, "-m", "tests.ui.morning", disc]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as first:
        try:
            signed_months = float(first.stdout.readline())
            acknowledged = [first.stdout.readline() for _ in range(12)]
        finally:
            first.kill()
        acknowledged += first.stdout.readlines()
    shutil.rmtree(disc)

    reader = start(analyser)
    reader.settle()
    reader.session.archive.check()
    assert [[word for word in ("Adams", "Brown", "Draft", "Signed") if word in card] for card in reader.cards] == [
        ["Adams", "Draft"],
        ["Adams", "Signed"],
        ["Brown", "Draft"],
    ]
    reader.press("f", modifier=Qt.KeyboardModifier.ControlModifier)
    reader.press(*"brown")
    reader.settle()
    reader.press(Qt.Key.Key_Return, Qt.Key.Key_Return)
    reader.settle()
    assert reader.reading.findings.startswith(acknowledged[-1].rstrip("\n"))
    assert "10 11" in reader.reading.findings

    reader.type(reader.window.worklist.search, "p7 2025")
    reader.settle()
    reader.press(Qt.Key.Key_F4)
    reader.settle()
    reading = reader.reading
    assert (reading.patient.sex, reading.placement.moved, reading.findings) == (Sex.MALE, {"dip5"}, "Open physes.")
    assert (reader.editor.report.bone_age_months, reader.editor.is_editable) == (signed_months, False)
    assert "Version 1 · Dr Rao" in reader.footer

    reader.press(Qt.Key.Key_F9, modifier=Qt.KeyboardModifier.ShiftModifier)
    reader.fill_in(reason="Impression added")
    reader.command("page_conclusion")
    reader.type(reader.window.panel.conclusion.texts["impression"], "Normal for age.")
    reader.command("sign")
    reader.dialog().cites_drafts.setChecked(True)
    reader.fill_in(signer="Dr Rao")
    reader.command("page_follow_up")
    page = reader.window.panel.follow_up
    assert "years since 2024-01-15" in reader.texts(page.visits)
    assert ("D2" in reader.texts(page.joints), page.chart.view.isVisible()) == (True, True)
    reader.export(tmp_path / "amended.pdf")
    text = pdf_text((tmp_path / "amended.pdf").read_bytes())
    assert [
        part for part in ("Version 2", "Impression added", "Normal for age.", "2024-01-15") if part not in text
    ] == []
    archive, record_id = reader.session.archive, reader.editor.record_id
    assert [version.signature.reviewer for version in history(archive, record_id)] == ["Dr Li", ""]
    assert "Normal for age." not in pdf_text(
        document_of(archive, record_id, reader.session.preferences.settings, version=1).pdf
    )

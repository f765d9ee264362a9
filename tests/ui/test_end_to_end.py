"""From a file to its PDF, with the real weights."""

import csv
import subprocess
import sys

import pytest
from pypdf import PdfReader

from di_desktop.domain.anatomy import INDEX
from di_desktop.settings.folders import SAMPLE
from di_desktop.ui.panel.joints import CHN, SCORE


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def cells(reader, column):
    table = reader.window.panel.joints.table
    return [table.topLevelItem(index).text(column).split("\n")[0] for index in range(table.topLevelItemCount())]


def test_a_dragged_roi_is_rescored_and_its_new_figures_are_exported(start, analyser, tmp_path):
    reader = start(analyser)
    reader.open(SAMPLE)
    age_before, score_before = reader.editor.report.bone_age_months, cells(reader, SCORE)[INDEX["wrist"]]

    reader.drag(reader.spot_of("wrist"), 10, -250)
    reader.export(tmp_path / "report.pdf")

    age, score = reader.editor.report.bone_age_months, cells(reader, SCORE)[INDEX["wrist"]]
    assert (age != age_before, score != score_before) == (True, True)
    text = pdf_text(tmp_path / "report.pdf")
    for expected in (reader.headline, f"({age} months)", f"({age_before} months)", score, "Moved by the reader: D2"):
        assert expected in text
    assert "CPU" in reader.window.status.device.text()


@pytest.mark.parametrize("name", ["1411", "1721", "12584", "1517", "1754", "1391"])
def test_the_six_studies(start, analyser, shared, tmp_path, name):
    with (shared / "dicom" / "expected.csv").open(encoding="utf-8") as file:
        (expected,) = (row for row in csv.DictReader(file) if row["file"] == f"studies/{name}.dcm")
    reader = start(analyser)
    reader.open(shared / "dicom" / expected["file"])
    reader.export(tmp_path / "report.pdf")

    assert reader.editor.report.bone_age_months == pytest.approx(float(expected["bone_age_months"]), abs=24)
    ages = [divmod(round(row.months), 12) for row in reader.editor.report.rois]
    assert (len(ages), cells(reader, SCORE)) == (17, [f"{years} y {months} m" for years, months in ages])
    assert len([float(cell) for cell in cells(reader, CHN) if cell != "–"]) == 11
    assert reader.headline in pdf_text(tmp_path / "report.pdf")


def test_the_window_shows_before_torch_is_imported_and_closes_cleanly_during_a_run():
    script = """
import sys
from PySide6.QtCore import QTimer
from di_desktop.settings.folders import SAMPLE
from di_desktop.ui import app

class Watched(app.Shell):
    def __init__(self, session):
        super().__init__(session)
        print(self.window.isVisible(), sorted({"torch", "scipy", "reportlab", "pyqtgraph"} & set(sys.modules)))
        session.editor.opened.connect(lambda: QTimer.singleShot(0, self.leave))

    def leave(self):
        print(self.session.scoring.is_busy)
        self.window.close()

app.Shell = Watched
sys.exit(app.run([SAMPLE]))
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stdout.splitlines()) == (0, ["True []", "True"])
    assert "Error" not in ended.stderr


def test_no_worker_imports_qt():
    """PySide makes its classes on first use, and crashes where two threads do so at once."""
    script = """
import sys, threading
from types import SimpleNamespace
from PySide6.QtWidgets import QApplication
from di_desktop.settings.preferences import Settings
from di_desktop.ui.shell.session import Session

def note(event, details):
    if event == "import" and threading.current_thread() is not threading.main_thread():
        print(details[0].split(".")[0])

sys.addaudithook(note)
application, session = QApplication([]), Session(Settings(), lambda device: SimpleNamespace(model_version=""))
session.scoring.loaded.connect(application.quit)
session.start([])
application.exec()
session.close()
"""
    imported = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120).split()
    assert {"reportlab", "pyqtgraph", "PySide6"}.intersection(imported) == {"reportlab"}

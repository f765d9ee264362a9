"""Working the window as a reader does, and stand-in networks whose answers a test can hold back."""

from dataclasses import replace
from threading import Event

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QPushButton

from di_desktop.analysis.analyser import Analyser
from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.assessment import Location
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Window
from di_desktop.networks.description import shipped_version
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import load
from tests.imaging.builders import dicom_bytes
from tests.records.builders import add
from tests.reports import readings


class StandIn:
    """An ROI scores 120 months, and one more for each pixel that it was moved to the right."""

    device_name = "Stand-in"
    notice = None
    read = Analyser.read

    def __init__(self):
        self.location = Location((readings.placement(),), 0)
        self.model_version = shipped_version()
        self.error = None
        self.scored = []
        self.may_answer = Event()
        self.may_answer.set()

    def locate(self, radiograph):
        assert self.may_answer.wait(30)
        if isinstance(self.location, Exception):
            raise self.location
        return self.location

    def score(self, radiograph, placement, sex):
        assert self.may_answer.wait(30)
        if self.error:
            raise self.error
        self.scored.append(placement)
        triples = zip(ROIS, placement.centres, placement.hand.centres, strict=True)
        months = {roi.name: 120 + now.x - first.x for roi, now, first in triples}
        return readings.assessment(120, sex, placement, self.model_version, **months)


class Driver:
    def __init__(self, qtbot, shell):
        self.qtbot, self.shell, self.desk, self.editor = qtbot, shell, shell.desk, shell.desk.editor

    @property
    def window(self):
        return self.shell.window

    @property
    def reading(self):
        return self.editor.reading

    @property
    def headline(self):
        return self.window.panel.summary.headline.text()

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        desk = self.desk

        def is_at_rest():
            chores = desk.importing.current or desk.exporting.current or desk.exchange.fetching.current
            parts = desk.opening, desk.scoring, desk.saving, desk.worklist
            return not (chores or desk.scoring.is_running or any(part.is_busy for part in parts))

        self.wait_until(is_at_rest)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # closed dialogs go, as in the real loop

    def add(self, reading=None, **changes):
        """Into the archive, as another window would."""
        study = add(self.desk.archive, reading, dicom_bytes(), **changes)
        self.desk.worklist.refresh()
        return study

    def go_to(self, study):
        self.desk.opening.open(study)
        self.settle()

    def stored(self, study=None):
        return load(self.desk.archive, study or self.editor.study)

    def sign(self, name="Dr Rao"):
        self.command("sign")
        self.fill_in(signer=name)

    def fill_in(self, **texts):
        """Types into the dialog's fields, presses Enter, and waits for it to close."""
        dialog = self.dialog()
        for field, text in texts.items():
            self.type(getattr(dialog, field), text)
        self.wait_until(dialog.ok.isEnabled)
        self.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
        self.wait_until(lambda: QApplication.activeModalWidget() is not dialog)
        self.settle()
        self.focus()

    def quit(self):
        assert self.window.close()
        self.desk.close()

    def focus(self):
        self.window.activateWindow()
        self.wait_until(self.window.isActiveWindow)

    def click_button(self, text, within=None):
        buttons = (within or self.dialog()).findChildren(QPushButton)
        (found,) = (each for each in buttons if each.text() == text and each.isVisible())
        found.click()

    @property
    def alert(self):
        return self.window.alerts.text.text()

    @property
    def footer(self):
        footer = self.window.panel.footer
        return " | ".join(filter(None, (footer.state.text(), footer.delivery.text())))

    def texts(self, within):
        return " | ".join(label.text() for label in within.findChildren(QLabel) if label.isVisible())

    @property
    def cards(self):
        worklist = self.desk.worklist
        return [worklist.index(row).data(Qt.ItemDataRole.AccessibleTextRole) for row in range(worklist.rowCount())]

    def show(self, reading):
        window = Window(msg("Automatic"), 0, 1600)
        case = case_of(self.desk.archive, self.add(reading))
        self.editor.open(replace(readings.radiograph(), windows=(window,)), case)
        QApplication.processEvents()

    def open(self, *paths):
        self.desk.open_paths(paths)
        self.settle()

    def press(self, *keys, modifier=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            self.qtbot.keyClick(self.window.focusWidget(), key, modifier)

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)

    def command(self, name):
        assert self.window.commands[name].isEnabled()
        self.window.commands[name].trigger()

    def answer(self, text):
        self.window.prompt.answers[text].click()

    def spot(self, point):
        viewer = self.window.viewer
        x, y = viewer.camera.to_screen(point)
        return QPoint(round(x + viewer.width() / 2), round(y + viewer.height() / 2))

    def spot_of(self, roi):
        return self.spot(self.window.viewer.placement.centres[INDEX[roi]])

    def click(self, spot):
        self.qtbot.mouseClick(self.window.viewer, Qt.MouseButton.LeftButton, pos=spot)

    def drag(self, start, right, down, button=Qt.MouseButton.LeftButton):
        viewer, end = self.window.viewer, start + QPoint(right, down)
        self.qtbot.mousePress(viewer, button, pos=start)
        self.qtbot.mouseMove(viewer, end)
        self.qtbot.mouseRelease(viewer, button, pos=end)

    def dialog(self):
        self.wait_until(QApplication.activeModalWidget)
        return QApplication.activeModalWidget()

    def save_as(self, path):
        dialog = self.dialog()
        assert isinstance(dialog, QFileDialog)
        dialog.setFocus()  # a name is not replaced while its field has the focus
        dialog.selectFile(str(path))
        dialog.accept()

    def export(self, path):
        self.command("export_pdf")
        self.save_as(path)
        self.wait_until(path.exists)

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
        self.proposal = None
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
        return replace(readings.assessment(120, sex, placement, self.model_version, **months), proposal=self.proposal)


class Driver:
    def __init__(self, qtbot, shell):
        self.qtbot, self.shell, self.session, self.editor = qtbot, shell, shell.session, shell.session.editor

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
        session = self.session

        def is_at_rest():
            jobs = session.importing.current or session.exporting.current or session.pacs.fetching.current
            parts = session.opening, session.scoring, session.saving, session.worklist, session.queries
            threads = session.service.scorer.loop, session.scoring.worker
            return not (jobs or any(part.is_busy for part in (*parts, *threads)))

        def stays_at_rest():
            """Looks again after the events that the threads have just posted."""
            if is_at_rest():
                QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
                return is_at_rest()
            return False

        self.wait_until(stays_at_rest)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # closed dialogs go, as in the real loop

    def add(self, reading=None, **changes):
        """Into the archive, as another window would."""
        record_id = add(self.session.archive, reading, dicom_bytes(), **changes)
        self.session.worklist.refresh()
        return record_id

    def go_to(self, record_id):
        self.session.opening.open(record_id)
        self.settle()

    def stored(self, record_id=None):
        return load(self.session.archive, record_id or self.editor.record_id)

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
        self.window.close()
        self.wait_until(self.window.isHidden)
        self.session.close()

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
        """Reads each card as a screen reader does, and waits for those that are still on their way."""
        worklist, cards = self.session.worklist, []
        while len(cards) < worklist.rowCount():
            card = worklist.index(len(cards)).data(Qt.ItemDataRole.AccessibleTextRole)
            if worklist.is_reading:
                self.wait_until(lambda: not worklist.is_reading)
            else:
                cards.append(card)
        return cards

    def show(self, reading):
        window = Window(msg("Automatic"), 0, 1600)
        case = case_of(self.session.archive, self.add(reading))
        self.editor.open(replace(readings.radiograph(), windows=(window,)), case)
        QApplication.processEvents()

    def open(self, *paths):
        self.session.importing.add(paths)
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

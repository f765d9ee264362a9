"""The first half of a morning, in a process of its own so that the test can kill it."""

import sys
from itertools import count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from di_desktop.settings.preferences import Settings
from di_desktop.ui.app import Shell
from di_desktop.ui.shell.session import Session
from tests.ui.driver import Driver

Key = Qt.Key


def read_until_killed(folder):
    reader = Driver(QtBot(None), Shell(Session(Settings())))
    reader.focus()
    reader.session.start([folder])
    reader.wait_until(lambda: reader.reading and reader.session.scoring.device_name)
    reader.settle()
    reader.press(Key.Key_F4)  # from last year's hand to today's, which has no sex
    reader.settle()
    reader.press(Key.Key_F7, Key.Key_Return)
    reader.settle()
    reader.press("n", Key.Key_Right)
    reader.press("5", modifier=Qt.KeyboardModifier.ControlModifier)
    reader.press(*"Open physes.")
    reader.press(Key.Key_F9)
    reader.dialog().cites_drafts.setChecked(True)  # last year's hand is still a draft
    reader.fill_in(signer="Dr Rao", reviewer="Dr Li")
    print(reader.editor.report.bone_age_months, flush=True)
    reader.press(Key.Key_F4)
    reader.settle()
    reader.press("5", modifier=Qt.KeyboardModifier.ControlModifier)
    for number in count():
        reader.press(*f"{number} ")
        reader.wait_until(lambda: reader.footer == "Draft · Saved")
        print(reader.reading.findings, flush=True)


if __name__ == "__main__":
    qt_api.set_qt_api("pyside6")
    application = QApplication([])
    read_until_killed(Path(sys.argv[1]))

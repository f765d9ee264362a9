"""Key events that enter at the window, as the system's do, so that shortcuts compete for them."""

from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def keys(*names):
    for name in names:
        combination = QKeySequence(name)[0]
        QTest.keyClick(QGuiApplication.focusWindow(), combination.key(), combination.keyboardModifiers())


def write(text):
    for letter in text:
        QTest.keyClick(QGuiApplication.focusWindow(), letter)


def sign(reader):
    keys("F9")
    dialog = reader.dialog()
    reader.wait_until(lambda: dialog.isActiveWindow() and dialog.ok.isEnabled())
    if not dialog.signer.text():
        write("rao")
    keys("Return")
    reader.wait_until(lambda: QApplication.activeModalWidget() is None)
    reader.settle()
    reader.focus()

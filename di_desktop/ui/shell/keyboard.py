"""Directs the keys, so that none meant for one child reaches another."""

from collections import deque

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

from di_desktop.ui.common.actions import Actions
from di_desktop.ui.dialogs.signing import SignDialog
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.opening import Opening

Key = Qt.Key

_STEPS = ("next_record", "previous_record")
_NEVER_WAITING = (*_STEPS, "copy")
"""Stepping on needs no image, and copying must clear the last child's report from the clipboard at once."""
_LIST_KEYS = (Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown, Key.Key_Home, Key.Key_End)
_MODIFIERS = (Key.Key_Shift, Key.Key_Control, Key.Key_Alt, Key.Key_Meta)
_ALSO_IN_TEXT = ("export_pdf", "search_pacs", "outbox", *_STEPS)
"""Some desktops give their keys to text fields, where Ctrl+E would go to the line's end and Ctrl+K delete up to it."""


class TypeAhead(QObject):
    """Moves the focus to the image when a record opens, and holds keys back until that record is on screen.

    A reader who browses the list keeps the focus there.
    """

    def __init__(self, editor: Editor, opening: Opening, actions: Actions, image: QWidget, records: QWidget) -> None:
        super().__init__(image)
        self._opening, self._actions = opening, actions
        self._image, self._records = image, records
        self._held: deque[QKeyEvent] = deque()
        image.installEventFilter(self)
        records.installEventFilter(self)
        editor.opened.connect(self._go_to_image)
        opening.changed.connect(self._follow)
        opening.diverted.connect(self._drop)
        opening.shown.connect(self._replay)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and self._must_wait(watched, event)):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._held.append(
                QKeyEvent(event.type(), event.key(), event.modifiers(), event.text(), event.isAutoRepeat())
            )
        event.accept()  # This also keeps it from being taken for a shortcut.
        return True

    def _must_wait(self, watched: QObject, event: QKeyEvent) -> bool:
        if not self._opening.is_busy or event.key() in _MODIFIERS:
            return False
        is_browsing = watched is self._records and event.key() in _LIST_KEYS
        return bool(self._held) or not (is_browsing or _is_for(event, self._actions, _NEVER_WAITING))

    def _go_to_image(self) -> None:
        if self._image.window().focusWidget() is not self._records:
            self._image.setFocus()

    def _follow(self) -> None:
        if self._opening.is_busy:
            self._go_to_image()

    def _drop(self) -> None:
        self._held.clear()

    def _replay(self) -> None:
        """Replays the held keys. A dialog gets none of them, so that nothing is signed or confirmed unseen."""
        while self._held and not self._opening.is_busy:
            if (focus := self._image.window().focusWidget()) and not QApplication.activeModalWidget():
                QApplication.sendEvent(focus, self._held.popleft())
            else:
                self._drop()


class CommandsInText(QObject):
    """Keeps the window's commands working while one of its text fields has the focus."""

    def __init__(self, actions: Actions, window: QWidget) -> None:
        super().__init__(window)
        self._actions = actions
        for field in (*window.findChildren(QLineEdit), *window.findChildren(QPlainTextEdit)):
            field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
            return False
        return _is_for(event, self._actions, _ALSO_IN_TEXT)


class StepAfterSigning(QObject):
    """Keeps Next or Previous study, if it is pressed while a signature is being saved, until that has succeeded."""

    def __init__(self, actions: Actions, window: QWidget) -> None:
        super().__init__(window)
        self._actions, self._wanted = actions, ""
        actions["sign"].triggered.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, SignDialog) and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            for name in _STEPS:
                if watched.is_busy and _is_for(event, self._actions, (name,)):
                    self._wanted = name
        return False

    def _watch(self) -> None:
        if isinstance(dialog := QApplication.activeModalWidget(), SignDialog):
            dialog.installEventFilter(self)
            dialog.ok.pressed.connect(self._forget)  # Each attempt starts without a step.
            dialog.accepted.connect(self._step, Qt.ConnectionType.QueuedConnection)

    def _forget(self) -> None:
        self._wanted = ""

    def _step(self) -> None:
        """Stays on the study if signing has brought up something that the reader must see."""
        if self._wanted and not QApplication.activeModalWidget():
            self._actions[self._wanted].trigger()


def _is_for(event: QKeyEvent, actions: Actions, commands: tuple[str, ...]) -> bool:
    return any(QKeySequence(event.keyCombination()) in actions[name].shortcuts() for name in commands)

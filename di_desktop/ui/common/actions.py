"""Turns the table of commands into Qt's actions, menus and toolbar."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QToolBar, QToolButton, QWidget

from di_desktop.ui.common.commands import MENUS, Command
from di_desktop.ui.common.language import say
from di_desktop.ui.common.theme import ICON_SIZE, icon

_LABELLED = ("copy", "preview", "export_pdf")
"""These stand at the toolbar's far end, with their names."""


def keys_text(command: Command) -> str:
    return ",  ".join(QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in command.keys)


class Actions(QObject):
    """Holds an action for each command. Each part of the window binds the commands that it carries out."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._actions: dict[str, QAction] = {}
        self._conditions: dict[str, Callable[[], object]] = {}
        self.toolbar = QToolBar(movable=False, iconSize=ICON_SIZE)
        self.toolbar.setObjectName("toolbar")
        self.toolbar.toggleViewAction().setVisible(False)
        window.addToolBar(self.toolbar)
        for title, sections in MENUS.items():
            menu = window.menuBar().addMenu(say(title))
            for section in sections:
                menu.addSeparator()
                menu.addActions([self._made(command) for command in section])
                self._add_tools([command for command in section if command.icon])

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind(self, name: str, carry_out: Callable[[], object], when: Callable[[], object] | None = None) -> None:
        self[name].triggered.connect(lambda: carry_out())
        if when:
            self._conditions[name] = when

    def bind_switch(self, name: str, switch: Callable[[bool], object], is_on: bool = False) -> None:
        self[name].setCheckable(True)
        self[name].setChecked(is_on)
        self[name].toggled.connect(switch)

    def refresh(self) -> None:
        for name, when in self._conditions.items():
            self[name].setEnabled(bool(when()))

    def label_tools(self, has_room: bool) -> None:
        style = Qt.ToolButtonStyle.ToolButtonTextBesideIcon if has_room else Qt.ToolButtonStyle.ToolButtonIconOnly
        for name in _LABELLED:
            if isinstance(tool := self.toolbar.widgetForAction(self[name]), QToolButton):
                tool.setToolButtonStyle(style)

    def _made(self, command: Command) -> QAction:
        action = self._actions[command.name] = QAction(say(command.text), self)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.setToolTip(f"{action.iconText()}  ({keys_text(command)})" if command.keys else "")
        if command.icon:
            action.setIcon(icon(command.icon))
            action.setIconVisibleInMenu(False)
        return action

    def _add_tools(self, commands: list[Command]) -> None:
        if commands and commands[0].name == _LABELLED[0]:
            gap = QWidget()
            gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            self.toolbar.addWidget(gap)
        elif commands and self.toolbar.actions():
            self.toolbar.addSeparator()
        for command in commands:
            self.toolbar.addAction(self[command.name])

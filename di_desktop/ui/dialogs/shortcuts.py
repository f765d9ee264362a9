"""The list of keys and gestures."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QTreeWidgetItem, QWidget

from di_desktop.ui import theme
from di_desktop.ui.actions import keys_text
from di_desktop.ui.commands import GESTURES, MENUS
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import button, column, row, table


class ShortcutsDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, windowTitle=tr("Keys and mouse"))
        topics = {title: [(say(what), say(how)) for what, how in rows] for title, rows in GESTURES.items()}
        for title, sections in MENUS.items():
            topics[title] = [(say(each.text), keys_text(each)) for section in sections for each in section if each.keys]
        self.lists = table("", ""), table("", "")
        half = sum(map(len, topics.values())) / 2
        listed = 0
        for title, rows in topics.items():
            target = self.lists[listed >= half]
            heading = QTreeWidgetItem(target, [_without_mnemonic(say(title))])
            heading.setForeground(0, QColor(theme.ACCENT))
            for what, how in rows:
                QTreeWidgetItem(target, [f"   {what.rstrip('…')}", how])
            listed += len(rows)
        for each in self.lists:
            each.setHeaderHidden(True)
        self.setLayout(column(row(*self.lists), row(None, button(tr("Close"), self.accept)), margin=10))
        self.resize(900, min(parent.height() - 30, 760))


def _without_mnemonic(title: str) -> str:
    """Chinese menus carry theirs at the end, as (&F)."""
    return title.split("(&")[0].replace("&", "")

"""Lists the keys and gestures."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from di_desktop.ui.common import theme
from di_desktop.ui.common.actions import keys_text
from di_desktop.ui.common.commands import GESTURES, MENUS
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, button, column, row, table

_COLUMNS = 3
_FOOT = 70


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Keys and mouse"))
        topics = {title: [(say(what), say(how)) for what, how in rows] for title, rows in GESTURES.items()}
        for title, sections in MENUS.items():
            topics[title] = [(say(each.text), keys_text(each)) for section in sections for each in section if each.keys]
        self.lists = [table("", "") for _ in range(_COLUMNS)]
        for each in self.lists:
            each.setObjectName("keys")
            each.setHeaderHidden(True)
        column_length = sum(map(len, topics.values())) / _COLUMNS
        listed = 0
        for title, rows in topics.items():
            target = self.lists[min(int((listed + len(rows) / 2) / column_length), _COLUMNS - 1)]
            heading = QTreeWidgetItem(target, [_without_mnemonic(say(title))])
            heading.setForeground(0, QColor(theme.ACCENT))
            for what, how in rows:
                QTreeWidgetItem(target, [f"   {what.rstrip('…')}", how])
            listed += len(rows)
        lists = row(*self.lists)
        for each in self.lists:
            lists.setStretchFactor(each, each.sizeHintForColumn(0) + each.sizeHintForColumn(1))
        self.setLayout(column(lists, row(None, button(tr("Close"), self.accept)), margin=10))
        longest = max(each.sizeHintForRow(0) * each.topLevelItemCount() for each in self.lists)
        self.resize(min(parent.width() - 30, 1240), min(parent.height() - 30, longest + _FOOT))


def _without_mnemonic(title: str) -> str:
    """Removes a menu's mnemonic, which a Chinese title carries at its end, as (&F)."""
    return title.split("(&")[0].replace("&", "")

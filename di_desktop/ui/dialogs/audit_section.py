"""Shows one section of an audit: its table, its notes, and the plot of the selected row."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTreeWidgetItem, QWidget

from di_desktop.reports.audit.section import Section
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, table, tip
from di_desktop.ui.dialogs.audit_plot import AuditPlotView

_MOST_NOTES_IN_A_LABEL = 6
_FLUSH_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class SectionView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._section: Section | None = None
        self.rows, self.notes, self.many_notes = table(""), Text(tone="muted"), QPlainTextEdit(readOnly=True)
        self.caption, self.plot = Text(), AuditPlotView()
        self.setLayout(column(self.rows, self.notes, self.many_notes, self.caption, self.plot))
        self.rows.currentItemChanged.connect(self._show_plot)
        self.put(None)

    def put(self, section: Section | None) -> None:
        self._section = section
        self.rows.clear()
        headings = [say(heading) for heading in section.table.headings] if section else [""]
        self.rows.setColumnCount(len(headings))
        self.rows.setHeaderLabels(headings)
        self.rows.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        items = [QTreeWidgetItem([say(cell) for cell in cells]) for cells in (section.table.rows if section else ())]
        for item in (self.rows.headerItem(), *items):
            item.setToolTip(0, tip(item.text(0)))
            for place in range(1, len(headings)):
                item.setTextAlignment(place, _FLUSH_RIGHT)
        self.rows.addTopLevelItems(items)
        notes = [say(note) for note in section.notes] if section else []
        are_many = len(notes) > _MOST_NOTES_IN_A_LABEL
        self.notes.put("" if are_many else "\n".join(notes))
        self.many_notes.setPlainText("\n".join(notes) if are_many else "")
        self.many_notes.setVisible(are_many)
        if section and section.row_plots:
            self.rows.setCurrentItem(items[0])
        self._show_plot()

    def _show_plot(self) -> None:
        section, place = self._section, self.rows.currentIndex().row()
        plot = section and (section.row_plots[max(place, 0)] if section.row_plots else section.plot)
        if plot:
            self.plot.put(plot)
        self.plot.setVisible(plot is not None)
        is_too_small = bool(section and section.row_plots)
        self.caption.put(say(plot.title) if plot else tr("This group is too small to plot.") if is_too_small else "")

"""This page is the worksheet of one staging standard at a time. A confirmed stage moves on to the bone beneath."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QListWidgetItem, QTreeWidgetItem

from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import BoneRow, Worksheet
from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.domain.standards import Origin, Standard
from di_desktop.reports.report import Report
from di_desktop.reports.result import worksheet_field
from di_desktop.reports.wording import bone_name
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.fields import Choice
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, link_button, row
from di_desktop.ui.compare.pairs import stage_tiles
from di_desktop.ui.panel.bones import bone_table, fill, put_bones
from di_desktop.ui.panel.page import Page
from di_desktop.ui.panel.stage_entry import AT_THE_END, Entry, after, stage_keys, with_key
from di_desktop.ui.panel.stages import StageList, StagePictures
from di_desktop.ui.state.editor import Editor

Key = Qt.Key

_CLEARING_KEYS = (Key.Key_Delete, Key.Key_Backspace)
_STEPS: dict[int, int] = {Key.Key_Left: -1, Key.Key_Right: 1}
_COMMAND_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
_BONES_WIDTH = 254
"""The list of bones needs this width, and the pictures get the rest."""
_WIDEST_PICTURES = 340


class WorksheetPage(Page):
    pictured = Signal(str, object)
    """It carries the name and the tiles of the bone that the reader is staging, or none while she is elsewhere."""

    def __init__(self, editor: Editor, actions: Actions) -> None:
        super().__init__(editor)
        self._actions = actions
        self._line: list[str] = []
        """The bones are listed in this order, which stays as it is while the reader works down it."""
        self._current, self._entry, self._awaits_proposals = 0, Entry(), False
        self._listed: BoneRow | None = None
        self.standard = Choice({key: say(own.title) for key, own in STAGING.items()}, next(iter(STAGING)))
        self.standard.setAccessibleName(tr("Standard"))
        self.standard.activated.connect(lambda: self.start())
        self.make_final = link_button(tr("Use as final age"))
        self.make_final.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.make_final.clicked.connect(self._make_final)
        self.bones, self.stages, self.pictures = bone_table(), StageList(), StagePictures()
        self.bones.currentItemChanged.connect(self._bone_clicked)
        self.bones.installEventFilter(self)
        self.stages.itemClicked.connect(self._stage_clicked)
        self.total, self.hint = Text(), Text(tone="muted")
        self.hint.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)  # The list must not jump as it changes.
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        head, foot = row(self.standard, None, self.make_final, spacing=0), column(self.total, self.hint, spacing=2)
        head.setContentsMargins(6, 4, 0, 4)
        foot.setContentsMargins(12, 4, 12, 2)
        side = column(self.pictures, self.stages, spacing=4)
        body = row(column(head, self.bones, spacing=0), side, spacing=6)
        self.setLayout(column(body, foot, spacing=0))
        self.setFocusProxy(self.bones)
        editor.opened.connect(self._start_over)
        self._start_over()

    def choose(self, standard: Standard) -> None:
        self.standard.put(standard)
        self._line, self._listed = [], None

    def show_report(self, report: Report, reading: Reading) -> None:
        sheet = report.worksheets[self.standard.value]
        is_untouched = not sheet.confirmed_count and self._entry == Entry()
        if not self._line or (self._awaits_proposals and _has_proposals(sheet) and is_untouched):
            self._line_up(sheet)
            if self.bones.hasFocus():
                self.editor.select(self._rows()[self._current].roi.name)
        rows = self._rows()
        if rows[self._current].roi.name != self.editor.selection:
            at_selection = (index for index, bone in enumerate(rows) if bone.roi.name == self.editor.selection)
            self._current = next(at_selection, self._current)
        put_bones(self.bones, rows, self._current)
        bone = rows[self._current]
        final = report.final
        is_final = final is not None and final.origin is not Origin.READER and final.standard == sheet.standard
        self.total.put(_total_text(sheet, report, is_final))
        self.make_final.setVisible(self.editor.is_editable and sheet.can_lead and not is_final)
        entry = self._entry if self._listed and self._listed.bone == bone.bone else Entry()
        is_new, self._listed = bone != self._listed, bone
        if is_new:
            self.stages.put(STAGING[sheet.standard], bone)
            self._enter(entry)
        self._show_typed()

    def start(self) -> None:
        """Lines the bones up anew, and goes to the first that is not confirmed, whichever ROI was selected before."""
        super().start()
        if report := self.editor.report:
            self._line_up(report.worksheets[self.standard.value])
            self._go_to(self._current, Entry())

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = min(self.width() - _BONES_WIDTH, _WIDEST_PICTURES)
        self.pictures.grid.setFixedHeight(min(width, self.height() // 2 + 10))
        if width != self.stages.maximumWidth():
            self.pictures.setFixedWidth(width)
            self.stages.setFixedWidth(width)
            if self._listed:
                self.stages.put(STAGING[self.standard.value], self._listed)
                self._enter(self._entry)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut) and self.isVisible():
            self._show_typed()
        elif event.type() == QEvent.Type.Hide:
            self.pictured.emit("", [])
        if not isinstance(event, QKeyEvent) or event.modifiers() & _COMMAND_MODIFIERS or self._listed is None:
            return False
        key, text = event.key(), event.text().upper()
        is_enter, is_stage = key in (Key.Key_Return, Key.Key_Enter), text in stage_keys(self._rows())
        is_begun = self._entry.note is not None
        cancels = (is_begun and key in _CLEARING_KEYS) or (key == Key.Key_Escape and self._entry != Entry())
        if not (is_enter or is_stage or cancels or key in _CLEARING_KEYS or key in _STEPS):
            return False
        event.accept()  # Backspace would otherwise reset the bone's ROI, and H read the other hand.
        if event.type() != QEvent.Type.KeyPress:
            return True
        if cancels:
            self._enter(Entry())
        elif key in _STEPS:
            self._enter(Entry(stage=min(max(self.stages.currentRow() + _STEPS[key], 0), self.stages.count() - 1)))
        elif key in _CLEARING_KEYS:
            self._set_stage(None)
        elif self.editor.is_editable and not event.isAutoRepeat():  # A held key would accept bones unseen.
            self._type(text if is_stage else None, self._listed)
        return True

    def _rows(self) -> list[BoneRow]:
        report = self.editor.report
        by_name = {bone.bone: bone for bone in report.worksheets[self.standard.value].rows} if report else {}
        return [by_name[name] for name in self._line if name in by_name]

    def _line_up(self, sheet: Worksheet) -> None:
        rows = sorted(sheet.rows, key=lambda bone: not bone.is_doubtful)
        self._line, self._listed = [bone.bone for bone in rows], None
        self._current = next((index for index, bone in enumerate(rows) if bone.confirmed_stage is None), 0)
        self._awaits_proposals = not _has_proposals(sheet)

    def _type(self, key: str | None, bone: BoneRow) -> None:
        """Takes a stage's key, or None for Enter."""
        if key:
            self._enter(with_key(self._entry, key, bone))
        entry, stage = self._entry, self.stages.currentRow()
        if (entry.is_complete or not key) and not entry.is_halted and stage >= 0:
            self._set_stage(stage)
            if self._current + 1 < len(self._line):
                self._go_to(self._current + 1, after(entry, self._rows()))
            else:
                self._enter(AT_THE_END)

    def _enter(self, entry: Entry) -> None:
        self._entry = entry
        if self._listed:
            self.stages.highlight(self._listed.stage if entry.stage is None else entry.stage)
        self._show_typed()

    def _show_typed(self) -> None:
        """Shows a begun stage in its row and in the pictures, and says what the keys do."""
        entry = self._entry
        self._show_pictures()
        if self._listed and (item := self.bones.topLevelItem(self._current)):
            fill(item, self._listed, "" if entry.is_complete else entry.typed)
        if entry.note:
            self.hint.put(say(entry.note), "danger" if entry.is_halted else "warning")
            return
        keys = tr("Enter confirms · type a stage · ← → browse · Del clears")
        if not self.bones.hasFocus():
            shortcut = self._actions[f"page_{self.standard.value}"].shortcut()
            keys = tr("To change a stage, click its bone or press {keys}", keys=shortcut.toString())
        legend = tr("Grey is automatic · ? doubtful · ✓ confirmed")
        self.hint.put(f"{legend}\n{keys}" if self.editor.is_editable else legend, "muted")

    def _show_pictures(self) -> None:
        if bone := self._listed:
            stage = self.stages.currentRow()
            tiles = stage_tiles(self.editor, self.standard.value, bone, None if stage < 0 else stage)
            self.pictures.put(bone, tiles)
            self.pictured.emit(say(bone_name(bone.bone)), tiles if self.bones.hasFocus() else [])

    def _set_stage(self, stage: int | None) -> None:
        if self._listed:
            self._entry = Entry()
            self.editor.apply(partial(confirmed, standard=self.standard.value, bone=self._listed.bone, stage=stage))
            self._enter(Entry())

    def _go_to(self, index: int, entry: Entry) -> None:
        self._current = index
        self.editor.select(self._rows()[index].roi.name)
        self.refresh()
        self._enter(entry)

    def _bone_clicked(self, item: QTreeWidgetItem) -> None:
        self._go_to(self.bones.indexOfTopLevelItem(item), Entry())

    def _stage_clicked(self, item: QListWidgetItem) -> None:
        self._set_stage(self.stages.row(item))
        self.bones.setFocus()

    def _make_final(self) -> None:
        self.bones.setFocus()
        self.editor.edit(final=FinalChoice(Origin.NETWORKS, self.standard.value))

    def _start_over(self) -> None:
        reading = self.editor.reading
        self.choose(reading.final.standard if reading and reading.final.standard in STAGING else self.standard.value)
        self._entry = Entry()
        self.pictures.grid.put([])
        self.pictured.emit("", [])


def _has_proposals(sheet: Worksheet) -> bool:
    return any(bone.proposed_stage is not None for bone in sheet.rows)


def _total_text(sheet: Worksheet, report: Report, is_final: bool) -> str:
    if is_final:  # The summary above gives its age.
        counts = {"done": sheet.confirmed_count, "all": len(sheet.rows)}
        return tr("Total {total} · {done} of {all} bones confirmed", total=sheet.total, **counts)
    label, value = worksheet_field(sheet, report.calendar_age)
    return tr("{label}: {value}", label=label, value=value)

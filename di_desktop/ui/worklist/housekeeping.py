"""Exporting and deleting the chosen studies, and backing up the archive."""

from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from di_desktop.domain.messages import Message, msg
from di_desktop.records.backup import back_up
from di_desktop.ui.actions import Actions
from di_desktop.ui.chores import Chore
from di_desktop.ui.desk import Desk
from di_desktop.ui.dialogs.files import ask_for_folder, ask_where_to_save
from di_desktop.ui.dialogs.privacy import Privacy
from di_desktop.ui.fields import Choice
from di_desktop.ui.language import tr
from di_desktop.ui.widgets import Dialog, Text, column, confirm, form, ok_and_cancel, present
from di_desktop.ui.worklist.wording import title_of
from di_desktop.workflow.exports.from_archive import Exported, Steps, export_csv, export_dicom, export_pdfs
from di_desktop.workflow.studies.editing import lines

Kind = Literal["pdf", "csv", "dicom"]
_MOST_NAMED = 8


class ExportDialog(Dialog):
    def __init__(self, count: int, is_anonymous: bool, parent: QWidget) -> None:
        super().__init__(parent, tr("Export studies"), least_width=460)
        kinds: dict[Kind, str] = {
            "pdf": tr("A PDF for each study"),
            "csv": tr("One CSV table"),
            "dicom": tr("DICOM: structured report, overlay and PDF"),
        }
        self.kind: Choice[Kind] = Choice(kinds, "pdf")
        self.privacy, self.note = Privacy(is_anonymous, self), Text(tone="muted")
        self.anonymous = self.privacy.anonymous
        self.note.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        heading = Text(tr("Studies: {count}", count=count), "heading")
        fields = form((tr("Export as"), self.kind), ("", self.anonymous), ("", self.privacy.free_text))
        self.setLayout(column(heading, fields, self.note, ok_and_cancel(self), margin=14, spacing=10))
        self.kind.currentIndexChanged.connect(self._explain)
        self._explain()

    def _explain(self) -> None:
        is_dicom = self.kind.value == "dicom"
        self.privacy.offer(can_be_anonymous=not is_dicom, has_text=self.kind.value == "pdf")
        dicom = tr("DICOM results join the image’s study. They bear its name and ID, not your corrections.")
        self.note.setText(dicom if is_dicom else tr("Unsigned reports are marked as drafts."))


class Housekeeping(QObject):
    def __init__(self, desk: Desk, actions: Actions, chosen: Callable[[], list[int]], window: QWidget) -> None:
        super().__init__(window)
        self._desk, self._chosen, self._window = desk, chosen, window
        self._folder = Path.home()
        actions.bind("export_studies", self._ask_how, chosen)
        actions.bind("delete", self._confirm_deletion, chosen)
        actions.bind("backup", self._ask_for_backup)

    def _ask_how(self) -> None:
        ids = self._chosen()
        dialog = ExportDialog(len(ids), self._desk.editor.is_identity_hidden, self._window)
        dialog.accepted.connect(lambda: self._ask_where(ids, dialog.kind.value, dialog.privacy))
        present(dialog)

    def _ask_where(self, ids: list[int], kind: Kind, privacy: Privacy) -> None:
        title, export = (
            tr("Export studies"),
            partial(self._export, ids, kind, privacy.is_anonymous, privacy.adds_free_text),
        )
        if kind == "csv":
            ask_where_to_save(
                self._window, title, export, self._folder / f"bone-ages_{datetime.now():%Y-%m-%d_%H%M}.csv"
            )
        else:
            ask_for_folder(self._window, title, export, self._folder)

    def _export(self, ids: list[int], kind: Kind, is_anonymous: bool, adds_free_text: bool, name: str) -> None:
        desk, path = self._desk, Path(name)
        self._folder = path.parent if kind == "csv" else path
        if kind == "dicom":
            begin = partial(export_dicom, desk.archive, ids, path, desk.settings)
        elif kind == "csv":
            begin = partial(export_csv, desk.archive, ids, path, desk.settings, is_anonymous)
        else:
            begin = partial(export_pdfs, desk.archive, ids, path, desk.settings, is_anonymous, adds_free_text)
        desk.exporting.start(
            msg("Exporting"), partial(_exported, desk, ids, begin), partial(_tell, desk), desk.news.fail
        )

    def _confirm_deletion(self) -> None:
        ids, is_hidden = self._chosen(), self._desk.editor.is_identity_hidden
        shown = lines(self._desk.archive, ids[:_MOST_NAMED])
        named = [title_of(line, is_hidden) for line in shown]
        text = tr(
            "Delete the selected ({count}) for good, with their images, readings, signed reports and unsent results?",
            count=len(ids),
        )
        if {parcel.study for parcel in self._desk.exchange.to_remove}.intersection(ids):
            text += "\n\n" + tr("The outbox will no longer list their objects that must be removed from the PACS.")
        listed = "\n".join([*named, *["…"] * (len(ids) > _MOST_NAMED)])
        confirm(self._window, f"{text}\n\n{listed}", tr("Delete"), partial(self._desk.saving.delete, ids, shown))

    def _ask_for_backup(self) -> None:
        proposal = self._folder / f"di-desktop-{datetime.now():%Y%m%d-%H%M%S}.sqlite"
        ask_where_to_save(self._window, tr("Back up the archive"), self._back_up, proposal, may_replace=False)

    def _back_up(self, name: str) -> None:
        desk, done = self._desk, msg("The archive has been copied to {path} and the copy checked.", path=name)
        desk.exporting.start(
            msg("Backing up"),
            lambda _: back_up(desk.archive.folder, Path(name)),
            lambda _: desk.news.announced.emit(done),
            desk.news.fail,
        )


def _exported(desk: Desk, ids: Sequence[int], begin: Callable[[], Steps], chore: Chore) -> list[Exported]:
    desk.saving.drafts.require_stored(ids)
    outcomes = []
    with closing(begin()) as steps:
        for outcome in steps:
            outcomes.append(outcome)
            chore.advance(len(outcomes), len(ids))
            if chore.stop.is_set():
                break
    return outcomes


def _tell(desk: Desk, outcomes: list[Exported]) -> None:
    failures: dict[int, Message] = {each.study: each.failure for each in outcomes if each.failure}
    desk.news.announced.emit(msg("Studies exported: {count}.", count=len(outcomes) - len(failures)))
    if failures:
        is_hidden = desk.editor.is_identity_hidden
        details = [(title_of(line, is_hidden), failures[line.id]) for line in lines(desk.archive, failures)]
        desk.news.alert(msg("Studies that were not exported: {count}.", count=len(failures)), details)

"""These commands export and delete the chosen records, and back up the archive."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from di_desktop.records.department import Role
from di_desktop.records.record import WorklistRow
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import confirm, present, tell
from di_desktop.ui.common.wording import title_of
from di_desktop.ui.dialogs.export import ExportDialog, Kind
from di_desktop.ui.dialogs.files import ask_for_folder, ask_where_to_save
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.exporting import Export, Exporting
from di_desktop.ui.state.outbox import Outbox
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.queries import Queries
from di_desktop.ui.state.saving import Saving
from di_desktop.workflow.exports.from_archive import export_csv, export_dicom, export_family_pages, export_pdfs
from di_desktop.workflow.studies.editing import worklist_rows
from di_desktop.workflow.studies.roles import has_role

Chosen = Callable[[], list[int]]
_MOST_NAMED = 8


class ExportCommands(QObject):
    def __init__(
        self,
        editor: Editor,
        exporting: Exporting,
        preferences: Preferences,
        chosen: Chosen,
        actions: Actions,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._editor, self._exporting, self._preferences = editor, exporting, preferences
        self._chosen, self._window, self._folder = chosen, window, Path.home()
        actions.bind("export_records", self._ask_how, chosen)
        actions.bind("backup", self._ask_for_backup)

    def _ask_how(self) -> None:
        ids = self._chosen()
        dialog = ExportDialog(len(ids), self._editor.is_identity_hidden, self._window)
        dialog.accepted.connect(lambda: self._ask_where(ids, dialog))
        present(dialog)

    def _ask_where(self, ids: list[int], dialog: ExportDialog) -> None:
        title, kind, privacy = tr("Export studies"), dialog.kind.value, dialog.privacy
        despite_correction = dialog.despite_correction.isChecked()
        export = partial(self._export, ids, kind, privacy.is_anonymous, privacy.adds_free_text, despite_correction)
        if kind == "csv":
            proposal = self._folder / f"bone-ages_{datetime.now():%Y-%m-%d_%H%M}.csv"
            ask_where_to_save(self._window, title, export, proposal)
        else:
            ask_for_folder(self._window, title, export, self._folder)

    def _export(
        self, ids: list[int], kind: Kind, is_anonymous: bool, adds_free_text: bool, despite_correction: bool, name: str
    ) -> None:
        path, settings = Path(name), self._preferences.settings
        self._folder = path.parent if kind == "csv" else path
        exports: dict[Kind, Export] = {
            "pdf": lambda archive, ids: export_pdfs(archive, ids, path, settings, is_anonymous, adds_free_text),
            "family": lambda archive, ids: export_family_pages(archive, ids, path, settings, is_anonymous),
            "csv": lambda archive, ids: export_csv(archive, ids, path, settings, is_anonymous),
            "dicom": lambda archive, ids: export_dicom(
                archive, ids, path, settings, despite_correction=despite_correction
            ),
        }
        self._exporting.export(ids, exports[kind])

    def _ask_for_backup(self) -> None:
        if self._editor.user:
            tell(self._window, tr("The department’s archive is backed up on its server, with PostgreSQL’s own tools."))
            return
        proposal = self._folder / f"di-desktop-{datetime.now():%Y%m%d-%H%M%S}.sqlite"
        ask_where_to_save(self._window, tr("Back up the archive"), self._exporting.back_up, proposal, may_replace=False)


class DeleteCommand(QObject):
    def __init__(
        self,
        editor: Editor,
        saving: Saving,
        queries: Queries,
        outbox: Outbox,
        chosen: Chosen,
        actions: Actions,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._editor, self._saving, self._queries, self._outbox = editor, saving, queries, outbox
        self._chosen, self._window = chosen, window
        actions.bind("delete", self._look_up, lambda: has_role(editor.user, Role.ADMINISTRATOR) and chosen())

    def _look_up(self) -> None:
        ids = self._chosen()
        self._queries.ask(lambda archive: worklist_rows(archive, ids[:_MOST_NAMED]), partial(self._confirm, ids))

    def _confirm(self, ids: list[int], shown: list[WorklistRow]) -> None:
        named = [title_of(entry, self._editor.is_identity_hidden) for entry in shown]
        text = tr(
            "Delete the selected ({count}) for good, with their images, readings, signed reports and unsent results?",
            count=len(ids),
        )
        if {item.record_id for item in self._outbox.to_remove}.intersection(ids):
            text += "\n\n" + tr("The outbox goes on listing their objects that must be removed from the PACS.")
        listed = "\n".join([*named, *["…"] * (len(ids) > _MOST_NAMED)])
        confirm(self._window, f"{text}\n\n{listed}", tr("Delete"), partial(self._saving.delete, ids, shown))

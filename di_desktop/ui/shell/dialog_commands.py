"""These commands open the dialogs that need no open record. A slow dialog is imported when it is first used."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from di_desktop.domain.identity import PRODUCT_NAME, product_version
from di_desktop.records.archive import Archive
from di_desktop.reports.remarks import NOT_A_DEVICE
from di_desktop.settings.folders import SAMPLE
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import present, tell
from di_desktop.ui.dialogs.files import ask_for_files, ask_for_folder
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.jobs import Jobs
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.outbox import Outbox
from di_desktop.ui.state.pacs import PacsConnection
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.queries import Queries
from di_desktop.ui.state.refitting import Refitting
from di_desktop.ui.state.saving import Saving
from di_desktop.ui.state.scoring import Scoring


def bind_opening(import_paths: Callable[[Sequence[Path]], None], actions: Actions, window: QWidget) -> None:
    def open_names(names: list[str]) -> None:
        import_paths([Path(name) for name in names])

    title = tr("Open a radiograph")
    actions.bind("open", partial(ask_for_files, window, title, open_names))
    actions.bind("open_folder", partial(ask_for_folder, window, title, lambda name: open_names([name])))
    actions.bind("open_sample", partial(import_paths, [SAMPLE]))


def bind_help(actions: Actions, window: QWidget) -> None:
    def show_shortcuts() -> None:
        from di_desktop.ui.dialogs.shortcuts import ShortcutsDialog

        present(ShortcutsDialog(window))

    def show_about() -> None:
        method = tr("Bone age from hand radiographs, joint by joint, after Chen et al., MICCAI 2020.")
        tell(window, f"{PRODUCT_NAME} {product_version()}\n\n{method}\n\n{say(NOT_A_DEVICE)}")

    actions.bind("shortcuts", show_shortcuts)
    actions.bind("about", show_about)


def bind_site_fits(
    archive: Archive,
    saving: Saving,
    scoring: Scoring,
    refitting: Refitting,
    preferences: Preferences,
    actions: Actions,
    window: QWidget,
) -> None:
    def show() -> None:
        from di_desktop.ui.dialogs.site_fits import SiteFitsDialog

        refitting.acknowledge()
        present(SiteFitsDialog(archive, saving, scoring, refitting, preferences.settings, window))

    actions.bind("site_fits", show)


def bind_audit(archive: Archive, jobs: Jobs, preferences: Preferences, actions: Actions, window: QWidget) -> None:
    def show() -> None:
        from di_desktop.ui.dialogs.audit import AuditDialog

        present(AuditDialog(archive, jobs, preferences.settings, window))

    actions.bind("audit", show)


class PacsCommands(QObject):
    """Opens the search, the outbox and the settings, to which a search leads while no PACS is set up."""

    def __init__(
        self,
        editor: Editor,
        opening: Opening,
        pacs: PacsConnection,
        outbox: Outbox,
        queries: Queries,
        preferences: Preferences,
        notifications: Notifications,
        actions: Actions,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._editor, self._opening, self._pacs, self._outbox, self._queries = editor, opening, pacs, outbox, queries
        self._preferences, self._notifications, self._window = preferences, notifications, window
        actions.bind("search_pacs", self._search)
        actions.bind("earlier_hands", partial(self._search, for_earlier_hands=True), lambda: editor.reading)
        actions.bind("outbox", self._show_outbox)
        actions.bind("settings", self._show_settings)

    @property
    def _has_pacs(self) -> bool:
        return self._preferences.settings.pacs.server is not None

    def _search(self, for_earlier_hands: bool = False) -> None:
        from di_desktop.ui.pacs.search import SearchDialog

        if not self._has_pacs:
            self._show_settings(asks_for_pacs=True)
            return
        is_hidden, reading = self._editor.is_identity_hidden, self._editor.reading
        present(dialog := SearchDialog(self._pacs, self._opening, self._notifications, is_hidden, self._window))
        if for_earlier_hands and reading:
            dialog.look_for_earlier_hands(reading)

    def _show_outbox(self) -> None:
        from di_desktop.ui.pacs.outbox import OutboxDialog

        is_hidden = self._editor.is_identity_hidden
        present(OutboxDialog(self._outbox, self._queries, self._has_pacs, is_hidden, self._window))

    def _show_settings(self, asks_for_pacs: bool = False) -> None:
        from di_desktop.ui.settings.dialog import SettingsDialog

        present(dialog := SettingsDialog(self._preferences, self._pacs.worker, self._window))
        if asks_for_pacs:
            dialog.ask_for_pacs()

"""Opens a shared archive before the window appears, and asks for whatever that needs."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit

from di_desktop.domain.errors import ProductError
from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.records.archive import Archive, open_archive
from di_desktop.records.errors import LoginError
from di_desktop.settings.preferences import Settings, save_changes
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, button, column, confirm, form, ok_and_cancel, row
from di_desktop.ui.settings.general import database_field, with_database
from di_desktop.ui.state.worker import Worker


class LoginDialog(QDialog):
    """Tries at once without a password, which Kerberos or a password file make needless. It keeps no password."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.setWindowTitle(PRODUCT_NAME)
        self.setMinimumWidth(520)
        self.settings = settings
        self.archive: Archive | None = None
        """It is set once the dialog is accepted, unless the reader has chosen this computer's own archive."""
        self._worker, self._is_first_try = Worker(self), True
        self.address, self.login = database_field(settings), QLineEdit()
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.problem, buttons = Text(tone="warning"), ok_and_cancel(self)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setText(tr("Log in"))
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setText(tr("Quit"))
        self.leave = button(tr("Use this computer’s archive…"), self._confirm_leaving)
        self._form = form((tr("Address"), self.address), (tr("User"), self.login), (tr("Password"), self.password))
        heading = Text(tr("The department’s archive"), "heading")
        foot = row(self.leave, None, buttons)
        self.setLayout(column(heading, self._form, self.problem, None, foot, margin=14, spacing=10))
        self.accept()

    def accept(self) -> None:
        if not self.ok.isEnabled():
            return
        try:
            settings = with_database(self.settings, self.address.text())
        except ProductError as error:
            self.problem.put(say(error.message), "warning")
            return
        if settings.database is None:
            self._confirm_leaving()
            return
        self._set_busy(True)
        self.problem.put(tr("Connecting…"), "muted")
        connect = partial(open_archive, settings, self.password.text() or None, self.login.text().strip() or None)
        self._worker.run(connect, partial(self._finish, settings), self._failed)

    def _finish(self, settings: Settings, archive: Archive | None) -> None:
        try:
            if settings != self.settings:
                self.settings = save_changes(self.settings, settings)
        except (OSError, ProductError) as error:
            if archive:
                archive.close()
            self._set_busy(False)
            cause = error.message if isinstance(error, ProductError) else error.strerror
            self.problem.put(tr("The settings could not be saved ({cause}).", cause=cause), "warning")
        else:
            self.archive = archive
            self.password.clear()
            super().accept()

    def _failed(self, error: ProductError) -> None:
        self._set_busy(False)
        self.problem.put(say(error.message), "warning")
        if isinstance(error, LoginError):
            self.login.setText(self.login.text() or error.login)
            self.password.clear()
            self.password.setFocus()
            if self._is_first_try:
                self.problem.put(tr("Enter your login and password. Reports are signed in that name."), "muted")
        else:
            self.ok.setFocus()
        self._is_first_try = False
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _set_busy(self, is_busy: bool) -> None:
        for widget in (self.ok, self.leave, self.address, self.login, self.password):
            widget.setEnabled(not is_busy)

    def _confirm_leaving(self) -> None:
        text = tr(
            "Leave the department’s archive? From now on this computer keeps its studies to itself, and your "
            "colleagues do not see them. You can enter the address again in the settings."
        )
        confirm(self, text, tr("Leave"), partial(self._finish, replace(self.settings, database=None), None))

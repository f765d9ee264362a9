"""This page sets the PACS's address, and tests the connection."""

from contextlib import suppress
from typing import Literal

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QLabel, QLineEdit, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.pacs.connect import connect
from di_desktop.settings.pacs import Authentication, DimseServer, OAuth, PacsSettings, Tls, WebServer
from di_desktop.settings.preferences import Settings
from di_desktop.ui.common.fields import Choice
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, button, column, form, row, scrolling
from di_desktop.ui.settings.pacs_fields import TlsFields, whole_number
from di_desktop.ui.settings.page import SettingsPage
from di_desktop.ui.settings.receiving import ReceivingFields
from di_desktop.ui.state.worker import Task, Worker

Protocol = Literal["none", "dimse", "web"]


class PacsPage(SettingsPage):
    title = msg("PACS")

    def __init__(self, settings: Settings, worker: Worker) -> None:
        super().__init__()
        self._worker, self._base = worker, settings.pacs
        pacs = settings.pacs
        self._task: Task | None = None
        dimse = pacs.server if isinstance(pacs.server, DimseServer) else None
        web = pacs.server if isinstance(pacs.server, WebServer) else None
        protocols: dict[Protocol, str] = {"none": tr("No PACS"), "dimse": "DIMSE", "web": "DICOMweb"}
        self.protocol: Choice[Protocol] = Choice(protocols, "dimse" if dimse else "web" if web else "none")
        self._make_dimse_fields(dimse)
        self._make_web_fields(web)
        self.own_title, self.timeout = QLineEdit(pacs.own_ae_title), whole_number(round(pacs.timeout_seconds), 3600)
        self._timeout_shown = self.timeout.value()
        tls = (pacs.server.tls if pacs.server else None) or Tls()
        self.tls = TlsFields(tls, tr("Empty for the system’s list"), tr("Only if the PACS asks for one"))
        self._form = form(
            (tr("Protocol"), self.protocol),
            *self._dimse_rows,
            *self._web_rows,
            *self.tls.rows,
            (tr("Our AE title"), self.own_title),
            (tr("Time-out in seconds"), self.timeout),
        )
        self.receiving, self.outcome = ReceivingFields(pacs), Text()
        self.test = button(tr("Test the connection"), self._test)
        halves = row(column(Text(tr("Server"), "heading"), self._form, None), self.receiving, spacing=28)
        foot = row(self.test, self.outcome, spacing=12)
        for layout, place in ((halves, 0), (halves, 1), (foot, 1)):
            layout.setStretch(place, 1)
        self.setLayout(column(scrolling(halves), foot))
        changes = self.protocol.currentIndexChanged, self.authentication.currentIndexChanged
        for signal in (*changes, self.encrypted.toggled, self.url.textChanged):
            signal.connect(self._show_rows)
        self._show_rows()

    def applied_to(self, settings: Settings) -> Settings:
        pacs = self._entered()
        self._keep_secret(pacs.server, settings.pacs.server)
        return replace(settings, pacs=pacs)

    def leave(self) -> None:
        if self._task:
            self._task.cancel()

    def _make_dimse_fields(self, server: DimseServer | None) -> None:
        self.host, self.ae_title = (
            QLineEdit(server.host if server else ""),
            QLineEdit(server.ae_title if server else ""),
        )
        usual = server or DimseServer("localhost", 104, "PACS")
        self.port, self.encrypted = whole_number(usual.port, 65535), QCheckBox(tr("Use TLS"))
        self.encrypted.setChecked(usual.tls is not None)
        self.retrieval: Choice[Literal["get", "move"]] = Choice({"get": "C-GET", "move": "C-MOVE"}, usual.retrieval)
        self.character_set: Choice[Literal["ISO_IR 192", "GB18030", "ISO_IR 100"]] = Choice(
            {"ISO_IR 192": "UTF-8", "GB18030": "GB18030", "ISO_IR 100": "Latin-1"}, usual.character_set
        )
        self._dimse_rows: list[tuple[str, QWidget]] = [
            (tr("Host"), self.host),
            (tr("Port"), self.port),
            (tr("AE title"), self.ae_title),
            (tr("Retrieve by"), self.retrieval),
            (tr("Character set"), self.character_set),
            ("", self.encrypted),
        ]

    def _make_web_fields(self, server: WebServer | None) -> None:
        self.url = QLineEdit(server.url if server else "", placeholderText="https://pacs.example.org/dicom-web")
        self.authentication: Choice[Authentication] = Choice(
            {"none": tr("No login"), "password": tr("Password"), "token": tr("Token"), "oauth": "OAuth 2.0"},
            server.authentication if server else "none",
        )
        self.user = QLineEdit(server.user if server else "")
        oauth = server.oauth if server else None
        self.token_url = QLineEdit(oauth.token_url if oauth else "", placeholderText="https://login.example.org/token")
        self.client_id, self.scope = (
            QLineEdit(oauth.client_id if oauth else ""),
            QLineEdit(oauth.scope if oauth else ""),
        )
        self._secret_file = server.secret_file if server else ""
        self._file_login = _login(server) if self._secret_file else None
        hint = tr("Kept in {path}", path=self._secret_file) if self._secret_file else tr("Kept in the system’s keyring")
        self.secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText=hint)
        self._web_rows: list[tuple[str, QWidget]] = [
            (tr("Address"), self.url),
            (tr("Login"), self.authentication),
            (tr("User"), self.user),
            (tr("Token address"), self.token_url),
            (tr("Client ID"), self.client_id),
            (tr("Scope"), self.scope),
            (tr("Password or token"), self.secret),
        ]

    def _show_rows(self) -> None:
        is_dimse, is_web, login = (
            self.protocol.value == "dimse",
            self.protocol.value == "web",
            self.authentication.value,
        )
        is_https = self.url.text().strip().startswith("https")
        has_tls = (is_dimse and self.encrypted.isChecked()) or (is_web and is_https)
        for rows, is_shown in ((self._dimse_rows, is_dimse), (self._web_rows, is_web), (self.tls.rows, has_tls)):
            for _, field in rows:
                self._form.setRowVisible(field, is_shown)
        self._form.setRowVisible(self.user, is_web and login == "password")
        for field in (self.token_url, self.client_id, self.scope):
            self._form.setRowVisible(field, is_web and login == "oauth")
        self._form.setRowVisible(self.secret, is_web and login != "none")
        if isinstance(label := self._form.labelForField(self.secret), QLabel):
            label.setText(tr("Client secret") if login == "oauth" else tr("Password or token"))
        self.test.setEnabled(is_dimse or is_web)
        self.leave()
        self.outcome.setText("")

    def _entered(self) -> PacsSettings:
        server: DimseServer | WebServer | None = None
        if self.protocol.value == "dimse":
            address = self.host.text().strip(), self.port.value(), self.ae_title.text().strip()
            tls = self.tls.value if self.encrypted.isChecked() else None
            server = DimseServer(*address, self.retrieval.value, self.character_set.value, tls)
        elif self.protocol.value == "web":
            server = self._entered_web_server()
        is_timeout_edited = self.timeout.value() != self._timeout_shown  # The field rounds a fraction of a second.
        timeout = self.timeout.value() if is_timeout_edited else self._base.timeout_seconds
        own_title, receiving = self.own_title.text().strip(), self.receiving
        return PacsSettings(
            server, own_title, timeout, receiving.value, receiving.preliminary.isChecked(), receiving.entered_procedures
        )

    def _entered_web_server(self) -> WebServer:
        """A secret's file holds for as long as its login stays as it is and no other secret is typed."""
        login = self.authentication.value
        user = self.user.text().strip() if login == "password" else ""
        client = (field.text().strip() for field in (self.token_url, self.client_id, self.scope))
        oauth = OAuth(*client) if login == "oauth" else None
        server = WebServer(self.url.text().strip(), login, user, self.tls.value, oauth)
        keeps_file = _login(server) == self._file_login and not self.secret.text()
        return replace(server, secret_file=self._secret_file) if keeps_file else server

    def _keep_secret(self, server: DimseServer | WebServer | None, former: DimseServer | WebServer | None) -> None:
        if _login(server) is None and _login(former) is None:
            return
        from di_desktop.pacs.secrets import forget_secret, save_secret  # keyring is slow to import.

        if isinstance(server, WebServer) and _login(server) and self.secret.text():
            save_secret(server, self.secret.text())
        elif _login(server) not in (None, _login(former)):
            raise ProductError(msg("Type the password or token for this address."))
        if isinstance(former, WebServer) and _login(former) not in (None, _login(server)):
            with suppress(ProductError):  # A keyring that has gone must not keep the old PACS in place.
                forget_secret(former)

    def _test(self) -> None:
        self.leave()
        try:
            pacs, secret = self._entered(), self.secret.text() or None
        except ProductError as error:
            self._show_problems([error.message])
            return
        self.outcome.put(tr("Testing…"), "muted")
        self._task = self._worker.run(
            lambda: connect(pacs, secret=secret).check(),
            self._show_problems,
            lambda error: self._show_problems([error.message]),
        )

    def _show_problems(self, problems: list[Message]) -> None:
        self.outcome.put(
            "\n".join(map(say, problems)) or tr("The connection works."), "warning" if problems else "good"
        )


def _login(server: DimseServer | WebServer | None) -> tuple[str, str, str] | None:
    """Returns what a secret in the keyring is tied to."""
    if isinstance(server, WebServer) and server.authentication != "none":
        return server.url.rstrip("/"), server.authentication, server.account
    return None

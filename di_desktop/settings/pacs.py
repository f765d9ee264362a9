"""Describes how to reach the PACS, and who may push images. A value that cannot work is refused when it is made."""

import re
from contextlib import suppress
from ipaddress import IPv6Address
from typing import Literal

import msgspec

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg

Authentication = Literal["none", "password", "token", "oauth"]
_URL = re.compile(r"(https?)://([\w.-]+|\[[0-9a-fA-F:]+\])(?::([0-9]{1,5}))?(/[^\s?#@]*)?")


class SettingError(ProductError, ValueError):
    """Refuses a setting. It is a ValueError, so that msgspec says where in the file the setting is."""


def _check_host(host: str) -> None:
    with suppress(ValueError):
        IPv6Address(host)
        return
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?", host, re.ASCII):
        raise SettingError(msg("“{host}” is no host name or IP address. Leave out the port and any prefix.", host=host))


def _check_port(port: int) -> None:
    if not 1 <= port <= 65535:
        raise SettingError(msg("A port is a number from 1 to 65535."))


def _check_url(parts: re.Match[str], has_secret: bool) -> None:
    scheme, host, port, _ = parts.groups()
    _check_host(host.strip("[]"))
    if port:
        _check_port(int(port))
    if has_secret and scheme != "https" and host not in ("localhost", "127.0.0.1", "[::1]"):
        raise SettingError(msg("Passwords and tokens are sent only over TLS. Use the PACS's https:// address."))


def _check_ae_title(title: str) -> None:
    if not re.fullmatch(r"[ -\[\]-~]{1,16}", title) or title != title.strip():
        raise SettingError(
            msg("“{title}” is no AE title. Use 1 to 16 ASCII letters, digits or underscores.", title=title)
        )


class _Section(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Tls(_Section, frozen=True):
    """Holds the paths of PEM files. The other side's certificate is always verified."""

    authority: str = ""
    """This authority is trusted. If it is empty, the system's authorities are."""
    certificate: str = ""
    """This is our own certificate, for where the other side asks for one."""
    key: str = ""
    """It is empty if the key is in the certificate's file."""


class DimseServer(_Section, frozen=True, tag="dimse"):
    host: str
    port: int
    ae_title: str
    retrieval: Literal["get", "move"] = "get"
    character_set: Literal["ISO_IR 192", "GB18030", "ISO_IR 100"] = "ISO_IR 192"
    """It applies to searches, and to answers that declare none."""
    tls: Tls | None = None

    def __post_init__(self) -> None:
        _check_host(self.host)
        _check_port(self.port)
        _check_ae_title(self.ae_title)


class OAuth(_Section, frozen=True):
    """Says where a DICOMweb client gets its tokens, by OAuth 2.0 client credentials."""

    token_url: str
    client_id: str
    scope: str = ""

    def __post_init__(self) -> None:
        if not (parts := _URL.fullmatch(self.token_url)) or not self.client_id:
            raise SettingError(msg("Give the client ID, and the token address as https://host:port/path."))
        _check_url(parts, has_secret=True)


class WebServer(_Section, frozen=True, tag="dicomweb"):
    url: str
    authentication: Authentication = "none"
    """The password, token or client secret itself is in the keyring or in `secret_file`: see `pacs.secrets`."""
    user: str = ""
    tls: Tls = Tls()
    oauth: OAuth | None = None
    secret_file: str = ""
    """A service has no keyring. A bare name is that of a systemd credential, or of a file beside the settings."""

    def __post_init__(self) -> None:
        if not (parts := _URL.fullmatch(self.url)):
            raise SettingError(
                msg("Give the DICOMweb address as https://host:port/path, without a password or a question mark.")
            )
        _check_url(parts, has_secret=self.authentication != "none")
        if (self.authentication == "oauth") != (self.oauth is not None):
            raise SettingError(msg("The login “oauth” and the section “oauth” go together. Give both or neither."))

    @property
    def account(self) -> str:
        """Names whose secret it is. A client's includes the token service, so that no other one is sent it."""
        return f"{self.oauth.client_id} {self.oauth.token_url}" if self.oauth else self.user


class Sender(_Section, frozen=True):
    ae_title: str
    host: str

    def __post_init__(self) -> None:
        _check_ae_title(self.ae_title)
        _check_host(self.host)


class Listening(_Section, frozen=True):
    """While it is not enabled, the port opens only for the length of a C-MOVE."""

    enabled: bool = False
    address: str = "0.0.0.0"
    port: int = 11112
    senders: tuple[Sender, ...] = ()
    tls: Tls | None = None

    def __post_init__(self) -> None:
        _check_host(self.address)
        _check_port(self.port)
        if self.enabled and not self.senders:
            raise SettingError(msg("Add at least one sender before you switch the listener on."))
        if self.tls and not (self.tls.authority and self.tls.certificate):
            raise SettingError(msg("To listen with TLS, give our certificate and the authority of the senders' ones."))


class PacsSettings(_Section, frozen=True):
    server: DimseServer | WebServer | None = None
    own_ae_title: str = "DI_DESKTOP"
    timeout_seconds: float = 30.0
    """A step fails after a silence of this length."""
    listener: Listening = Listening()
    send_preliminary: bool = False
    """The automatic result of a pushed or watched image goes to the PACS unsigned."""
    procedures: tuple[str, ...] = ()
    """If there are any, a pushed or watched image is taken only if it names one of these codes or phrases."""

    def __post_init__(self) -> None:
        _check_ae_title(self.own_ae_title)
        server = self.server
        if isinstance(server, DimseServer) and server.tls and server.retrieval == "move" and not self.listener.tls:
            raise SettingError(
                msg("C-MOVE would bring the images unencrypted. Set up the listener's TLS, or use C-GET.")
            )
        if not all(any(map(str.isalnum, each)) for each in self.procedures):
            raise SettingError(msg("Give each procedure as its code, or as words from its description."))
        if not 0 < self.timeout_seconds <= 3600:
            raise SettingError(msg("The time-out must be above 0 and at most 3600 seconds."))

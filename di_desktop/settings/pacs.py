"""Describes how to reach the PACS, and who may push images. A value that cannot work is refused when it is made."""

import re
from contextlib import suppress
from ipaddress import IPv6Address
from typing import Literal

import msgspec

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg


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


class WebServer(_Section, frozen=True, tag="dicomweb"):
    url: str
    authentication: Literal["none", "password", "token"] = "none"
    """The password or token itself is in the keyring: see `pacs.secrets`."""
    user: str = ""
    tls: Tls = Tls()

    def __post_init__(self) -> None:
        parts = re.fullmatch(r"(https?)://([\w.-]+|\[[0-9a-fA-F:]+\])(?::([0-9]{1,5}))?(/[^\s?#@]*)?", self.url)
        if not parts:
            raise SettingError(
                msg("Give the DICOMweb address as https://host:port/path, without a password or a question mark.")
            )
        scheme, host, port, _ = parts.groups()
        _check_host(host.strip("[]"))
        if port:
            _check_port(int(port))
        is_private = scheme == "https" or host in ("localhost", "127.0.0.1", "[::1]")
        if self.authentication != "none" and not is_private:
            raise SettingError(msg("Passwords and tokens are sent only over TLS. Use the PACS's https:// address."))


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

    def __post_init__(self) -> None:
        _check_ae_title(self.own_ae_title)
        server = self.server
        if isinstance(server, DimseServer) and server.tls and server.retrieval == "move" and not self.listener.tls:
            raise SettingError(
                msg("C-MOVE would bring the images unencrypted. Set up the listener's TLS, or use C-GET.")
            )
        if not 0 < self.timeout_seconds <= 3600:
            raise SettingError(msg("The time-out must be above 0 and at most 3600 seconds."))

"""An HTTP session that talks to the configured address and to no other."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from di_desktop.domain.messages import Message, msg
from di_desktop.pacs.interface import PacsError
from di_desktop.pacs.network import cut, explain, tls_context, watching
from di_desktop.pacs.secrets import load_secret
from di_desktop.settings.pacs import WebServer

NO_DICOMWEB = msg("No DICOMweb service answers at this address. Check its path, which often ends in /dicom-web.")


@contextmanager
def open_session(server: WebServer, secret: str | None, cancel: Event) -> Iterator[requests.Session]:
    """Setting `cancel` breaks off whatever request is under way."""
    session = requests.Session()
    session.trust_env = False  # no proxy, .netrc or authority from the environment
    session.max_redirects = 0
    session.headers["Accept"] = "application/dicom+json"
    if server.authentication != "none":
        session.headers["Authorization"] = _authorization(server, secret or load_secret(server))
    adapter = _Adapter(server)
    session.mount("http://", adapter)
    session.mount("https://", adapter)
    with session, watching(cancel.is_set, adapter.interrupt):
        yield session


def explain_http(error: Exception, server: WebServer) -> Message:
    if isinstance(error, requests.TooManyRedirects):
        return msg("The PACS redirects to another address, which we do not follow. Enter the final address.")
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        if status in (401, 403):
            return msg("The PACS denied access. Check the user and the password or token, and that user's rights.")
        if status == 400:
            return msg("The PACS did not understand the request. Check the address's path, or try a simpler search.")
        if status in (404, 405):
            return NO_DICOMWEB
        return msg("The PACS answered with HTTP status {status}. Try again later, or see its log.", status=status)
    if isinstance(error, ValueError):
        return NO_DICOMWEB
    return explain(error, urlsplit(server.url).hostname or "")


def _authorization(server: WebServer, secret: str | None) -> str:
    if not secret:
        raise PacsError(msg("The keyring holds no password or token for this address. Enter it in the settings."))
    if server.authentication == "password":
        return "Basic " + b64encode(f"{server.user}:{secret}".encode()).decode()
    token = secret.strip()
    if not (token.isascii() and token.isprintable()):
        raise PacsError(msg("The token holds characters that no token has. Paste it again."))
    return f"Bearer {token}"


class _Connection(HTTPConnection):
    """A connection that enters itself in a list, so that another thread can cut it."""

    def __init__(self, *arguments: Any, opened: list[HTTPConnection], **options: Any) -> None:
        super().__init__(*arguments, **options)
        opened.append(self)


class _TlsConnection(_Connection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _TlsPool(HTTPSConnectionPool):
    ConnectionCls = _TlsConnection


class _Adapter(HTTPAdapter):
    """Sends every request through one pool of connections to the configured server."""

    def __init__(self, server: WebServer) -> None:
        super().__init__()
        self._opened: list[HTTPConnection] = []
        address = urlsplit(server.url)
        host = address.hostname or ""
        self._pool: HTTPConnectionPool
        if address.scheme == "https":
            self._pool = _TlsPool(host, address.port or 443, ssl_context=tls_context(server.tls), opened=self._opened)
        else:
            self._pool = _Pool(host, address.port or 80, opened=self._opened)

    def interrupt(self) -> None:
        for connection in list(self._opened):
            cut(connection.sock)

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> HTTPConnectionPool:
        return self._pool

    def cert_verify(self, *arguments: Any, **options: Any) -> None:
        """Does nothing, because our context verifies. requests would add its own list of public authorities to it."""

    def close(self) -> None:
        self._pool.close()

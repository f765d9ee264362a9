"""An HTTP session that talks to the configured address and to no other."""

import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter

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
    adapter = _Adapter(tls_context(server.tls) if server.url.startswith("https:") else None)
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


class _Adapter(HTTPAdapter):
    def __init__(self, context: ssl.SSLContext | None) -> None:
        self._context = context
        self._connections: list[HTTPConnection] = []
        super().__init__()

    def interrupt(self) -> None:
        for connection in list(self._connections):
            cut(connection.sock)

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)

        def tracked(**settings: Any) -> HTTPConnection:
            self._connections.append(type(pool).ConnectionCls(**settings))
            return self._connections[-1]

        pool.ConnectionCls = tracked
        return pool

    def request_url(self, request: requests.PreparedRequest, proxies: Any) -> str:
        """A plus is a space only in forms, and a server that does not decode the query needs its wildcards plain."""
        path, mark, query = request.path_url.partition("?")
        return path + mark + query.replace("+", "%20").replace("%2A", "*")

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options, ssl_context=self._context)

    def cert_verify(self, *arguments: Any, **options: Any) -> None:
        """The context verifies. requests would add its own list of public authorities to it."""

    def add_headers(self, request: requests.PreparedRequest, **options: Any) -> None:
        request.headers.pop("Host", None)  # dicomweb-client writes it without the port

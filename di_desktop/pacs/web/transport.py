"""Confines an HTTP session to one server, with verified TLS and neither proxies nor redirects."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from di_desktop.pacs.network import cut, tls_context, watching
from di_desktop.settings.pacs import Tls


@contextmanager
def confined(session: requests.Session, url: str, tls: Tls, cancel: Event) -> Iterator[None]:
    """Closes the session at the end. Setting `cancel` breaks off whatever request is under way."""
    session.trust_env = False  # The environment's proxy, .netrc and authorities are not used.
    session.max_redirects = 0
    adapter = _Adapter(url, tls)
    session.mount("http://", adapter)
    session.mount("https://", adapter)
    with session, watching(cancel.is_set, adapter.interrupt):
        yield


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

    def __init__(self, url: str, tls: Tls) -> None:
        super().__init__()
        self._opened: list[HTTPConnection] = []
        address = urlsplit(url)
        host = address.hostname or ""
        self._pool: HTTPConnectionPool
        if address.scheme == "https":
            self._pool = _TlsPool(host, address.port or 443, ssl_context=tls_context(tls), opened=self._opened)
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

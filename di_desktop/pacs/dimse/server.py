"""The listener's socket: who may connect, how many at once, and for how long in silence."""

import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from socketserver import BaseServer
from threading import BoundedSemaphore
from typing import Any, cast

from pynetdicom import evt
from pynetdicom.association import Association
from pynetdicom.transport import ThreadedAssociationServer

from di_desktop.pacs.dimse.link import Link

AT_ONCE = 8
"""Further senders wait their turn: one that is turned away may never try again."""


class GuardedServer(ThreadedAssociationServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(
        self, *arguments: Any, knows: Callable[[str], object], tls: ssl.SSLContext | None, **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self._knows, self._tls = knows, tls
        self._timeout_seconds = float(self.ae.network_timeout or 0)
        self._turns = BoundedSemaphore(AT_ONCE)
        self._open: dict[object, tuple[Association, Link]] = {}
        self._is_closed = False
        self.bind(evt.EVT_CONN_OPEN, self._connected)

    def server_bind(self) -> None:
        """Binds for us alone. pynetdicom sets SO_REUSEADDR, with which Windows lets two listeners share a port."""
        listening = cast(socket.socket, self.socket)
        listening.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
        listening.settimeout(self.ae.network_timeout)
        listening.bind(self.server_address)
        self.server_address = listening.getsockname()

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        """No byte of a stranger's is read. TLS starts here too, where a slow sender holds up no other."""
        with suppress(OSError), request:
            if not self._knows(client_address[0]):
                return
            with self._turns:
                request.settimeout(self._timeout_seconds)
                with self._tls.wrap_socket(request, server_side=True) if self._tls else request as connection:
                    self._converse(connection, client_address)

    def service_actions(self) -> None:
        """pynetdicom collects garbage here, which would stall the window."""

    def shutdown(self) -> None:
        self._is_closed = True
        BaseServer.shutdown(self)
        self.server_close()
        for _, link in list(self._open.values()):
            link.cut()

    def _converse(self, connection: socket.socket, client_address: Any) -> None:
        if not self._is_closed:
            self.finish_request(connection, client_address)
            self._open[client_address[:2]][0].join()
            del self._open[client_address[:2]]

    def _connected(self, event: evt.Event) -> None:
        caller = event.assoc.requestor
        self._open[caller.address, caller.port] = event.assoc, Link(event.assoc, self._timeout_seconds)

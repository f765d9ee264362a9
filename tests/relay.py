"""A relay on loopback that can fall silent, as a tunnel or a firewall does whose far side has gone."""

import socket
import threading
from contextlib import suppress
from math import inf

from tests.postgres import LOOPBACK


class Relay:
    """A connection that was open during a cut never forwards again, and is never closed."""

    def __init__(self, port):
        self._target, self._listener = (LOOPBACK, port), socket.create_server((LOOPBACK, 0))
        self.port = self._listener.getsockname()[1]
        self.is_cut = threading.Event()
        self._sockets, self._dead = [self._listener], set()
        self._bytes_left, self._last_words = inf, None
        threading.Thread(target=self._accept, daemon=True).start()

    def url(self, department, login):
        return f"postgresql://{login}@{LOOPBACK}:{self.port}/{department.name}"

    def cut(self):
        self.is_cut.set()
        self._dead.update(self._sockets)

    def cut_after(self, byte_count=inf, words=None):
        """Falls silent once the clients have sent so many bytes more, or once these words have reached the server."""
        self._bytes_left, self._last_words = byte_count, words

    def mend(self):
        self.cut_after()
        self.is_cut.clear()

    def close(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                self._sockets.append(client := self._listener.accept()[0])
                if not self.is_cut.is_set():
                    self._sockets.append(server := socket.create_connection(self._target))
                    for ends in ((client, server, True), (server, client, False)):
                        threading.Thread(target=self._forward, args=ends, daemon=True).start()

    def _forward(self, source, target, is_request):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while (content := source.recv(65536)) and source not in self._dead:
                self._bytes_left -= len(content) * is_request
                if is_request and (self._bytes_left <= 0 or (self._last_words and self._last_words in content)):
                    self.cut()
                target.sendall(content)
            if source not in self._dead:
                target.shutdown(socket.SHUT_WR)

"""Opening an association with the PACS, and saying why it failed or ended."""

import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event
from time import monotonic
from typing import cast

from pynetdicom import AE, build_role, evt
from pynetdicom.association import Association
from pynetdicom.pdu import A_ASSOCIATE_RJ
from pynetdicom.presentation import PresentationContext
from pynetdicom.transport import AssociationSocket

from di_desktop.domain.messages import Message, msg
from di_desktop.pacs.dimse.link import IMAGE_CLASSES, PDU_BYTES, Link
from di_desktop.pacs.intake import Intake
from di_desktop.pacs.interface import PacsError
from di_desktop.pacs.network import BROKEN, SILENT, TOO_LARGE, explain, tls_context, watching
from di_desktop.settings.pacs import DimseServer, PacsSettings


class Call:
    """One association. It ends when it is cancelled, or when nothing was heard for the time-out."""

    association: Association

    def __init__(
        self, settings: PacsSettings, server: DimseServer, intake: Intake | None, cancel: Event | None
    ) -> None:
        self._settings, self._server, self._intake, self._cancel = settings, server, intake, cancel or Event()
        self._tls = tls_context(server.tls) if server.tls else None
        self._link: Link | None = None
        self._rejected: A_ASSOCIATE_RJ | None = None
        self._began = monotonic()
        self._has_timed_out = False

    def offers(self, sop_class: str) -> bool:
        return any(context.abstract_syntax == sop_class for context in self.association.accepted_contexts)

    def failure(self) -> PacsError:
        """Why no response came."""
        if self._link and self._link.is_overloaded:
            return PacsError(TOO_LARGE)
        return PacsError(SILENT if self._is_silent() else BROKEN)

    @contextmanager
    def open(
        self, contexts: Sequence[PresentationContext], on_store: Callable[[evt.Event], int] | None
    ) -> Iterator["Call"]:
        entity, server = AE(self._settings.own_ae_title), self._server
        entity.connection_timeout = entity.acse_timeout = self._settings.timeout_seconds
        # A last resort. These two count a whole file's transfer, where we count only silence.
        entity.dimse_timeout = entity.network_timeout = 20 * self._settings.timeout_seconds
        handlers: list[evt.EventHandlerType] = [(evt.EVT_CONN_OPEN, self._connected), (evt.EVT_PDU_RECV, self._heard)]
        if on_store:
            handlers.append((evt.EVT_C_STORE, on_store))
        with watching(self._should_stop, self._cut):
            try:
                self.association = entity.associate(
                    server.host,
                    server.port,
                    list(contexts),
                    server.ae_title,
                    PDU_BYTES,
                    ext_neg=[build_role(each, scp_role=True) for each in IMAGE_CLASSES] if on_store else None,
                    evt_handlers=handlers,
                )
            except OSError as error:
                raise PacsError(explain(error, server.host)) from error
            if not (self.association.is_established or self.association.rejected_contexts):
                raise PacsError(self._refusal())
            try:
                yield self
                self.association.release()
            except RuntimeError as error:  # how pynetdicom refuses a request after the peer has left
                raise self.failure() from error
            finally:
                if self.association.is_established:
                    self.association.abort()

    def _connected(self, event: evt.Event) -> None:
        if self._tls:
            # pynetdicom would start TLS before it connects, and truststore cannot then ask Windows or macOS.
            transport = cast(AssociationSocket, event.assoc.dul.socket)
            with cast(socket.socket, transport.socket) as plain:  # After a failure nothing can be sent in the clear.
                plain.settimeout(self._settings.timeout_seconds)
                transport.socket = self._tls.wrap_socket(plain, server_hostname=self._server.host)
        self._link = Link(event.assoc, self._settings.timeout_seconds)
        # On a busy computer pynetdicom's own thread can pause late, and take the answer that we are waiting for.
        # Only that thread asks without blocking, and a caller has no requests for it to serve.
        # No event or setting governs that thread, so its method is replaced, on this association alone.
        take = event.assoc.dimse.get_msg
        event.assoc.dimse.get_msg = lambda block=False: take(block) if block else (None, None)  # type: ignore[method-assign]

    def _heard(self, event: evt.Event) -> None:
        # pynetdicom takes a rejection for a failure to connect, if it arrives before the caller's thread wakes.
        if isinstance(event.pdu, A_ASSOCIATE_RJ):
            self._rejected = event.pdu

    def _cut(self) -> None:
        if self._link:
            self._link.cut()

    def _should_stop(self) -> bool:
        return self._cancel.is_set() or self._is_silent()

    def _is_silent(self) -> bool:
        heard = [self._began, *(each.last_heard for each in (self._link, self._intake) if each)]
        if monotonic() - max(heard) >= self._settings.timeout_seconds or (self._link and self._link.has_timed_out):
            self._has_timed_out = True
        return self._has_timed_out

    def _refusal(self) -> Message:
        if self._rejected:
            return self._rejection(self._rejected)
        if self._link or self._is_silent():
            return self.failure().message
        server = self._server
        try:  # pynetdicom only logs why it could not connect, so we try once more to see
            with socket.create_connection((server.host, server.port), self._settings.timeout_seconds) as connection:
                if self._tls:
                    self._tls.wrap_socket(connection, server_hostname=server.host).close()
        except OSError as error:
            return explain(error, server.host)
        return BROKEN

    def _rejection(self, answer: A_ASSOCIATE_RJ) -> Message:
        match answer.source, answer.reason_diagnostic:
            case (1, 7):
                return msg("The PACS is not called {title}. Correct its AE title.", title=self._server.ae_title)
            case (3, _):
                return msg("The PACS is busy. Try again later.")
        return msg(
            "The PACS turned us away. Have its administrator register the AE title {title} for this computer.",
            title=self._settings.own_ae_title,
        )

"""The storage listener: takes what the configured senders push, and what a C-MOVE of ours brings."""

import logging
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import BaseServer
from threading import Lock, Thread
from time import monotonic
from typing import NamedTuple, Self, cast

from pydicom import uid
from pynetdicom import AE, evt
from pynetdicom.dimse_primitives import C_STORE
from pynetdicom.pdu_primitives import A_ASSOCIATE

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.attributes import text_of
from di_desktop.pacs.dimse.link import (
    ECHO,
    IMAGE_CLASSES,
    OTHER_SYNTAXES,
    OUT_OF_RESOURCES,
    PDU_BYTES,
    PLAIN_SYNTAXES,
    SUCCESS,
)
from di_desktop.pacs.dimse.server import AT_ONCE, GuardedServer
from di_desktop.pacs.intake import Intake, header_of, is_own
from di_desktop.pacs.interface import PacsError, Receive
from di_desktop.pacs.network import tls_context
from di_desktop.settings.pacs import PacsSettings, Sender

_NOT_AUTHORISED = 0x0124
_CANNOT_UNDERSTAND = 0xC000
"""A sender that hears OUT_OF_RESOURCES repeats the file for ever."""
_UNKNOWN_CALLER = (1, 1, 3)  # permanent, by the service user, calling AE title not recognised
_COMPANIONS = (
    *(uid.BasicTextSRStorage, uid.EnhancedSRStorage, uid.ComprehensiveSRStorage, uid.XRayRadiationDoseSRStorage),
    *(uid.EncapsulatedPDFStorage, uid.GrayscaleSoftcopyPresentationStateStorage, uid.KeyObjectSelectionDocumentStorage),
)
"""They travel with a study, and a PACS that cannot deliver them repeats the whole of it."""


class _Move(NamedTuple):
    sender: Sender
    study_uid: str
    intake: Intake


class Listener:
    """`receive` gets each pushed file but our own results, one at a time, on the listener's threads.

    The sender is told of success only after it has returned. Without `receive`, only C-MOVE is served.
    `receive_moved` gets instead what another of our processes, under the same AE title, has asked the PACS to move.
    """

    def __init__(self, settings: PacsSettings, receive: Receive | None, receive_moved: Receive | None = None) -> None:
        self._settings, self._receive, self._receive_moved = settings, receive, receive_moved
        self._moves: list[_Move] = []
        self._receiving = Lock()
        self._server: BaseServer | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def is_running(self) -> bool:
        return self._server is not None

    def start(self) -> None:
        """Does nothing for pushed files unless the settings enable it. Raises PacsError."""
        listening = self._settings.listener
        if self._server or (self._receive and not listening.enabled):
            return
        handlers: list[evt.EventHandlerType] = [
            (evt.EVT_DATA_RECV, self._note_activity),
            (evt.EVT_REQUESTED, self._admit),
            (evt.EVT_C_STORE, self._store),
        ]
        tls = tls_context(listening.tls, ssl.Purpose.CLIENT_AUTH) if listening.tls else None
        try:
            server = self._entity().make_server(
                (listening.address, listening.port),
                evt_handlers=handlers,
                server_class=GuardedServer,
                knows=self._senders_at,
                tls=tls,
            )
        except OSError as error:
            raise PacsError(
                msg(
                    "Port {port} on {address} cannot be opened ({cause}). Choose another, or free it.",
                    port=listening.port,
                    address=listening.address,
                    cause=error.strerror,
                )
            ) from error
        self._server = server
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        """Waits for the file that `receive` has in hand; it is not called afterwards."""
        server, self._server = self._server, None
        if server:
            with self._receiving:
                server.shutdown()

    @contextmanager
    def expecting(self, sender: Sender, study_uid: str, intake: Intake) -> Iterator[None]:
        """For the length of a C-MOVE the PACS may call, and that study's files go to `intake`."""
        self._moves.append(move := _Move(sender, study_uid, intake))
        try:
            yield
        finally:
            self._moves.remove(move)

    def _entity(self) -> AE:
        entity = AE(self._settings.own_ae_title)
        entity.require_called_aet = True
        entity.maximum_pdu_size, entity.maximum_associations = PDU_BYTES, 2 * AT_ONCE
        entity.acse_timeout = entity.dimse_timeout = entity.network_timeout = self._settings.timeout_seconds
        for sop_class in (ECHO, *_COMPANIONS):
            entity.add_supported_context(sop_class, PLAIN_SYNTAXES)
        for sop_class in IMAGE_CLASSES:
            entity.add_supported_context(sop_class, PLAIN_SYNTAXES + OTHER_SYNTAXES)
        return entity

    def _senders_at(self, address: str) -> list[Sender]:
        senders = (*self._settings.listener.senders, *(move.sender for move in list(self._moves)))
        return [sender for sender in senders if address.removeprefix("::ffff:") in _addresses(sender.host)]

    def _admit(self, event: evt.Event) -> None:
        caller = event.assoc.requestor
        title = cast(A_ASSOCIATE, caller.primitive).calling_ae_title
        if title not in {sender.ae_title for sender in self._senders_at(caller.address)}:
            event.assoc.acse.send_reject(*_UNKNOWN_CALLER)
            event.assoc.kill()

    def _note_activity(self, event: evt.Event) -> None:
        """A PACS need not report on a C-MOVE while its files flow."""
        for move in list(self._moves):
            move.intake.last_heard = monotonic()

    def _store(self, event: evt.Event) -> int:
        content, caller = event.encoded_dataset(), event.assoc.requestor
        header = header_of(content)
        for move in list(self._moves):
            if move.study_uid == text_of(header, "StudyInstanceUID"):
                return SUCCESS if move.intake.take(content) else OUT_OF_RESOURCES
        pushers = set(self._settings.listener.senders).intersection(self._senders_at(caller.address))
        originator = cast(C_STORE, event.request).MoveOriginatorApplicationEntityTitle
        is_moved = (originator or "").strip() == self._settings.own_ae_title
        with self._receiving:
            if not (self._receive and self._server and caller.ae_title in {each.ae_title for each in pushers}):
                return _NOT_AUTHORISED
            try:
                if not is_own(header):
                    (self._receive_moved if is_moved and self._receive_moved else self._receive)(content)
            except Exception as error:
                logging.getLogger(__name__).error("a pushed file was not kept (%s)", type(error).__name__)
                return _CANNOT_UNDERSTAND if isinstance(error, RefusedError) else OUT_OF_RESOURCES
        return SUCCESS


def _addresses(host: str) -> set[str]:
    with suppress(OSError):
        return {str(entry[4][0]) for entry in socket.getaddrinfo(host, None)}
    return set()

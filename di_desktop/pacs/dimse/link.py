"""What our DIMSE associations accept, and the limits that pynetdicom does not set by itself."""

import socket
from time import monotonic
from typing import cast

from pydicom import uid
from pynetdicom import _config, evt
from pynetdicom.association import Association
from pynetdicom.transport import AssociationSocket

from di_desktop.pacs.interface import MAXIMUM_FILE_BYTES
from di_desktop.pacs.network import cut

# `_config` is pynetdicom's documented configuration, despite its underscore.
# It would log patients' names, and decode them before we can say in which character set.
_config.LOG_REQUEST_IDENTIFIERS = _config.LOG_RESPONSE_IDENTIFIERS = False
_config.LOG_HANDLER_LEVEL = "none"

SUCCESS, OUT_OF_RESOURCES = 0x0000, 0xA700
PDU_BYTES = 2**17
ECHO = uid.UID("1.2.840.10008.1.1")

IMAGE_CLASSES = (
    uid.ComputedRadiographyImageStorage,
    uid.DigitalXRayImageStorageForPresentation,
    uid.DigitalXRayImageStorageForProcessing,
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
    uid.XRayAngiographicImageStorage,
    uid.XRayRadiofluoroscopicImageStorage,
)
PLAIN_SYNTAXES = (uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian)
OTHER_SYNTAXES = (
    *(uid.JPEGLosslessSV1, uid.JPEGLossless, uid.JPEGLSLossless, uid.JPEG2000Lossless, uid.RLELossless),
    *(uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.ExplicitVRBigEndian),
    *(uid.JPEGLSNearLossless, uid.JPEG2000, uid.HTJ2K, uid.JPEGExtended12Bit, uid.JPEGBaseline8Bit),
)
"""The lossy ones come last, so that no sender degrades an image for our sake. Deflate would evade the size limit."""


class Link:
    """The open connection under an association.

    pynetdicom waits for ever on a peer that stops inside a packet, and holds in memory whatever is sent. Its time-outs
    and its EVT_DATA_RECV act only between packets, and a packet may claim 4 GB. So we set the time-out on its socket,
    and replace that socket's `recv`, which is the only place that learns a packet's length before it is read.
    """

    def __init__(self, association: Association, timeout_seconds: float) -> None:
        transport = cast(AssociationSocket, association.dul.socket)
        self._socket = cast(socket.socket, transport.socket)
        self._socket.settimeout(timeout_seconds)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._read, self._message_bytes = transport.recv, 0
        transport.recv = self._read_within_limit  # type: ignore[method-assign]
        self.last_heard = monotonic()
        self.has_timed_out = False
        association.bind(evt.EVT_DIMSE_RECV, self._end_message)
        association.bind(evt.EVT_DATA_SENT, self._note_activity)

    @property
    def is_overloaded(self) -> bool:
        return self._message_bytes > MAXIMUM_FILE_BYTES

    def cut(self) -> None:
        cut(self._socket)

    def _read_within_limit(self, nr_bytes: int) -> bytearray:
        self._message_bytes += nr_bytes
        if self.is_overloaded:
            raise OSError("message too large")
        try:
            content = self._read(nr_bytes)
        except TimeoutError:
            self.has_timed_out = True
            raise
        self.last_heard = monotonic()
        return content

    def _end_message(self, event: evt.Event) -> None:
        self._message_bytes = 0

    def _note_activity(self, event: evt.Event) -> None:
        self.last_heard = monotonic()

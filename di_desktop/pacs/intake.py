"""Files on their way from the network to the caller."""

from collections.abc import Collection
from contextlib import suppress
from io import BytesIO
from threading import Event, Lock
from time import monotonic

from pydicom import Dataset, dcmread

from di_desktop.domain.identity import is_own_export
from di_desktop.imaging.attributes import text_of
from di_desktop.pacs.interface import Progress, Receive, Retrieval


def header_of(content: bytes) -> Dataset | None:
    with suppress(Exception):  # the receiver tells the reader what is wrong with a damaged file
        return dcmread(BytesIO(content), stop_before_pixels=True)
    return None


def is_own(header: Dataset | None) -> bool:
    return is_own_export(text_of(header, "Manufacturer"), text_of(header, "ManufacturerModelName"))


class Intake:
    """One retrieval's count of files, and the first failure to keep one."""

    def __init__(self, receive: Receive, progress: Progress | None, cancel: Event | None) -> None:
        self.cancel = cancel or Event()
        self.arrived = self.failed = self._received = 0
        self.last_heard = monotonic()
        self._receive, self._progress = receive, progress or (lambda done, total: None)
        self._total: int | None = None
        self._error: Exception | None = None
        self._lock = Lock()

    @property
    def is_over(self) -> bool:
        return self.cancel.is_set() or self._error is not None

    def expect(self, counts: Collection[int | None]) -> None:
        self._total = None if None in counts else sum(count or 0 for count in counts)
        self._progress(0, self._total)

    def take(self, content: bytes) -> bool:
        """Whether the file may be confirmed."""
        with self._lock:
            if self.is_over:
                return False
            try:
                if not is_own(header_of(content)):
                    self._receive(content)
                    self._received += 1
                self.arrived += 1
                self._progress(self.arrived, self._total and max(self._total, self.arrived))
            except Exception as error:  # pynetdicom would swallow it
                self._error = error
            return self._error is None

    def result(self) -> Retrieval:
        with self._lock:
            if self._error:
                raise self._error
            return Retrieval(self._received, self.failed)

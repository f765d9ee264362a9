"""What a PACS does for us, over either protocol. Every call blocks, so none belongs on the window's thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from threading import Event
from typing import Protocol

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient, Study

MAXIMUM_STUDIES = 1000
MAXIMUM_FILE_BYTES = 256 * 2**20
DUPLICATE = 0x0111
"""The status of an object that the PACS already holds."""

Receive = Callable[[bytes], object]
"""Takes one DICOM file, and returns once it is safely kept; raises if it is not."""
Progress = Callable[[int, int | None], object]
"""Takes the number of files that have arrived, and their total if the PACS told it."""


class PacsError(ProductError):
    pass


@dataclass(frozen=True)
class Query:
    name: str = ""
    """As a reader types it: the beginning of the family name, then any further parts."""
    patient_id: str = ""
    accession_number: str = ""
    since: date | None = None
    until: date | None = None


@dataclass(frozen=True)
class FoundStudy:
    patient: Patient
    study: Study
    """`exposure_date` is the study's date."""
    modalities: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    studies: tuple[FoundStudy, ...]
    """Newest first."""
    is_complete: bool
    """False where the search was cancelled or more studies may match, so that the reader should narrow it."""


@dataclass(frozen=True)
class Retrieval:
    received: int
    """Files handed to the callback."""
    failed: int = 0
    """Files that the PACS has and could not send."""


class Delivery(StrEnum):
    STORED = "stored"
    RETRY = "retry"
    """The PACS gave no judgement on the object: it is away, busy, or not set up for us yet."""
    REJECTED = "rejected"
    """Sending the same object again will not help."""


@dataclass(frozen=True)
class Outcome:
    delivery: Delivery
    cause: Message | None = None

    @classmethod
    def of_failure(cls, status: int) -> "Outcome":
        """An object that was not stored, from a C-STORE status or a STOW failure reason."""
        is_passing = status >> 8 == 0xA7 or status in (0x0110, 0x0124, 0x0213)
        return cls.postponed(status) if is_passing else cls.rejected(f"{status:04X}")

    @classmethod
    def postponed(cls, status: int) -> "Outcome":
        return cls(Delivery.RETRY, msg("The PACS cannot store at present (status {code}).", code=f"{status:04X}"))

    @classmethod
    def rejected(cls, code: object) -> "Outcome":
        cause = msg("The PACS rejected this object (status {code}). Its own log says why.", code=code)
        return cls(Delivery.REJECTED, cause)


class Pacs(Protocol):
    def check(self) -> list[Message]:
        """The connection test: what to change, or nothing if all is well. It stores nothing."""

    def search(self, query: Query, cancel: Event | None = None) -> Answer:
        """Raises PacsError."""

    def retrieve(
        self, study_uid: str, receive: Receive, progress: Progress | None = None, cancel: Event | None = None
    ) -> Retrieval:
        """The study's radiographs, without our own results. Raises PacsError, or what `receive` raised.

        Only whole files reach `receive`, one at a time, and with C-MOVE on another thread.
        """

    def store(self, files: Sequence[bytes]) -> list[Outcome]:
        """One outcome for each DICOM file, in order, whatever goes wrong on the network."""

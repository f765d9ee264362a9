"""What an audit reads of each record."""

from datetime import date, datetime
from typing import NamedTuple

from di_desktop.domain.signature import Signature
from di_desktop.records.record import Record, SignedVersion


class IndexRow(NamedTuple):
    id: int
    state: str
    patient_id: str | None
    exposure_date: date | None
    instance_uid: str | None
    image: int
    """Records that are known to hold the same image share it."""
    is_unchecked: bool
    """Its pixels have not yet been compared with the others'."""
    has_version: bool
    has_ruling: bool
    """A reader has said whose hand it is not."""


class Stored(NamedTuple):
    record: Record
    first_signature: Signature | None
    latest: SignedVersion | None
    arrived_at: datetime | None
    unit: str | None
    """None until the header has been read for it."""

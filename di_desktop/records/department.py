"""Who uses the archive, what they have open, and what they did."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

CLAIM_LAPSE_SECONDS = 30.0
"""A claim lapses unless its window renews it within this time."""


class Role(StrEnum):
    READER = "reader"
    REVIEWER = "reviewer"
    """A reviewer is a reader too."""
    SERVICE = "service"
    ADMINISTRATOR = "administrator"


@dataclass(frozen=True)
class User:
    """A login to a shared archive."""

    login: str
    name: str
    """Reports print it."""
    roles: frozenset[Role]


class Task(StrEnum):
    """Background work that only one program at a time does on a record."""

    SCORE = "score"
    SEND = "send"


@dataclass(frozen=True)
class TrailEntry:
    id: int
    at: datetime
    login: str
    """Empty where the name was not authenticated."""
    name: str
    computer: str
    record_id: int | None
    action: str
    detail: str
    """A code or a number, such as `pdf`. It is never about the patient, because the trail outlives a deletion."""


@dataclass(frozen=True)
class Claim:
    """Says who has a record open."""

    window: str
    """A token that one window made up for itself."""
    login: str
    name: str
    computer: str


@dataclass(frozen=True)
class Arrival:
    at: datetime | None
    """None for a record that a release up to 0.3.0 stored."""
    unit: str | None
    """The X-ray unit. It is empty where the header names none, and None until the header has been read for it."""

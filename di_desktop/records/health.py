"""What a monitor may know of the services and their work. None of it is about a patient."""

from dataclasses import dataclass
from enum import StrEnum

HEARTBEAT_SECONDS = 4.0
SILENCE_SECONDS = 20.0
"""A service counts as dead when its last heartbeat is older."""


class Problem(StrEnum):
    """Names the part of a service that is failing now."""

    ARCHIVE = "archive"
    MODEL = "model"
    LISTENER = "listener"
    FOLDER = "folder"
    SCORING = "scoring"
    SENDING = "sending"


@dataclass(frozen=True)
class Health:
    """What a service says of itself in each heartbeat."""

    computer: str
    port: int | None = None
    problems: tuple[Problem, ...] = ()
    turned_away: int = 0
    """So many files were not kept since it started, because they could not be read or stored."""
    other_procedures: int = 0
    """So many images were left out since it started, because they named none of the site's procedures."""
    has_pacs: bool = False


@dataclass(frozen=True)
class Heartbeat:
    health: Health
    silent_seconds: float

    @property
    def is_alive(self) -> bool:
        return self.silent_seconds <= SILENCE_SECONDS


@dataclass(frozen=True)
class Counts:
    received: int
    """The archive holds so many images."""
    received_last_day: int
    waiting: int
    needs_input: int
    refused: int
    unsent: int
    """So many objects are queued or held."""
    undelivered: int
    """So many of those are held, or failed at their last try."""
    to_remove: int
    oldest_wait_seconds: int | None
    """The first of the waiting images arrived so long ago."""

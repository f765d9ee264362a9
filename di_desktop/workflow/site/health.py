"""Judges the services' health, for a monitor."""

from dataclasses import dataclass
from enum import IntEnum

from di_desktop.domain.messages import Message, msg
from di_desktop.records.archive import Archive
from di_desktop.records.health import Counts, Heartbeat, Problem

LONGEST_WAIT_SECONDS = 600


class Level(IntEnum):
    """The values are the exit codes that monitors such as Nagios, Icinga and Zabbix expect."""

    OK = 0
    WARNING = 1
    CRITICAL = 2
    UNKNOWN = 3


_PROBLEMS = {
    Problem.ARCHIVE: (Level.CRITICAL, msg("A service cannot write to the archive.")),
    Problem.MODEL: (Level.CRITICAL, msg("A service cannot load the model.")),
    Problem.LISTENER: (Level.CRITICAL, msg("A service cannot open its port.")),
    Problem.FOLDER: (Level.CRITICAL, msg("A service cannot take the files of its watched folder.")),
    Problem.SCORING: (Level.WARNING, msg("A service cannot score an image.")),
    Problem.SENDING: (Level.WARNING, msg("A service cannot send to the PACS.")),
}


@dataclass(frozen=True)
class Finding:
    code: str
    level: Level
    text: Message


@dataclass(frozen=True)
class Status:
    findings: tuple[Finding, ...]
    counts: Counts | None = None
    """It is None where the archive could not be read."""
    services: tuple[Heartbeat, ...] = ()

    @property
    def level(self) -> Level:
        return max((finding.level for finding in self.findings), default=Level.OK)


def status_of(archive: Archive) -> Status:
    counts, services = archive.read(lambda store: (store.services.counts(), store.services.heartbeats()))
    alive = [each.health for each in services if each.is_alive]
    is_late = (counts.oldest_wait_seconds or 0) > LONGEST_WAIT_SECONDS
    checks = (
        (not alive, "no_service", Level.CRITICAL, msg("No service is running.")),
        (0 < len(alive) < len(services), "silent_service", Level.WARNING, msg("A service has fallen silent.")),
        *((any(problem in each.problems for each in alive), problem.value, *_PROBLEMS[problem]) for problem in Problem),
        (is_late, "long_wait", Level.WARNING, msg("An image has waited for over ten minutes.")),
        (counts.undelivered, "undelivered", Level.WARNING, msg("Results have not reached the PACS. See the outbox.")),
    )
    findings = tuple(Finding(code, level, text) for holds, code, level, text in checks if holds)
    return Status(findings, counts, tuple(services))

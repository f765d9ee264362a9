"""The parts that every section of an audit is made of."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from di_desktop.clinical.agreement import percentage
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.audit.plots import AuditPlot
from di_desktop.reports.report import Table
from di_desktop.reports.wording import verbatim

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
Row = tuple[Message, ...]

ALL = msg("All")
COUNT = verbatim("n")


@dataclass(frozen=True)
class Section:
    title: Message
    table: Table
    notes: tuple[Message, ...] = ()
    plot: AuditPlot | None = None
    row_plots: tuple[AuditPlot | None, ...] = ()
    """Where the rows are groups, each one's own plot."""


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_month(items: Iterable[Item], month: Callable[[Item], date | None]) -> list[tuple[date | None, list[Item]]]:
    return sorted(grouped(items, month).items(), key=lambda group: group[0] or date.max)


def by_size(items: Iterable[Item], key: Callable[[Item], Key]) -> list[tuple[Key, list[Item]]]:
    return sorted(grouped(items, key).items(), key=lambda group: (-len(group[1]), str(group[0])))


def month_name(month: date | None) -> Message:
    return verbatim(f"{month:%Y-%m}") if month else msg("Date unknown")


def unit_name(unit: str) -> Message:
    return msg("Unit: {name}", name=unit) if unit else msg("Unit not named")


def count_text(count: int) -> Message:
    return verbatim(count)


def share_text(part: int, whole: int) -> Message:
    """Gives the count, and its percentage where the whole is large enough. Only none is 0%, and only all is 100%."""
    if (share := percentage(part, whole)) is None:
        return count_text(part)
    text = "<1" if 0 < share < 1 else ">99" if 99 < share < 100 else f"{share:.0f}"
    return verbatim(f"{part} ({text}%)")

"""What a search makes of each file."""

from dataclasses import dataclass

from di_desktop.domain.messages import Message
from di_desktop.imaging.header import Header
from di_desktop.imaging.source import Source


@dataclass(frozen=True)
class Entry:
    source: Source
    header: Header


@dataclass(frozen=True)
class Omission:
    source: Source
    reason: Message

"""A report's PDF that is yet to be made."""

from collections.abc import Callable
from typing import NamedTuple


class Paper(NamedTuple):
    stem: str
    is_anonymous: bool
    make_pdf: Callable[[], bytes]
    """Slow, so for a worker."""

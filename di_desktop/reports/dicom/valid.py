"""Turning what a source file or a reader wrote into values that DICOM allows."""

import re
import unicodedata
from contextlib import suppress
from datetime import date

from pydicom.uid import RE_VALID_UID

SHORT, LONG = 16, 64
"""Lengths of SH and LO. We count them in bytes, as validators and databases do."""


def paragraph(text: str) -> str:
    return "\r\n".join(_printable(each) for each in text.splitlines()).strip()


def line(text: str, length: int = LONG) -> str:
    return _printable(text).replace("\\", " ").strip().encode()[:length].decode(errors="ignore").strip()


def identifier(text: str, length: int = LONG) -> str:
    """Whole or empty: a shortened ID could be another patient's."""
    return text.strip() if line(text, length) == text.strip() else ""


def person_name(text: str) -> str:
    groups = ["^".join(line(group).split("^")[:5]) for group in text.split("=")[:3]]
    while len("=".join(groups).encode()) > LONG:
        groups.pop()
    return "=".join(groups).rstrip("=")


def typed_name(text: str) -> str:
    """A name as a reader typed it. The caret tells DICOM that it is one component on purpose."""
    return line(text.replace("^", " ").replace("=", " "), LONG - 1) + "^"


def uid(text: str) -> str:
    is_valid = len(text) <= LONG and RE_VALID_UID.fullmatch(text) and text.startswith(("1.", "2."))
    return text if is_valid else ""


def day(text: str, otherwise: date | None = None) -> str:
    if match := re.fullmatch(r"([12][0-9]{3})[-./]?([0-9]{2})[-./]?([0-9]{2})", text):
        with suppress(ValueError):
            return f"{date(*map(int, match.groups())):%Y%m%d}"
    return f"{otherwise:%Y%m%d}" if otherwise else ""


def time_of_day(text: str) -> str:
    text = text.replace(":", "")
    if re.fullmatch(r"([01][0-9]|2[0-3])([0-5][0-9]([0-5][0-9](\.[0-9]{1,6})?)?)?", text):
        return text
    return ""


def _printable(text: str) -> str:
    return "".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in text)

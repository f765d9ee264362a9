"""Converts values to and from the JSON that the archive's columns hold."""

from typing import Any, TypeVar

import msgspec

from di_desktop.records.errors import DamagedRecordError

Value = TypeVar("Value")


def to_json(value: object) -> str:
    """Encodes a value. It raises for one that could not be read back, such as NaN, so that none is ever stored."""
    content = msgspec.json.encode(value, enc_hook=lambda numpy_scalar: numpy_scalar.item())
    msgspec.json.decode(content, type=type(value))
    return content.decode()


def from_json(content: str | msgspec.Raw, kind: type[Value]) -> Value:
    try:
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DamagedRecordError from error


def keeping(content: str, source: str, **kinds: Any) -> str:
    """Returns a JSON object in which each named member that equals the source's has the source's very text.

    Encoding a value again may reorder its sets and add new fields, and a shared archive takes that for a change.
    """
    ours, theirs = (from_json(each, dict[str, msgspec.Raw]) for each in (content, source))
    for name, kind in kinds.items():
        if name in theirs and from_json(ours[name], kind) == from_json(theirs[name], kind):
            ours[name] = theirs[name]
    return msgspec.json.encode(ours).decode()

"""Converts values to and from the JSON that the archive's columns hold."""

from typing import TypeVar

import msgspec

from di_desktop.records.errors import DamagedRecordError

Value = TypeVar("Value")


def to_json(value: object) -> str:
    """Encodes a value. It raises for one that could not be read back, such as NaN, so that none is ever stored."""
    content = msgspec.json.encode(value, enc_hook=lambda numpy_scalar: numpy_scalar.item())
    msgspec.json.decode(content, type=type(value))
    return content.decode()


def from_json(content: str, kind: type[Value]) -> Value:
    try:
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DamagedRecordError from error

"""Values as the JSON that the archive's columns hold."""

from sqlite3 import Connection
from typing import TypeVar

import msgspec

from di_desktop.records.errors import DamagedRecordError

Value = TypeVar("Value")


def to_json(value: object) -> str:
    """Raises for a value that could not be read back, such as NaN, so that none is ever stored."""
    content = msgspec.json.encode(value, enc_hook=lambda numpy_scalar: numpy_scalar.item())
    msgspec.json.decode(content, type=type(value))
    return content.decode()


def from_json(content: str | bytes, kind: type[Value]) -> Value:
    try:
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise DamagedRecordError from error


def ids(db: Connection, query: str, *parameters: object) -> list[int]:
    """The `id` column of a query, in its order.

    They come as one value: `sqlite3` gives up the interpreter's lock for every row, and beside a busy thread
    getting it back takes 5 ms each time.
    """
    return from_json(db.execute(f"SELECT json_group_array(id) FROM ({query})", parameters).fetchone()[0], list[int])

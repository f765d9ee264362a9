"""Joins SQLAlchemy to the connections of `server`."""

from typing import Any

from psycopg import Cursor
from psycopg.pq import Format
from sqlalchemy import Engine, Text, create_engine, event
from sqlalchemy.engine import ExecutionContext
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import GenericTypeCompiler

from di_desktop.records.postgres.server import Server

_IDLE_CONNECTIONS = 3


def engine_for(server: Server) -> Engine:
    """Makes an engine that has a connection for every thread that asks, and replaces those that have been lost."""
    engine = create_engine(
        "postgresql+psycopg://",
        creator=server.connect,
        pool_size=_IDLE_CONNECTIONS,
        max_overflow=-1,
        pool_use_lifo=True,
        pool_pre_ping=True,
        use_native_hstore=False,
        hide_parameters=True,
    )
    event.listen(engine, "before_cursor_execute", _choose_format, named=True)
    return engine


def _choose_format(cursor: Cursor[Any], context: ExecutionContext, **others: Any) -> None:
    """Has files sent as they are. As text they take twice the bytes, and several times as long."""
    if context.execution_options.get("returns_files"):
        cursor.format = Format.BINARY


@compiles(Text, "postgresql")
def _sorted_by_code_point(element: Text, compiler: GenericTypeCompiler, **options: Any) -> str:
    """Makes text sort as it does in SQLite, whatever the server's language."""
    return 'TEXT COLLATE "C"'

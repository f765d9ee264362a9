"""Joins SQLAlchemy to the connections of `connections`. Import it only when it is needed, because that is slow."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, QueuePool, StaticPool, create_engine
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from di_desktop.records.database import FORMAT
from di_desktop.records.queries.parts import AsText, Unindexed
from di_desktop.records.sqlite.connections import driver
from di_desktop.records.sqlite.schema import stored_format


def pooled_engine(connect: Callable[[], Any]) -> Engine:
    """Makes an engine that has a connection for every thread that asks, and uses the latest one again first."""
    pool = QueuePool(connect, pool_size=0, use_lifo=True)
    return create_engine("sqlite://", pool=pool, hide_parameters=True)


def engine_on(db: sqlite3.Connection) -> Engine:
    """Makes an engine around one connection, which its caller closes."""
    return create_engine("sqlite://", creator=lambda: db, poolclass=StaticPool, hide_parameters=True)


@contextmanager
def connected(engine: Engine) -> Iterator[Connection]:
    """Lends a connection. Failures come as SQLite's own errors, which `failures` knows."""
    try:
        with engine.connect() as connection:
            yield connection
    except DBAPIError as error:
        raise error.orig or error from None


def migrate(connection: Connection, path: Path) -> None:
    """Brings the archive up to date in the open transaction."""
    if (stored := stored_format(driver(connection), path)) < FORMAT:
        from di_desktop.records.upgrade import upgrade  # slow to import

        upgrade(connection, stored)
        driver(connection).execute(f"PRAGMA user_version = {FORMAT}")


@compiles(Unindexed, "sqlite")
def _with_unary_plus(element: Unindexed, compiler: SQLCompiler, **options: Any) -> str:
    """Writes the plus sign that keeps SQLite from using a column's index."""
    return "+" + compiler.process(element.clauses, **options)


@compiles(AsText, "sqlite")
def _without_cast(element: AsText, compiler: SQLCompiler, **options: Any) -> str:
    """Leaves out the cast, which SQLite does not need and which slows a sort by a third."""
    return compiler.process(element.clauses, **options)

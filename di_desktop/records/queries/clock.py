"""The database's clock, which all workstations share. Columns hold seconds since the epoch."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Double, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class Now(FunctionElement[float]):
    inherit_cache = True
    type = Double()


@compiles(Now, "sqlite")
def _from_julian_day(element: Now, compiler: SQLCompiler, **options: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(Now, "postgresql")
def _from_clock(element: Now, compiler: SQLCompiler, **options: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


def moment(seconds: float) -> datetime:
    """Returns a stored time in this computer's time zone, in whole seconds."""
    return datetime.fromtimestamp(int(seconds), UTC).astimezone()


def now(connection: Connection) -> datetime:
    return moment(connection.execute(select(Now())).scalar_one())

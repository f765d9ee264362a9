"""The parts that the queries share. A frequent statement is built once, which costs more than running it."""

import getpass
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Integer, Select, SelectBase, bindparam, func, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from di_desktop.records.department import User
from di_desktop.records.queries.values import from_json

Value = TypeVar("Value")

RECORD_ID = bindparam("record_id", type_=Integer)
RECORD_IDS = bindparam("record_ids", type_=Integer, expanding=True, literal_execute=True)
"""A list of ids. They are written into the statement, because the number of parameters is limited."""


class Queries:
    """A group of queries that run in one transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def _list(self, query: Select[Any], kind: type[Value], **parameters: object) -> list[Value]:
        """Runs a query that `joined` has made, and returns its values."""
        return from_json(f"[{self._connection.scalar(query, parameters) or ''}]", list[kind])  # type: ignore[valid-type]


class UserQueries(Queries):
    """A group of queries that store who made them."""

    def __init__(self, connection: Connection, user: User | None) -> None:
        super().__init__(connection)
        self._user = user

    def _who(self, typed_name: str) -> dict[str, str]:
        """Returns the login and the name. Where nobody logs in, that is the typed one or the computer's account."""
        if self._user:
            return {"login": self._user.login, "name": self._user.name}
        try:
            return {"login": "", "name": typed_name or getpass.getuser()}
        except (KeyError, OSError):  # A container's account may have no name.
            return {"login": "", "name": ""}


def joined(query: SelectBase) -> Select[Any]:
    """Makes a query that returns the numbers or JSON values of one column as one text, in their order.

    A driver gives up the interpreter's lock for every row, and beside a busy thread getting it back takes 5 ms.
    """
    (column,) = query.subquery().c
    return select(func.aggregate_strings(AsText(column), ","))


class AsText(FunctionElement[str]):
    """Casts a column to text, on the engines that need it."""

    inherit_cache = True


@compiles(AsText)
def _with_cast(element: AsText, compiler: SQLCompiler, **options: Any) -> str:
    return f"CAST({compiler.process(element.clauses, **options)} AS TEXT)"


class Unindexed(FunctionElement[Any]):
    """Marks a column whose index would slow a query down. An engine that finds this out itself ignores the mark."""

    inherit_cache = True

    def __init__(self, column: ColumnElement[Any]) -> None:
        super().__init__(column)
        self.type = column.type


@compiles(Unindexed)
def _as_plain_column(element: Unindexed, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(element.clauses, **options)


class ByEngine(FunctionElement[Any]):
    """Holds one expression in two forms: the one for SQLite, and the one for PostgreSQL."""

    inherit_cache = True

    def __init__(self, sqlite: ColumnElement[Any], postgresql: ColumnElement[Any]) -> None:
        super().__init__(sqlite, postgresql)


@compiles(ByEngine)
def _in_the_engines_form(element: ByEngine, compiler: SQLCompiler, **options: Any) -> str:
    sqlite, postgresql = element.clauses
    return f"({compiler.process(sqlite if compiler.dialect.name == 'sqlite' else postgresql, **options)})"

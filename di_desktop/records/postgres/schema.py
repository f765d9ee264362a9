"""Creating a shared archive, checking it and bringing it up to date, as the server's administrator does."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import cast

from psycopg import sql
from sqlalchemy import Connection, func, select

from di_desktop.domain.messages import msg
from di_desktop.records.database import FORMAT
from di_desktop.records.department import Role
from di_desktop.records.errors import ArchiveError, DamagedImagesError, NotAllowedError
from di_desktop.records.postgres.engine import engine_for
from di_desktop.records.postgres.failures import NoArchiveError, NoDatabaseError, explained
from di_desktop.records.postgres.server import SCHEMA, Server
from di_desktop.records.postgres.server import Connection as DriverConnection
from di_desktop.records.queries.tables import files, metadata, worklist

OWNER = "owner"
"""This role owns the tables. Nobody logs in as it, and no user is a member of it."""
_OLDEST_SERVER = 14
_LONGEST_NAME_BYTES = 63
_NEEDS_ADMINISTRATOR = msg("This needs the login of the database server's administrator. Give it with --login.")


def create(server: Server) -> None:
    """Creates the database if it is missing, and in it the roles, the tables and their rules."""
    if len(f"{server.address.database}_{Role.ADMINISTRATOR}".encode()) > _LONGEST_NAME_BYTES:
        raise ArchiveError(msg("The database's name is too long. Choose a shorter one."))
    _create_database(server)
    with _administering(server) as connection:
        db = driver(connection)
        if db.info.server_version < _OLDEST_SERVER * 10_000 or db.info.parameter_status("server_encoding") != "UTF8":
            raise ArchiveError(
                msg("The archive needs PostgreSQL {version} or later, and a UTF8 database.", version=_OLDEST_SERVER)
            )
        if _has_schema(connection):
            raise ArchiveError(msg("This database holds an archive already. Nothing was changed."))
        roles = {kind: f"{server.address.database}_{kind}" for kind in (OWNER, *Role)}
        for role in roles.values():
            _create_role(db, role)
        if db.info.parameter_status("is_superuser") != "on":
            run(db, "GRANT {} TO SESSION_USER", roles[OWNER])
        run(db, "GRANT {} TO {}", roles[Role.READER], roles[Role.REVIEWER])
        for role in roles.values():
            run(db, "GRANT CONNECT ON DATABASE {} TO {}", server.address.database, role)
        run(db, "CREATE SCHEMA {} AUTHORIZATION {}", SCHEMA, roles[OWNER])
        db.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        run(db, "SET LOCAL ROLE {}", roles[OWNER])
        metadata.create_all(connection, checkfirst=False)
        _run_script(db, "tables.sql", roles)
        db.execute("INSERT INTO about VALUES (%s, %s)", [FORMAT, server.address.database])
        _install_rules(connection)


def migrate(server: Server) -> int:
    """Brings the tables and their rules up to this release's, whole or not at all. Returns the former format."""
    with as_owner(server, any_older=True) as connection:
        if (stored := stored_format(connection)) < FORMAT:
            from di_desktop.records.upgrade import upgrade  # slow to import

            upgrade(connection, stored)
            driver(connection).execute("UPDATE about SET format = %s", [FORMAT])
        _install_rules(connection)
    return stored


def check(server: Server) -> None:
    """Compares every image with its checksum, and keeps no writer waiting."""
    with _administering(server) as connection:
        require_format(stored_format(connection))
        require_sound_images(connection)


def require_sound_images(connection: Connection) -> None:
    name = func.coalesce(func.nullif(worklist.c.instance_uid, ""), worklist.c.patient_id, "?")
    query = (
        select(name)
        .select_from(files.outerjoin(worklist, worklist.c.id == files.c.record_id))
        .where(func.encode(func.sha256(files.c.content), "hex") != files.c.digest)
    )
    if damaged := list(connection.scalars(query.order_by(files.c.record_id))):
        raise DamagedImagesError(damaged)


@contextmanager
def as_owner(server: Server, any_older: bool = False) -> Iterator[Connection]:
    """Opens the one writing transaction as the tables' owner, whom the triggers let pass."""
    with _administering(server) as connection:
        if not _has_schema(connection):
            raise NoArchiveError
        query = "SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = %s"
        run(driver(connection), "SET LOCAL ROLE {}", connection.exec_driver_sql(query, (SCHEMA,)).scalar_one())
        stored = connection.exec_driver_sql("SELECT begin_writing()").scalar_one()
        require_format(max(stored, FORMAT) if any_older else stored)
        yield connection


def stored_format(connection: Connection) -> int:
    if not _has_schema(connection):
        raise NoArchiveError
    return connection.exec_driver_sql("SELECT format FROM about").scalar_one()


def require_format(stored: int) -> None:
    if stored > FORMAT:
        raise ArchiveError(msg("The department's archive is from a newer release. Install that on this computer."))
    if stored < FORMAT:
        raise ArchiveError(
            msg(
                "The department's archive is from an older release. Its administrator runs: di-desktop database migrate"
            )
        )


def role_names(connection: Connection) -> dict[str, str]:
    """Returns the server's name for each role. A server's roles serve all its databases, so each has its own."""
    prefix = connection.exec_driver_sql("SELECT role_prefix FROM about").scalar_one()
    return {kind: f"{prefix}_{kind}" for kind in (OWNER, *Role)}


def driver(connection: Connection) -> DriverConnection:
    return cast(DriverConnection, connection.connection.driver_connection)


def run(db: DriverConnection, statement: str, *names: str) -> None:
    """Runs a statement with a quoted name in the place of each pair of braces."""
    db.execute(sql.SQL(statement).format(*map(sql.Identifier, names)))


@contextmanager
def _administering(server: Server) -> Iterator[Connection]:
    engine = engine_for(server)
    try:
        with _needing_rights(), engine.begin() as connection:
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '10min'")
            yield connection
    finally:
        engine.dispose()


@contextmanager
def _needing_rights() -> Iterator[None]:
    try:
        with explained():
            yield
    except NotAllowedError as error:
        raise NotAllowedError(_NEEDS_ADMINISTRATOR) from error


def _create_database(server: Server) -> None:
    try:
        server.connect().close()
    except NoDatabaseError:
        with _needing_rights(), closing(server.connect(dbname="postgres", autocommit=True)) as db:
            run(db, "CREATE DATABASE {} TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'", server.address.database)
            run(db, "REVOKE ALL ON DATABASE {} FROM PUBLIC", server.address.database)


def _create_role(db: DriverConnection, role: str) -> None:
    """Creates a role without members. One that a dropped archive left behind would let its users in."""
    is_in_use = "rolcanlogin OR EXISTS (SELECT FROM pg_shdepend WHERE refobjid = pg_roles.oid)"
    if db.execute(f"SELECT 1 FROM pg_roles WHERE rolname = %s AND ({is_in_use})", [role]).fetchall():
        raise ArchiveError(msg("The server's role {role} is in use. Give the database another name.", role=role))
    run(db, "DROP ROLE IF EXISTS {}", role)
    run(db, "CREATE ROLE {} NOLOGIN", role)


def _has_schema(connection: Connection) -> bool:
    return connection.exec_driver_sql("SELECT to_regnamespace(%s)", (SCHEMA,)).scalar() is not None


def _install_rules(connection: Connection) -> None:
    for script in ("guards.sql", "bookkeeping.sql", "revisions.sql", "grants.sql"):
        _run_script(driver(connection), script, role_names(connection))


def _run_script(db: DriverConnection, name: str, roles: dict[str, str]) -> None:
    """Runs one of the files beside this one. As in psql, `:"reader"` is that role's name and `:'reader'` its text."""

    def quoted(found: re.Match[str]) -> str:
        return (sql.Identifier if found[1] == '"' else sql.Literal)(roles[found[2]]).as_string(db)

    script = Path(__file__).with_name(name).read_text(encoding="utf-8")
    db.execute(re.sub(rf""":(["'])({"|".join(roles)})\1""", quoted, script).encode())

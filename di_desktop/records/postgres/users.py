"""The logins that may use a shared archive, with their names and roles."""

from collections.abc import Collection

from psycopg import sql
from sqlalchemy import Connection

from di_desktop.domain.messages import msg
from di_desktop.records.department import Role, User
from di_desktop.records.errors import ArchiveError, NotAllowedError
from di_desktop.records.postgres.failures import NOT_A_USER
from di_desktop.records.postgres.schema import OWNER, as_owner, driver, role_names, run
from di_desktop.records.postgres.server import SCHEMA, Server
from di_desktop.records.queries.trail import Trail

_USERS = """SELECT login, name, array(
    SELECT kind FROM about, unnest(%(kinds)s::text[]) AS kind
    WHERE pg_has_role(oid, role_prefix || '_' || kind, 'USAGE')
) FROM users JOIN pg_roles ON rolname = login"""
_IS_MIGHTY = """SELECT 1 FROM pg_roles
WHERE (rolsuper OR rolcreaterole OR rolname IN (%s, 'pg_write_all_data')) AND pg_has_role(%s, oid, 'MEMBER')"""
_LONGEST_LOGIN_BYTES = 63


def logged_in(connection: Connection) -> User:
    if not (found := _users(connection, "WHERE login = session_user")):
        raise NotAllowedError(NOT_A_USER)
    return found[0]


def list_users(server: Server) -> list[User]:
    with as_owner(server) as connection:
        return _users(connection, "ORDER BY login")


def add_user(server: Server, user: User, password: str | None = None) -> None:
    """Adds a user, and its login if the server has none. Adding one again replaces its name, roles and password."""
    if not (user.name.strip() and user.name.isprintable() and 0 < len(user.login.encode()) <= _LONGEST_LOGIN_BYTES):
        raise ArchiveError(msg("Give a login of at most 63 letters, and the name that reports are to print."))
    if Role.SERVICE in user.roles and len(user.roles) > 1:
        raise ArchiveError(msg("A service's login can have no other role, because nobody watches what it does."))
    with as_owner(server) as connection:
        db, roles = driver(connection), role_names(connection)
        db.execute(
            "INSERT INTO users VALUES (%s, %s) ON CONFLICT (login) DO UPDATE SET name = excluded.name",
            [user.login, user.name.strip()],
        )
        note(connection, "user_added", f"{user.login}: {' '.join(sorted(user.roles))}")
        db.execute("SET LOCAL ROLE NONE")
        if not db.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [user.login]).fetchall():
            run(db, "CREATE ROLE {} LOGIN", user.login)
        if user.login in roles.values() or db.execute(_IS_MIGHTY, [roles[OWNER], user.login]).fetchall():
            raise ArchiveError(
                msg("{login} can bypass the archive's rules, so it cannot be a user. Choose another.", login=user.login)
            )
        _set_roles(connection, user.login, user.roles)
        for setting in (f"search_path = {SCHEMA}", "idle_in_transaction_session_timeout = '20s'"):  # for psql
            run(db, f"ALTER ROLE {{}} IN DATABASE {{}} SET {setting}", user.login, server.address.database)
        if password:  # Only its hash leaves this computer, so no log on the server can hold the password.
            hashed = db.pgconn.encrypt_password(password.encode(), user.login.encode(), b"scram-sha-256").decode()
            db.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(sql.Identifier(user.login), hashed))


def remove_user(server: Server, login: str) -> None:
    """Takes a user's roles away, at once. The login stays on the server, and what it signed stays as it is."""
    with as_owner(server) as connection:
        db = driver(connection)
        if not db.execute("DELETE FROM users WHERE login = %s", [login]).rowcount:
            raise ArchiveError(msg("The archive has no user {login}.", login=login))
        db.execute("DELETE FROM claims WHERE login = %s", [login])
        note(connection, "user_removed", login)
        db.execute("SET LOCAL ROLE NONE")
        if db.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [login]).fetchall():
            _set_roles(connection, login, ())


def note(connection: Connection, action: str, detail: str) -> None:
    """Adds to the trail what the server's administrator did."""
    login = connection.exec_driver_sql("SELECT session_user").scalar_one()
    Trail(connection, User(login, login, frozenset())).add(None, action, detail)


def _set_roles(connection: Connection, login: str, wanted: Collection[Role]) -> None:
    roles = role_names(connection)
    for role in Role:
        run(driver(connection), "GRANT {} TO {}" if role in wanted else "REVOKE {} FROM {}", roles[role], login)


def _users(connection: Connection, clause: str) -> list[User]:
    rows = connection.exec_driver_sql(f"{_USERS} {clause}", {"kinds": [role.value for role in Role]})
    return [User(login, name, frozenset(map(Role, kinds))) for login, name, kinds in rows]

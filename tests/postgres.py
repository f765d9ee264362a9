"""A real PostgreSQL server on loopback, and a fresh shared archive on it for each test."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from random import SystemRandom

import pytest

from di_desktop.records.archive import open_archive
from di_desktop.records.department import Role, User
from di_desktop.settings.preferences import Settings

LOOPBACK = "127.0.0.1"
SUPERUSER, TEMPLATE, PASSWORD = "postgres", "boneage", "correct horse"
USERS = {
    login: User(login, name, frozenset(roles))
    for login, name, *roles in (
        ("rao", "Dr Rao", Role.READER),
        ("chen", "陈医生", Role.READER),
        ("li", "Dr Li", Role.READER, Role.REVIEWER),
        ("admin", "Ms Okafor", Role.ADMINISTRATOR),
        ("service", "Service", Role.SERVICE),
        ("solo", "Dr Rao", Role.READER, Role.REVIEWER, Role.ADMINISTRATOR),
    )
}
_numbers = count()


def program(name):
    """Returns the path of one of the server's programs, which Debian keeps off the PATH."""
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) if sys.platform == "linux" else []
    found = debians or [shutil.which("initdb")]
    if not found[-1]:
        pytest.skip("needs postgresql")
    return str(Path(found[-1]).with_name(name))


def _free_port():
    """Returns a port below those that outgoing connections draw from, so that it is still free after a restart."""
    while True:
        with suppress(OSError), socket.create_server((LOOPBACK, port := SystemRandom().randrange(25000, 32000))):
            return port


class Postgres:
    """The server. Every login has the same password."""

    def __init__(self, folder):
        self.folder, self.port, self._process = folder, _free_port(), None
        self._prefix, self._account = [], {}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            try:
                shutil.chown(folder, "nobody")
                self._account = {"user": "nobody"}
            except OSError:  # Under `unshare -r` root is the only user, so a namespace within gives it another number.
                self._prefix = ["unshare", "--map-user=65534", "--map-group=65534"]
        self.write("password", PASSWORD)
        options = f"--username={SUPERUSER} --pwfile=password --auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync"
        assert self._launch("initdb", *options.split(), "data").wait() == 0, self.log()

    def write(self, name, text):
        """Writes a file that only the server can read, and returns its path."""
        (path := self.folder / name).write_text(text)
        path.chmod(0o600)
        if self._account:
            shutil.chown(path, **self._account)
        return path

    def start(self, **settings):
        settings = {
            "listen_addresses": LOOPBACK,
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "off",
        } | settings
        self._process = self._launch("postgres", "-D", "data", *(f"--{key}={value}" for key, value in settings.items()))
        ready = [program("pg_isready"), "--quiet", f"--host={LOOPBACK}", f"--port={self.port}"]
        while subprocess.call(ready, env={}):
            assert self._process.poll() is None, self.log()
            time.sleep(0.05)

    def stop(self, crash=False):
        if self.is_running:
            self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._process.wait()

    def restart(self, crash=False, **settings):
        self.stop(crash)
        self.start(**settings)

    @property
    def pid(self):
        return self._process.pid

    @property
    def is_running(self):
        return self._process is not None and self._process.poll() is None

    def log(self):
        return (self.folder / "log").read_text()

    def _launch(self, name, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [*self._prefix, program(name), *arguments]
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **self._account)


class Department:
    """One database on the server."""

    def __init__(self, server, name=None):
        self.server, self.name, self._opened = server, name or f"test{next(_numbers)}", ExitStack()
        self.password = PASSWORD

    def url(self, login=None):
        return f"postgresql://{f'{login}@' if login else ''}{LOOPBACK}:{self.server.port}/{self.name}"

    def settings(self, login=None, **others):
        return Settings(database=self.url(login), **others)

    def open(self, login):
        """Returns the archive as one of `USERS` has it. It is closed after the test."""
        return self._opened.enter_context(closing(open_archive(self.settings(login), PASSWORD)))

    def connection(self, login=SUPERUSER):
        """Returns what the administration's functions take."""
        from di_desktop.records.postgres.server import Server

        return Server(self.url(login), PASSWORD)

    def sql(self, statement, *parameters, **changes):
        """Runs a statement as the server's administrator, and returns its rows."""
        with closing(self.connection().connect(autocommit=True, **changes)) as db:
            cursor = db.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def psql(self, login, script):
        """Runs a script in psql, which stops at the first error."""
        command = [program("psql"), "-XqAt", "--set=ON_ERROR_STOP=1", self.url(login)]
        environment = {"PGPASSWORD": PASSWORD, "PGOPTIONS": "-c search_path=archive", "PGCLIENTENCODING": "UTF8"}
        return subprocess.run(command, input=script, env=environment, capture_output=True, encoding="utf-8")

    def set_up(self):
        from di_desktop.records.postgres.schema import create
        from di_desktop.records.postgres.users import add_user

        create(self.connection())
        for user in USERS.values():
            add_user(self.connection(), user, PASSWORD)

    def close(self):
        self._opened.close()
        if not self.server.is_running:
            self.server.start()
        self.sql(f"DROP DATABASE IF EXISTS {self.name} WITH (FORCE)", dbname="postgres")


@contextmanager
def running_server(**settings):
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = Postgres(Path(folder))
        try:
            server.start(**settings)
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres():
    with running_server() as server:
        Department(server, TEMPLATE).set_up()
        yield server


@pytest.fixture
def department(postgres, tmp_path_factory, monkeypatch):
    """An empty shared archive with `USERS`. Commands and child processes find the password in libpq's file."""
    passwords = tmp_path_factory.mktemp("passwords") / "pgpass"
    passwords.write_text(f"{LOOPBACK}:{postgres.port}:*:*:{PASSWORD}\n")
    passwords.chmod(0o600)
    monkeypatch.setenv("PGPASSFILE", str(passwords))
    with closing(Department(postgres)) as made:
        made.sql(f"CREATE DATABASE {made.name} TEMPLATE {TEMPLATE}", dbname="postgres")
        made.sql("CHECKPOINT")  # Or a crash would replay the copying, and set the sequences back.
        yield made

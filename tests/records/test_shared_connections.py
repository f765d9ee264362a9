"""Logging in to a shared archive, TLS, and what happens when its server or another program fails."""

import os
from contextlib import closing
from pathlib import Path
from queue import Queue

import pytest

from di_desktop.records.archive import open_archive
from di_desktop.records.department import Task
from di_desktop.records.errors import ArchiveError, ConnectionLostError, DamagedImagesError, LoginError
from di_desktop.records.postgres import server
from di_desktop.records.worklist import Selection
from di_desktop.settings.database import Address
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.editing import search
from tests.pacs.servers import certificates  # noqa: F401
from tests.postgres import PASSWORD, USERS
from tests.records.builders import add


def test_a_login_needs_its_password_and_must_be_a_user(department, monkeypatch):
    with closing(open_archive(department.settings("rao"), login="li")) as archive:
        assert archive.user == USERS["li"]
    with pytest.raises(ArchiveError, match="not a user"):
        department.open("postgres")
    monkeypatch.setenv("PGPASSFILE", os.devnull)
    for password in (None, "wrong"):
        with pytest.raises(LoginError, match="rao"):
            open_archive(department.settings("rao"), password)


@pytest.mark.parametrize(("step", "said"), [(1, "newer release"), (-1, "database migrate")])
def test_another_format_is_refused_also_by_a_running_program(department, step, said):
    running = department.open("rao")
    department.sql(f"SET ROLE boneage_owner; UPDATE about SET format = format + {step}")
    for attempt in (lambda: department.open("rao"), lambda: add(running), lambda: search(running, Selection())):
        with pytest.raises(ArchiveError, match=said):
            attempt()


def test_a_damaged_image_is_found(department):
    archive = department.open("rao")
    add(archive, content=b"sound")
    archive.check()
    department.sql("SET ROLE boneage_owner; UPDATE files SET content = 'rotten'")
    with pytest.raises(DamagedImagesError):
        archive.check()


@pytest.mark.parametrize("crash", [False, True])
def test_a_lost_connection_is_told_and_comes_back(department, crash):
    archive, heard = department.open("rao"), Queue()
    first = add(archive)

    def interrupted(store):
        store.records.add_file(b"", "never stored")
        department.server.stop(crash)

    with closing(archive.watch(lambda: heard.put("changed"), heard.put)):
        assert heard.get(timeout=10) == "changed"
        with archive.claim_work(Task.SCORE, lambda store: [first]), pytest.raises(ConnectionLostError):
            archive.write(interrupted)
        for attempt in (lambda: search(archive, Selection()), lambda: add(archive), lambda: department.open("li")):
            with pytest.raises(ConnectionLostError):
                attempt()
        assert isinstance(heard.get(timeout=10), ConnectionLostError)
        department.server.start()
        assert heard.get(timeout=10) == "changed"
    assert archive.read(lambda store: store.records.with_identity("never stored")) is None
    department.server.restart()
    second = add(archive)
    assert search(archive, Selection()) == [first, second]


def test_a_hung_writer_does_not_block_the_department(department, monkeypatch):
    other = department.open("li")
    monkeypatch.setitem(server._SESSION, "idle_in_transaction_session_timeout", "500ms")

    def hang(store):
        store.records.add_file(b"", "never stored")
        add(other)

    with pytest.raises(ConnectionLostError):
        department.open("rao").write(hang)
    assert len(search(other, Selection())) == 1
    assert other.read(lambda store: store.records.with_identity("never stored")) is None


def test_another_computer_is_reached_only_by_verified_tls(department, certificates, tmp_path):  # noqa: F811
    """Our own server on loopback stands for the other computer. Its certificate is issued to localhost."""
    postgres, ours = department.server, certificates.pacs
    trusted, stranger = ours.certificate, certificates.stranger.certificate

    def is_encrypted(host="localhost", options=""):
        url = f"postgresql://rao@{host}:{postgres.port}/{department.name}{options}"
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Address, "is_local", False)
            with closing(server.Server(Settings(database=url).database, PASSWORD).connect()) as connection:
                return connection.pgconn.ssl_in_use

    def refused(*arguments):
        with pytest.raises(ArchiveError, match="No verified, encrypted connection"):
            is_encrypted(*arguments)

    (tmp_path / "services").write_text(f"[weak]\nsslmode=disable\nsslrootcert={trusted}\n")
    weakening = {"SSLMODE": "disable", "REQUIRESSL": "0", "SSLROOTCERT": trusted, "SERVICE": "weak"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path))
        for name, value in (weakening | {"SERVICEFILE": tmp_path / "services"}).items():
            patch.setenv(f"PG{name}", str(value))
        refused("localhost", f"?sslrootcert={trusted}")
        files = [postgres.write(path.name, path.read_text()) for path in map(Path, (ours.certificate, ours.key))]
        postgres.restart(ssl="on", ssl_cert_file=files[0], ssl_key_file=files[1])
        try:
            assert is_encrypted(options=f"?sslrootcert={trusted}")
            refused("localhost")
            refused("localhost", f"?sslrootcert={stranger}")
            refused("127.0.0.1", f"?sslrootcert={trusted}")
        finally:
            postgres.stop()


def test_the_environment_cannot_send_a_local_connection_elsewhere(department, monkeypatch):
    monkeypatch.setenv("PGHOSTADDR", "not an address")
    monkeypatch.setenv("PGOPTIONS", "-c search_path=public")
    assert search(department.open("rao"), Selection()) == []

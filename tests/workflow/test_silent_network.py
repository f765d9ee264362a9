"""A line to the shared archive that passes nothing on and reports no fault."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from queue import Queue

import pytest

from di_desktop.records.archive import open_archive
from di_desktop.records.errors import ConnectionLostError
from di_desktop.records.postgres import connection, server
from di_desktop.records.worklist import Selection
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.drafts import Drafts
from di_desktop.workflow.studies.editing import load, search
from tests.records.builders import add
from tests.relay import Relay


@pytest.fixture
def relay(department, monkeypatch):
    monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.5)
    monkeypatch.setattr(server, "_PATIENCE_SECONDS", 4)
    monkeypatch.setattr(server, "_REST_SECONDS", 0)
    monkeypatch.setitem(server._SESSION, "idle_in_transaction_session_timeout", "3s")
    with closing(Relay(department.server.port)) as opened:
        yield opened


@pytest.fixture
def behind(department, relay):
    """The archive as Dr Rao has it through the relay."""
    with closing(open_archive(Settings(database=relay.url(department, "rao")), department.password)) as archive:
        yield archive


def test_it_counts_as_lost_and_comes_back(relay, behind):
    first, heard = add(behind), Queue()
    with closing(behind.watch(lambda: heard.put("changed"), heard.put)):
        assert heard.get(timeout=30) == "changed"
        relay.cut()
        with pytest.raises(ConnectionLostError):
            search(behind, Selection())
        assert isinstance(heard.get(timeout=30), ConnectionLostError)
        relay.mend()
        assert heard.get(timeout=30) == "changed"
    assert search(behind, Selection()) == [first]


def test_a_long_statement_is_waited_for(behind):
    query = "SELECT 1 FROM pg_sleep(2.5)"
    assert behind.read(lambda store: store._connection.exec_driver_sql(query).scalar()) == 1


def test_a_writer_that_is_cut_off_in_an_image_leaves_the_department_free(department, relay, behind):
    relay.cut_after(300_000)
    with ThreadPoolExecutor() as pool:
        cut_off = pool.submit(add, behind, content=b"x" * 1_000_000)
        assert relay.is_cut.wait(30)
        stored = add(other := department.open("li"))
        assert isinstance(cut_off.exception(), ConnectionLostError)
    assert search(other, Selection()) == [stored]


@pytest.mark.parametrize("typed_on", ["Fused, and more", ""])
def test_an_edit_that_arrived_unconfirmed_does_not_conflict_with_the_next(department, relay, behind, typed_on):
    drafts, record_id = Drafts(behind), add(behind)
    start = load(behind, record_id).reading
    first, second = (replace(start, findings=text) for text in ("Fused", typed_on))
    drafts.note(record_id, start, first)
    relay.cut_after(words=b"COMMIT")
    assert isinstance(drafts.store()[record_id], ConnectionLostError)
    assert load(department.open("li"), record_id).reading.findings == "Fused"
    drafts.note(record_id, first, second)
    relay.mend()
    assert (drafts.store(), drafts.unsaved, load(behind, record_id).reading.findings) == ({}, set(), typed_on)

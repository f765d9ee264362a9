"""The trail, claims, turns and notifications, on both engines."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from queue import Queue

import pytest

from di_desktop.records.department import CLAIM_LAPSE_SECONDS, Task
from di_desktop.records.errors import DeletedError
from di_desktop.records.record import State
from di_desktop.records.worklist import Order, Selection
from di_desktop.settings.preferences import save_settings
from di_desktop.workflow.studies.editing import delete, load, search
from tests.records.builders import add, embedded_only, python, run_sql
from tests.reports.readings import proportional_fits
from tests.workflow.day import arrive


def test_the_trail_outlives_a_record_and_holds_nothing_of_its_patient(archive):
    record_id = add(archive, name="Secret^Child", id="P-4711")
    archive.write(lambda store: store.trail.add(record_id, "exported", "pdf"))
    delete(archive, [record_id])
    entries = archive.read(lambda store: store.trail.entries(record_id))
    assert [entry.action for entry in entries] == ["deleted", "exported"]
    assert not any(word in repr(entries) for word in ("Secret", "4711"))
    assert archive.read(lambda store: store.trail.entries(record_id, before=entries[0].id)) == entries[1:]


@pytest.mark.parametrize("statement", ["UPDATE trail SET name = 'Other'", "DELETE FROM trail"])
@embedded_only
def test_the_embedded_trail_only_grows(archive, statement):
    archive.write(lambda store: store.trail.add(None, "exported"))
    with pytest.raises(sqlite3.IntegrityError):
        run_sql(archive.folder, statement)


def test_a_claim_holds_until_it_is_taken_over(archive):
    record_id = add(archive)
    assert archive.write(lambda store: store.claims.take(record_id, "one")).window == "one"
    assert archive.write(lambda store: store.claims.take(record_id, "two")).window == "one"
    assert archive.write(lambda store: store.claims.take(record_id, "two", take_over=True)).window == "two"
    assert archive.write(lambda store: (store.claims.renew("one"), store.claims.renew("two"))) == (set(), {record_id})
    archive.write(lambda store: store.claims.release("one"))
    assert archive.read(lambda store: store.claims.of(record_id)).window == "two"
    with pytest.raises(DeletedError):
        archive.write(lambda store: store.claims.take(record_id + 1, "one"))


def test_the_claim_of_a_crashed_window_lapses(department):
    rao, li = department.open("rao"), department.open("li")
    record_id = add(rao)
    rao.write(lambda store: store.claims.take(record_id, "one"))
    assert li.write(lambda store: store.claims.take(record_id, "two")).name == "Dr Rao"
    department.sql(f"SET ROLE boneage_owner; UPDATE claims SET renewed_at = renewed_at - {CLAIM_LAPSE_SECONDS + 1}")
    assert li.read(lambda store: store.claims.live()) == {}
    assert li.write(lambda store: store.claims.take(record_id, "two")).name == "Dr Li"


def test_an_arrival_has_its_time_and_gets_its_unit_once(archive):
    before, record_id = archive.read(lambda store: store.now()), add(archive)
    assert archive.read(lambda store: store.arrivals.without_unit()) == [record_id]
    for unit in ("Room 2", "Room 3"):
        archive.write(lambda store, unit=unit: store.arrivals.set_unit(record_id, unit))
    arrival, now = archive.read(lambda store: (store.arrivals.of(record_id), store.now()))
    assert (before <= arrival.at <= now, arrival.unit) == (True, "Room 2")


def test_the_sites_values_are_kept(archive):
    def values(store):
        return store.site.requires_review(), store.site.standard(), store.site.fits()

    assert archive.read(values) == (False, None, None)
    fits = proportional_fits()
    archive.write(lambda s: (s.site.set_requires_review(True), s.site.set_standard("chn"), s.site.set_fits(fits)))
    assert archive.read(values) == (True, "chn", fits)


def test_a_writers_checks_still_hold_when_it_stores(archive):
    def count_up(store):
        store.site.set_standard(str(int(store.site.standard() or 0) + 1))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda _: archive.write(count_up), range(60)))
    assert archive.read(lambda store: store.site.standard()) == "60"


def test_an_id_is_never_used_again(archive):
    delete(archive, [first := add(archive)])
    assert add(archive) > first


def test_odd_text_is_stored_found_and_sorted_alike(archive):
    names = ["zoe", "Émile^100%", "王^小明", "a_b\\c", "Nul\0Child"]
    ids = [add(archive, name=name, id=name) for name in names]
    assert [load(archive, each).reading.patient.id for each in ids] == names
    for text, place in (("emile 0%", 1), ("小明", 2), ("王", 2), ("_b\\", 3), ("nul child", 4)):
        assert search(archive, Selection(text)) == [ids[place]]
    assert search(archive, Selection("明小")) == []
    assert search(archive, Selection(order=Order.NAME)) == [ids[place] for place in (3, 1, 4, 0, 2)]


def waiting(store):
    return store.worklist.waiting()


def test_each_record_is_worked_on_once(archive):
    ids, done = [arrive(archive, number) for number in range(12)], []

    def work(_):
        while archive.read(waiting):
            with archive.claim_work(Task.SCORE, waiting) as record_id:
                if record_id is not None:
                    done.append(record_id)
                    archive.write(lambda store: store.records.put(store.records.get(record_id), State.REFUSED))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    assert sorted(done) == ids


HOLDER = """
from di_desktop.records.archive import open_archive
from di_desktop.records.department import Task
from di_desktop.settings.preferences import load_settings
with open_archive(load_settings()).claim_work(Task.SCORE, lambda store: store.worklist.waiting()) as record_id:
    print(record_id, flush=True)
    input()
"""


def test_a_killed_program_frees_its_record(archive, request):
    if archive.user:
        save_settings(request.getfixturevalue("department").settings("service"))
    first, second = arrive(archive, 1), arrive(archive, 2)
    with python(HOLDER) as holder:
        assert holder.stdout.readline() == f"{first}\n"
        with archive.claim_work(Task.SCORE, waiting) as ours, archive.claim_work(Task.SCORE, waiting) as none:
            assert (ours, none) == (second, None)
        with archive.claim_work(Task.SEND, waiting) as other_task:
            assert other_task == first
        holder.kill()
    for _ in range(200):  # The server takes a moment to see the connection close.
        with archive.claim_work(Task.SCORE, waiting) as freed:
            if freed == first:
                break
        threading.Event().wait(0.02)
    assert freed == first


def test_a_record_can_be_deleted_while_it_is_worked_on(archive):
    record_id = arrive(archive, 1)
    with archive.claim_work(Task.SCORE, waiting):
        delete(archive, [record_id])
    assert search(archive, Selection()) == []


def test_a_watcher_hears_of_each_change_and_of_nothing_else(archive):
    heard = Queue()
    with closing(archive.watch(lambda: heard.put(search(archive, Selection())))):
        assert heard.get(timeout=10) == []
        record_id = add(archive)
        assert heard.get(timeout=10) == [record_id]
        threading.Event().wait(0.6)
        assert heard.empty()
        archive.write(lambda store: store.records.delete(record_id))
        assert heard.get(timeout=10) == []


def test_one_reader_on_one_computer_loads_no_driver():
    program = (
        "import sys; from di_desktop.records.archive import open_archive; import di_desktop.cli.database;"
        "from di_desktop.settings.preferences import Settings;"
        "open_archive(Settings()).read(lambda store: store.now()); print('psycopg' in sys.modules)"
    )
    assert python(program).communicate()[0] == "False\n"

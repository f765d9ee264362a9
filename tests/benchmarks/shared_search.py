"""Times searches of a large shared archive: python -m tests.benchmarks.shared_search"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from queue import Queue
from statistics import median, quantiles

import pytest

from di_desktop.records.record import State
from di_desktop.records.worklist import Order, Selection
from di_desktop.workflow.studies.editing import matches, search, worklist_rows
from tests.benchmarks.figures import FULL, ms, row, seconds, typical
from tests.postgres import Department, program, running_server
from tests.records.builders import add
from tests.workflow.day import edit

CONNECTIONS, PAGE, TARGET_SECONDS = 20, 100, 0.1
PAUSE_SECONDS = 1.0
"""Each of the readers searches about this often, which is far more than a person does."""

# A child has about three studies, and every second child has a Chinese name. The newest studies are drafts.
FILL = """
SET ROLE {name}_owner;
ALTER TABLE files DISABLE TRIGGER keep_turns;
ALTER TABLE records DISABLE TRIGGER announce;
INSERT INTO files (identity, digest, content) SELECT n, '', '' FROM generate_series(2, {count}) AS n;
INSERT INTO worklist (
    id, state, search, name, patient_id, birth_date, sex, exposure_date, calendar_months, bone_months, z, study_uid,
    instance_uid
)
SELECT n, CASE WHEN n > {count} - 300 THEN 'draft' ELSE 'signed' END,
    concat_ws(' ', name, nullif(replace(name, ' ', ''), replace(latin, ' ', '')), 'p' || child, 'acc' || 10000000 + n,
        born, taken, 'im' || n),
    name, 'P' || child, born, CASE child % 4 / 2 WHEN 0 THEN 'male' ELSE 'female' END, taken, (taken - born) / 30.4,
    (taken - born) / 30.4 + 24 * random() - 12, 4 * random() - 2, '2.25.1.' || n, '2.25.2.' || n
FROM generate_series(2, {count}) AS n,
    LATERAL (SELECT 1000000 + abs(hashint4(n)::bigint) % ({count} / 3) AS child) AS a,
    LATERAL (SELECT translate(overlay(left(md5(child::text), 14) PLACING ' ' FROM 8), '0123456789', 'aeiounrstl')
        AS latin) AS b,
    LATERAL (SELECT CASE child % 2 WHEN 0 THEN latin ELSE
        substr('王李张刘陈杨黄赵吴周', (child / 2 % 10 + 1)::int, 1) || ' '
        || chr(20000 + (child % 499)::int) || chr(21000 + (child % 503)::int) END AS name,
        date '2016-01-01' + n * 3650 / {count} AS taken, date '2008-01-01' + (child % 2900)::int AS born) AS c;
INSERT INTO records SELECT id, replace(line, '{{"id":1,', '{{"id":' || id || ','), ''
FROM worklist, records WHERE id > 1;
"""
SEARCHES = {
    "a name": lambda patient, number: Selection(patient[0]),
    "a patient ID": lambda patient, number: Selection(patient[1]),
    "an accession number": lambda patient, number: Selection(f"acc{10_000_000 + number}"),
    "a UID": lambda patient, number: Selection(f"2.25.2.{number}"),
    "a name's first three letters": lambda patient, number: Selection(patient[0][:3], order=Order.NAME),
    "a month": lambda patient, number: Selection(f"2020-{number % 12 + 1:02}"),
    "the drafts": lambda patient, number: Selection(states=frozenset([State.DRAFT]), order=Order.DATE),
    "a year, sorted by name": lambda patient, number: Selection(since=date(2025, 1, 1), order=Order.NAME),
}


def page(archive, selection):
    """Does what the worklist does: it finds all matches, and reads the first page."""
    return worklist_rows(archive, search(archive, selection)[:PAGE])


def has_postgresql():
    try:
        return bool(program("postgres"))
    except pytest.skip.Exception:
        return False


def following(archives, selection, change, repeats):
    """Returns the typical seconds in which every window has its list up to date, if all ask at once after a change."""
    with ThreadPoolExecutor(CONNECTIONS) as threads:
        lists, times = [matches(archives[0], selection)] * CONNECTIONS, []
        for _ in range(repeats):
            change()
            start = time.perf_counter()
            lists = list(threads.map(matches, archives, [selection] * CONNECTIONS, lists))
            times.append(time.perf_counter() - start)
    assert lists[-1].ids == search(archives[0], selection)
    return median(times)


def rows(effort):
    if not has_postgresql():
        row("searches of a shared archive", "PostgreSQL is not installed")
        return
    count, rounds = (200_000, 3) if effort is FULL else (2000, 1)
    with running_server(fsync="on") as server, closing(Department(server)) as department:
        department.set_up()
        archives = [department.open("rao") for _ in range(CONNECTIONS)]
        add(archives[0])
        department.sql(FILL.format(name=department.name, count=count))
        department.sql("VACUUM ANALYZE")
        patients = department.sql("SELECT name, patient_id FROM worklist WHERE id > 1 ORDER BY id LIMIT 1000")

        def read(seat):
            chance, times = random.Random(seat), []
            for kind in chance.sample(list(SEARCHES) * rounds, len(SEARCHES) * rounds):
                time.sleep(chance.uniform(0, 2 * PAUSE_SECONDS))
                selection = SEARCHES[kind](chance.choice(patients), chance.randrange(2, count))
                times.append((kind, seconds(lambda selection=selection: page(archives[seat], selection))))
                if seat == 0:
                    edit(archives[0], 1, findings=str(len(times)))
            return times

        with ThreadPoolExecutor(CONNECTIONS) as threads:
            times = [each for seat in threads.map(read, range(CONNECTIONS)) for each in seat]
        for kind in SEARCHES:
            taken = [duration for searched, duration in times if searched == kind]
            slow = quantiles(taken, n=20)[-1]
            what = f"shared archive of {count:,} studies, {CONNECTIONS} connections: search for {kind}"
            row(what, f"{ms(median(taken))}; 95% within {ms(slow)}", "under 100 ms", slow < TARGET_SECONDS)
        for what, selection in (
            ("a single letter", Selection("a")),
            ("all studies", Selection(is_descending=True)),
            ("all studies, sorted by name", Selection(order=Order.NAME, is_descending=True)),
        ):
            taken = typical(lambda selection=selection: page(archives[0], selection), effort.repeats)
            row(f"the same, the others idle: {what}", ms(taken), "under 100 ms", taken < TARGET_SECONDS)
        for what, selection, change in (
            ("an edit", Selection(), lambda: edit(archives[0], 1, findings=str(time.time()))),
            ("an arrival", Selection(), lambda: add(archives[0])),
            ("an arrival, sorted by name", Selection(order=Order.NAME), lambda: add(archives[0])),
            ("an arrival, searching for one letter", Selection("a"), lambda: add(archives[0])),
        ):
            taken = following(archives, selection, change, effort.repeats)
            measured = f"{ms(taken)} for all, in one process"
            row(f"the same: {CONNECTIONS} lists of all studies follow {what}", measured, "under 1 s", taken < 1)
        heard = Queue()
        with closing(archives[1].watch(lambda: heard.put(None))):
            heard.get()
            taken = max(seconds(lambda: (add(archives[0]), heard.get())) for _ in range(effort.repeats))
        row("the same: another window hears of a new study", f"{ms(taken)} at most", "under 1 s", taken < 1)


if __name__ == "__main__":
    rows(FULL)

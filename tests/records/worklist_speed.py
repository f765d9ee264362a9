"""Times the worklist at 50,000 records: `python -m tests.records.worklist_speed`."""

import os
import random
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from di_desktop.domain.patient import Patient, Sex, Study
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record, State
from di_desktop.records.worklist import Order, Selection
from di_desktop.workflow.studies.editing import delete, search, worklist_rows
from di_desktop.workflow.studies.follow_up import follow_up
from di_desktop.workflow.studies.scoring import ScoringQueue
from di_desktop.workflow.studies.storing import put
from tests.reports.readings import reading
from tests.workflow.day import edit

COUNT = 50_000


def fill(store):
    chance, scored = random.Random(0), [reading(float(months)) for months in range(30, 200)]
    for number in range(COUNT):
        child = random.Random(chance.randrange(COUNT // 3))
        name = "^".join("".join(child.choices("aeioubdklmnrst", k=7)) for _ in range(2))
        born = date(2008, 1, 1) + timedelta(child.randrange(3000))
        patient = Patient(name, f"P{child.randrange(10**8)}", sex=Sex.MALE, birth_date=born)
        uids = (f"2.25.{chance.getrandbits(128)}" for _ in range(3))
        study = Study(*uids, born + timedelta(chance.randrange(800, 6000)), f"ACC{number:08}")
        stored = replace(chance.choice(scored), patient=patient, study=study)
        put(store, Record(store.records.add_file(b"", str(number)), f"IM{number:06}", stored))


def cpu_milliseconds(action):
    start = time.process_time()
    action()
    return 1000 * (time.process_time() - start)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Archive(Path(folder))) as archive:
        archive.write(fill)
        filtered = Selection("acc im", frozenset([State.DRAFT]), since=date(2000, 1, 1), order=Order.NAME)
        actions = {
            "open the archive": lambda: Archive(Path(folder)).close(),
            **{f"sort by {order}": lambda order=order: search(archive, Selection(order=order)) for order in Order},
            "search a name": lambda: search(archive, Selection("mar")),
            "search, filter, sort all": lambda: search(archive, filtered),
            "a page of 100 lines": lambda: worklist_rows(archive, random.sample(range(1, COUNT), 100)),
            "save an edit": lambda: edit(archive, 7, findings=os.urandom(8).hex()),
            "earlier records": lambda: follow_up(archive, 7),
            "next to score": ScoringQueue(archive).next_record,
            "delete a record": lambda: delete(archive, [random.randrange(8, COUNT)]),
        }
        for name, action in actions.items():
            print(f"{name:<26}{median(cpu_milliseconds(action) for _ in range(5)):7.1f} ms")

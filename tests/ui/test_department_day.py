"""A department's day: Orthanc, two services, two windows and PostgreSQL, with a kill and a crash on the way."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import cache
from itertools import cycle
from threading import Event

import cv2
import pytest
from msgspec.structs import replace
from requests import RequestException

from di_desktop.records.outbox import NOTICE, PRELIMINARY, OutboxState
from di_desktop.records.record import State
from di_desktop.records.worklist import Selection
from di_desktop.settings.pacs import Listening, Sender
from di_desktop.workflow.studies.editing import search, worklist_rows
from di_desktop.workflow.studies.sending import outbox_items
from tests.imaging.builders import gradient
from tests.pacs.servers import LOOPBACK, free_port
from tests.service.drivers import Serve, hand, results_in, sample_pixels, study_uid
from tests.ui.department import Workstation
from tests.workflow.department import require_review, trail

CHILDREN = range(200)
WITHOUT_SEX, NO_HANDS = set(CHILDREN[13::20]), set(CHILDREN[17::20])
KINDS = ("structured_report", "capture", "pdf")
PATIENCE_SECONDS = 600


@cache
def small_hand():
    return cv2.resize(sample_pixels(), None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)


def image(child):
    if child in NO_HANDS:
        return hand(child, gradient(600, 500), BodyPartExamined="KNEE")
    return hand(child, small_hand(), **({"PatientSex": ""} if child in WITHOUT_SEX else {}))


class BusyWorkstation(Workstation):
    """A window beside which images keep arriving, so that its list and its scorer never come to rest."""

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"it did not happen in time: {self.alert} | {self.notice}"
            self.qtbot.wait(100)

    def settle(self):
        self.wait_until(lambda: not self.session.opening.is_busy)

    def take_up(self, record_id):
        self.wait_until(lambda: record_id in self.session.worklist.ids)
        self.go_to(record_id)
        self.wait_until(lambda: self.editor.record_id == record_id and self.editor.is_editable)


class Day:
    def __init__(self, department, orthanc, services, writer, reviewer, stack):
        self.orthanc, self.services, self.writer, self.reviewer = orthanc, services, writer, reviewer
        self.archive, self.wait_until = department.open("admin"), writer.wait_until
        self.approved = {}
        """It holds the reading that the reviewer's window showed when she approved each record."""
        self._router, self._is_over, self._pushes = stack.enter_context(ThreadPoolExecutor(1)), Event(), []
        stack.callback(self._is_over.set)

    @property
    def counts(self):
        return self.archive.read(lambda store: store.services.counts())

    def route(self, children):
        """Has Orthanc push these in the background."""
        self._pushes += [self._router.submit(self._push, child) for child in children]

    def finish(self):
        self.wait_until(lambda: all(push.done() for push in self._pushes))
        for push in self._pushes:
            push.result()

        def is_all_done(store):
            counts = store.services.counts()
            return not (counts.waiting or counts.unsent or store.preliminaries.due([]))

        self.wait_until(lambda: self.archive.read(is_all_done))

    def record_of(self, child):
        """Waits until the child's preliminary result has gone, because a signature would cancel it."""
        self.wait_until(lambda: search(self.archive, Selection(study_uid(child) + ".2")))
        (record_id,) = search(self.archive, Selection(study_uid(child) + ".2"))
        self.wait_until(lambda: {item.state for item in outbox_items(self.archive, record_id)} == {OutboxState.SENT})
        return record_id

    def write(self, child):
        self.writer.take_up(record_id := self.record_of(child))
        self.writer.write(f"Child {child}")
        self.writer.submit()
        return record_id

    def approve(self, record_id):
        self.reviewer.take_up(record_id)
        self.reviewer.wait_until(lambda: self.reviewer.editor.record.submission)
        self.approved[record_id] = self.reviewer.reading
        self.reviewer.approve()

    def _push(self, child):
        """Tries the services in turn until one confirms the image, as a PACS's router does."""
        names = cycle(sorted(self.services, reverse=bool(child % 2)))
        while not self._is_over.is_set():
            with suppress(RequestException):
                self.orthanc.add(image(child))
                self.orthanc.push(study_uid(child), next(names))
                return
            self._is_over.wait(0.2)


@pytest.fixture
def day(department, start_orthanc, start, analyser, tmp_path):
    require_review(department)
    ports = {"one": free_port(), "other": free_port()}
    targets = {name: {"AET": "DI_DESKTOP", "Host": LOOPBACK, "Port": port} for name, port in ports.items()}
    orthanc = start_orthanc(DicomModalities=targets)
    pacs = orthanc.settings("get", listener=Listening(), send_preliminary=True)
    with ExitStack() as stack:
        services = {}
        for name, port in ports.items():
            listening = replace(pacs, listener=Listening(True, LOOPBACK, port, (Sender("ORTHANC", LOOPBACK),)))
            settings = department.settings("service", device="cpu", pacs=listening)
            services[name] = stack.enter_context(closing(Serve(tmp_path / name, settings))).start()
        windows = [start(analyser, department.settings(login, device="cpu", pacs=pacs)) for login in ("rao", "li")]
        for service in services.values():
            service.wait_for("Receiving on port", "The model is loaded")
        yield Day(department, orthanc, services, *(BusyWorkstation(each.qtbot, each.shell) for each in windows), stack)


def test_nothing_is_lost_doubled_or_signed_unseen_when_a_service_is_killed_and_the_database_restarts(department, day):
    writer, reviewer, (one, other) = day.writer, day.reviewer, day.services.values()
    day.route(CHILDREN[:50])
    day.approve(first := day.write(0))
    returned = day.write(1)

    day.route(CHILDREN[50:100])
    day.wait_until(lambda: (counts := day.counts).received > 60 and counts.waiting + counts.unsent)
    one.kill()
    reviewer.take_up(returned)
    reviewer.wait_until(lambda: reviewer.enabled("return_report"))
    reviewer.hand_back("Describe the radius")
    one.start()
    writer.take_up(returned)
    writer.wait_until(lambda: writer.editor.record.returned)
    writer.write(", and the radius")
    writer.submit()

    writer.take_up(offline := day.record_of(2))
    reviewer.take_up(returned)
    one.wait_for("Receiving on port", "The model is loaded")
    day.route(CHILDREN[100:150])
    day.wait_until(lambda: (counts := day.counts).received > 110 and counts.waiting + counts.unsent)
    department.server.stop(crash=True)
    writer.wait_until(lambda: "out of reach" in writer.notice)
    writer.write("Written offline")
    writer.wait_until(lambda: writer.footer.startswith("Not saved yet"))
    for service in (one, other):
        day.wait_until(lambda service=service: "Failing (archive)" in service.output)
    department.server.start()

    day.route([*CHILDREN[150:], *CHILDREN[:3]])  # The first come again, and our own results with them.
    writer.wait_until(lambda: writer.footer.startswith("Draft · Saved"))
    writer.submit()
    day.approve(returned)
    day.approve(offline)
    unreviewed = day.write(3)
    day.finish()
    assert (writer.alert, reviewer.alert, one.terminate(), other.terminate()) == ("", "", 0, 0)
    assert "Traceback" not in one.output + other.output and "unexpected" not in one.output + other.output

    archive, findings = day.archive, {first: "Child 0", returned: "Child 1, and the radius", offline: "Written offline"}
    rows = worklist_rows(archive, search(archive, Selection()))
    assert sorted(row.patient.id for row in rows) == sorted(f"CHILD{child}" for child in CHILDREN)
    for window in (writer, reviewer):
        window.wait_until(lambda window=window: sorted(window.session.worklist.ids) == [row.id for row in rows])
    assert {record_id: seen.findings for record_id, seen in day.approved.items()} == findings
    for row in rows:
        child = int(row.patient.id.removeprefix("CHILD"))
        if child in NO_HANDS:
            state, objects = State.REFUSED, []
        elif child in WITHOUT_SEX:
            state, objects = State.NEEDS_INPUT, [(PRELIMINARY, NOTICE)]
        elif row.id in findings:
            state, objects = State.SIGNED, [(version, kind) for version in (PRELIMINARY, 1) for kind in KINDS]
        else:
            state = State.SUBMITTED if row.id == unreviewed else State.DRAFT
            objects = [(PRELIMINARY, kind) for kind in KINDS]
        assert (child, row.state) == (child, state)
        check_archive(archive, row.id, image(child), day.approved.get(row.id))
        check_trail(archive, row.id, objects, is_signed=row.id in findings)
        check_pacs(day.orthanc, child, outbox_items(archive, row.id), objects)


def check_archive(archive, record_id, pushed, seen):
    """The pixels are those that were pushed, and only what the reviewer saw is signed."""
    stored, history = archive.read(lambda store: (store.records.file(record_id), store.versions.history(record_id)))
    assert stored.endswith(pushed[1000:])
    signed = [(each.reading, each.signature.login, each.signature.reviewer_login) for each in history]
    assert signed == ([(seen, "rao", "li")] if seen else [])


def check_trail(archive, record_id, objects, is_signed):
    entries = trail(archive, record_id)
    names = {PRELIMINARY: "preliminary", 1: "version 1"}
    assert [each for each in entries if each[1] == "received"] == [("service", "received")]
    sent = Counter(what for _, what in entries if what.startswith("sent"))
    assert sent == Counter(f"sent {names[version]}: {kind}" for version, kind in objects)
    acts = [(who, what.split()[0]) for who, what in entries]
    assert acts.count(("li", "signed")) == [what for _, what in acts].count("signed") == is_signed
    if is_signed:
        before = acts[: acts.index(("li", "signed"))]
        assert ("li", "opened") in before
        assert [each for each in before if each[1] in ("changed", "submitted")][-1] == ("rao", "submitted")


def check_pacs(orthanc, child, items, objects):
    """The PACS holds each object once, under the right child, and only a signed one says that it is verified."""
    assert sorted((item.version, item.kind, item.state) for item in items) == sorted(
        (*each, OutboxState.SENT) for each in objects
    )
    held = [
        (each.SOPInstanceUID, each.PatientID, "not reviewed" in each.SeriesDescription, each.get("VerificationFlag"))
        for each in results_in(orthanc, child)
    ]
    flags = {PRELIMINARY: "UNVERIFIED", 1: "VERIFIED"}
    assert sorted(held) == sorted(
        (
            item.uid,
            f"CHILD{child}",
            item.is_preliminary,
            None if item.kind in ("capture", NOTICE) else flags[item.version],
        )
        for item in items
    )

"""The service without a window."""

import json
import subprocess
import sys
import time
from contextlib import closing
from queue import SimpleQueue
from threading import Event

from msgspec.structs import replace
from pydicom import dcmread
from pydicom.uid import ExplicitVRLittleEndian
from pynetdicom import AE

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.networks.description import shipped_version
from di_desktop.records.record import State
from di_desktop.service.service import Service
from di_desktop.settings.folders import SAMPLE
from di_desktop.settings.pacs import Listening, PacsSettings, Sender
from di_desktop.settings.preferences import Settings, save_settings
from di_desktop.workflow.site.refitting import prepared
from tests.pacs.servers import LOOPBACK, free_port
from tests.records.builders import ROOT, archive
from tests.reports import readings
from tests.service.site import site_with_former_fits
from tests.workflow.day import Networks, draft, state
from tests.workflow.test_sending import server

__all__ = ["archive", "server"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def listening():
    return Listening(True, LOOPBACK, free_port(), (Sender("XRAY", LOOPBACK),))


def push(port, image):
    unit = AE("XRAY")
    unit.add_requested_context(image.SOPClassUID, ExplicitVRLittleEndian)
    association = unit.associate(LOOPBACK, port, ae_title="DI_DESKTOP")
    try:
        return association.send_c_store(image).Status
    finally:
        association.release()


def test_without_qt_it_receives_an_image_scores_it_and_sends_the_signed_report(server):
    save_settings(Settings(device="cpu", pacs=replace(server.settings.pacs, listener=listening())))
    command, image = [sys.executable, "-m", "tests.service.unattended"], dcmread(SAMPLE)
    image.PatientID = "CHILD"  # The sample's own report is never sent.
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert push(int(process.stdout.readline()), image) == 0
            wait_until(lambda: len(server.stored) == 3 or process.poll() is not None)
            outcome = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.kill()
    (report,) = (each for each in server.stored if each.Modality == "SR")
    assert (process.returncode, outcome["qt"], len(server.stored)) == (0, [], 3)
    assert (report.VerificationFlag, report.StudyInstanceUID) == ("VERIFIED", image.StudyInstanceUID)
    assert outcome["months"] in [float(each.value) for each in report.iterall() if each.keyword == "NumericValue"]


def test_a_record_that_fails_holds_up_no_other_and_a_reserved_one_is_left_alone(archive):
    def fail():
        raise ProductError(msg("No hand."))

    ids = [draft(archive, readings.unscored()) for _ in range(3)]
    with closing(Service(archive, Settings(), lambda device: Networks(meanwhile=fail))) as service:
        service.scorer.reserved = ids[1]
        service.start()
        wait_until(lambda: not service.scorer.loop.is_busy)
        (failed,) = service.scorer.passed_over
        assert [state(archive, each) is State.WAITING for each in ids] == [each in (failed, ids[1]) for each in ids]
        assert failed != ids[1]
        service.scorer.reserved = None
        service.scorer.retry()
        wait_until(lambda: not service.scorer.loop.is_busy)
    assert {state(archive, each) for each in ids} == {State.DRAFT}


def test_the_listener_follows_the_settings_and_frees_its_port(archive):
    first, second = (Settings(pacs=PacsSettings(listener=listening())) for _ in range(2))
    failures = SimpleQueue()
    with closing(Service(archive, first, lambda device: Networks())) as one:
        one.start()
        wait_until(lambda: one.receiver.port == first.pacs.listener.port)
        with closing(Service(archive, first, lambda device: Networks())) as other:
            other.receiver.listening_failed.subscribe(failures.put)
            other.start()
            assert isinstance(failures.get(timeout=60), ProductError)
            one.apply(second)
            wait_until(lambda: one.receiver.port == second.pacs.listener.port)
            other.apply(first)
            wait_until(lambda: other.receiver.port == first.pacs.listener.port)
    assert (one.receiver.port, other.receiver.port) == (None, None)


def test_the_refit_pauses_for_other_work_and_loses_none_of_its_own(archive):
    networks, calls, is_held, go_on = Networks(version=shipped_version()), [], Event(), Event()
    site_with_former_fits(networks)

    def score(*arguments, score=networks.score):
        calls.append(None)
        if len(calls) == 5:
            service.scorer.loop.submit(lambda: (is_held.set(), go_on.wait(60)))
        return score(*arguments)

    networks.score = score
    with closing(Service(archive, Settings(), lambda device: networks)) as service:
        service.start()
        assert is_held.wait(60)
        time.sleep(0.5)
        paused_at = len(calls)
        go_on.set()
        wait_until(lambda: prepared(shipped_version()))
    assert (paused_at, len(calls), service.refitter.awaited_version) == (5, 80, shipped_version())

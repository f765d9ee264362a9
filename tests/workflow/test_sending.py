"""The outbox against a real storage server on loopback."""

import time
from contextlib import closing

import pytest
from pydicom.uid import ComprehensiveSRStorage
from pynetdicom import AE, AllStoragePresentationContexts, evt

from di_desktop.domain.errors import ProductError
from di_desktop.domain.patient import Study
from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import Delivery, Outcome
from di_desktop.records.archive import Archive
from di_desktop.records.department import Task
from di_desktop.records.errors import BusyError
from di_desktop.records.outbox import OutboxState
from di_desktop.records.queries.outbox import Outbox
from di_desktop.settings.folders import SAMPLE
from di_desktop.settings.pacs import DimseServer, PacsSettings
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.filing import choose_owner
from di_desktop.workflow.studies.importing import import_received
from di_desktop.workflow.studies.sending import (
    mark_removed,
    outbox_items,
    retry,
    send,
    send_due,
    to_remove,
    unsent,
)
from di_desktop.workflow.studies.signing import amend, discard_amendment, withdraw
from tests.records.older import copy_into_format
from tests.reports.readings import reading
from tests.workflow.day import arrive, correct, draft, score_all, signed
from tests.workflow.department import trail

OUT_OF_RESOURCES, CANNOT_UNDERSTAND = 0xA700, 0xC000


class Server:
    def __init__(self):
        self.stored, self.status = [], lambda dataset: 0
        entity = AE("PACS")
        entity.supported_contexts = AllStoragePresentationContexts
        self.running = entity.start_server(("127.0.0.1", 0), False, evt_handlers=[(evt.EVT_C_STORE, self._store)])
        self.settings = Settings(pacs=PacsSettings(DimseServer(*self.running.server_address, "PACS")))

    def _store(self, event):
        if not (status := self.status(event.dataset)):
            self.stored.append(event.dataset)
        return status

    def take(self, archive, later=0):
        return send_due(archive, connect(self.settings.pacs), clock=lambda: time.time() + later)


@pytest.fixture
def server():
    started = Server()
    yield started
    started.running.shutdown()


@pytest.fixture
def record_id(archive, server):
    return signed(archive, draft(archive), server.settings).id


def states(archive, record_id):
    return [item.state for item in outbox_items(archive, record_id)]


def test_signed_objects_outlive_a_restart_and_go_once(archive, server, record_id):
    draft(archive)
    archive.close()
    with closing(Archive(archive.folder)) as restarted:
        assert [server.take(restarted), server.take(restarted, later=9999)] == [3, 0]
    send(archive, record_id, server.settings)
    assert (server.take(archive), unsent(archive)) == (0, [])
    assert [(item.uid, item.kind) for item in outbox_items(archive, record_id)] == [
        (dataset.SOPInstanceUID, kind)
        for dataset, kind in zip(server.stored, ("structured_report", "capture", "pdf"), strict=True)
    ]


def test_signing_the_sample_sends_nothing_unless_asked(archive, server):
    record_id = import_received(archive, SAMPLE.read_bytes()).record_id
    score_all(archive)
    signed(archive, record_id, server.settings)
    assert server.take(archive) == 0
    send(archive, record_id, server.settings)
    assert server.take(archive) == 3


def test_objects_that_two_programs_sent_around_an_outage_are_in_the_trail_once(archive, server, record_id):
    untold = dict.fromkeys(outbox_items(archive, record_id), Outcome(Delivery.STORED))
    assert server.take(archive) == 3
    assert send_due(archive, connect(server.settings.pacs), unstored=untold) == 0
    assert sum(what.startswith("sent") for _, what in trail(archive, record_id)) == 3


def test_a_busy_pacs_is_tried_ever_more_rarely(archive, server, record_id):
    server.status = lambda dataset: OUT_OF_RESOURCES
    assert [server.take(archive, later) for later in (0, 15, 31, 70, 92, 180)] == [3, 0, 3, 0, 3, 0]
    assert "A700" in str(unsent(archive)[0].outcome)
    server.status = lambda dataset: 0
    assert server.take(archive, later=-86400) == 3  # the clock was set back
    assert states(archive, record_id) == [OutboxState.SENT] * 3


def test_a_rejected_object_waits_for_the_reader_while_the_others_arrive(archive, server, record_id):
    server.status = lambda dataset: CANNOT_UNDERSTAND * (dataset.SOPClassUID == ComprehensiveSRStorage)
    assert [server.take(archive), server.take(archive, later=9999)] == [3, 0]
    assert states(archive, record_id) == [OutboxState.HELD, OutboxState.SENT, OutboxState.SENT]
    server.status = lambda dataset: 0
    send(archive, record_id, server.settings)
    assert (server.take(archive), len(server.stored)) == (1, 3)


def test_what_another_program_is_sending_is_left_to_it_and_goes_at_once_when_that_dies(archive, server, record_id):
    first = outbox_items(archive, record_id)[0]
    with archive.claim_work(Task.SEND, lambda store: [record_id]):
        assert archive.write(lambda store: store.outbox.claim(first))
        assert archive.write(lambda store: store.outbox.claim(first)) is None
        assert server.take(archive) == 0
    assert server.take(archive) == 3


def test_what_has_arrived_is_not_sent_again_while_the_archive_cannot_store_that(
    archive, server, record_id, monkeypatch
):
    def fail(self, item):
        raise BusyError

    unstored, pacs = {}, connect(server.settings.pacs)
    with monkeypatch.context() as patch:
        patch.setattr(Outbox, "mark_sent", fail)
        for _ in range(2):
            with pytest.raises(BusyError):
                send_due(archive, pacs, unstored=unstored)
    assert (send_due(archive, pacs, unstored=unstored), len(server.stored), unsent(archive)) == (0, 3, [])


def test_an_amendment_cites_its_predecessor_and_withdrawal_lists_what_was_sent(archive, server, record_id):
    server.take(archive)
    for sent in (True, False):
        amend(archive, record_id, "Second look")
        signed(archive, record_id, server.settings)
        if sent:
            server.take(archive)
    cited = server.stored[3].PredecessorDocumentsSequence[0].ReferencedSeriesSequence[0].ReferencedSOPSequence[0]
    assert cited.ReferencedSOPInstanceUID == server.stored[0].SOPInstanceUID
    to_remove = withdraw(archive, record_id, "Dr Rao", "Wrong patient")
    assert [item.uid for item in to_remove] == [dataset.SOPInstanceUID for dataset in server.stored]
    assert states(archive, record_id) == [OutboxState.SENT] * 6 + [OutboxState.CANCELLED] * 3
    with pytest.raises(ProductError, match="withdrawn"):
        send(archive, record_id, server.settings)
    assert server.take(archive, later=9999) == 0


def test_a_report_withdrawn_on_its_way_is_listed_for_removal(archive, server, record_id):
    listed = []
    server.status = lambda dataset: listed.append(withdraw(archive, record_id, "Dr Rao", "Wrong patient")) or 0
    server.take(archive)
    assert (len(listed[0]), states(archive, record_id)) == (3, [OutboxState.SENT] * 3)


def test_a_report_without_a_pacs_or_a_study_to_join_goes_only_on_request(archive, server):
    early, picture = draft(archive), draft(archive, reading(header_study=Study()))
    with pytest.raises(ProductError, match="signed"):
        send(archive, early, server.settings)
    signed(archive, early)
    signed(archive, picture, server.settings)
    assert server.take(archive) == 0
    send(archive, early, server.settings)
    assert server.take(archive) == 3


@pytest.mark.parametrize("change", [{}, {"name": "Other^Child", "id": "OTHER"}])
def test_a_superseded_version_is_never_sent(archive, server, record_id, change):
    amend(archive, record_id, "Second look")
    correct(archive, record_id, **change)
    signed(archive, record_id, server.settings)
    retry(archive, [record_id])
    server.take(archive, later=9999)
    sent = [item.version for item in outbox_items(archive, record_id) if item.state is OutboxState.SENT]
    assert (sent, len(server.stored), to_remove(archive)) == (([], 0, []) if change else ([2] * 3, 3, []))


def test_nothing_goes_while_an_open_amendment_corrects_the_patient(archive, server, record_id):
    amend(archive, record_id, "Wrong child")
    correct(archive, record_id, id="OTHER")
    with pytest.raises(ProductError, match="amendment"):
        send(archive, record_id, server.settings, despite_correction=True)
    assert (server.take(archive), states(archive, record_id)) == (0, [OutboxState.HELD] * 3)
    retry(archive, [record_id])
    assert server.take(archive) == 0
    discard_amendment(archive, record_id)
    send(archive, record_id, server.settings)
    assert server.take(archive) == 3


def test_what_was_sent_under_a_patient_since_corrected_is_listed_until_it_is_removed(archive, server, record_id):
    server.take(archive)
    for change, count in (({"name": "OKAFOR^DANIEL"}, 0), ({"name": "Other^Child"}, 3)):
        amend(archive, record_id, "Corrected")
        correct(archive, record_id, **change)
        signed(archive, record_id, server.settings)
        assert [item.uid for item in to_remove(archive)] == [each.SOPInstanceUID for each in server.stored][:count]
    mark_removed(archive, to_remove(archive))
    assert (withdraw(archive, record_id, "Dr Rao", "Wrong patient"), to_remove(archive)) == ([], [])


def test_a_corrected_identity_is_sent_only_knowingly(archive, server):
    record_id = draft(archive, id="OTHER")
    signed(archive, record_id, server.settings)
    with pytest.raises(ProductError, match="corrected"):
        send(archive, record_id, server.settings)
    assert server.take(archive) == 0
    send(archive, record_id, server.settings, despite_correction=True)
    signed(archive, draft(archive, id="THIRD"), server.settings, despite_correction=True)
    assert server.take(archive) == 6


def test_what_an_older_release_left_in_the_outbox_is_put_right(archive, server, record_id, monkeypatch, tmp_path):
    corrected, amended, withdrawn = record_id, *(signed(archive, draft(archive), server.settings).id for _ in range(2))
    server.take(archive)
    queued = signed(archive, draft(archive), server.settings).id
    withdraw(archive, withdrawn, "Dr Rao", "Wrong patient")
    with monkeypatch.context() as patch:
        patch.setattr(Outbox, "cancel", lambda self, record_id: None)
        for each, name in ((corrected, "Other^Child"), (amended, "Okafor^Daniel"), (queued, "Other^Child")):
            amend(archive, each, "Second look")
            correct(archive, each, name=name)
            signed(archive, each, server.settings)
    copy_into_format(archive, 2, tmp_path)
    with closing(Archive(tmp_path)) as migrated:
        assert (server.take(migrated), states(migrated, queued)) == (3, [OutboxState.CANCELLED] * 3)
        assert [item.record_id for item in to_remove(migrated)] == [corrected] * 3 + [withdrawn] * 3


def test_a_report_whose_prior_has_lapsed_is_held_until_it_is_sent_knowingly(archive, server):
    priors = [arrive(archive, year, StudyDate=f"202{year}0115") for year in (3, 4)]
    later = arrive(archive, 5)
    score_all(archive)
    for prior in priors:
        signed(archive, prior)
    signed(archive, later, server.settings)
    withdraw(archive, priors[0], "Dr Rao", "Wrong patient")
    for _ in range(2):
        assert (server.take(archive), states(archive, later)) == (0, [OutboxState.HELD] * 3)
        retry(archive, [later])
    assert "no longer stands" in str(unsent(archive)[0].outcome)
    with pytest.raises(ProductError, match="no longer stands"):
        send(archive, later, server.settings)
    send(archive, later, server.settings, despite_lapsed=case_of(archive, later).lapsed)
    copy = arrive(archive, 4, PatientName="Roe^Kim", PatientID="P2")
    score_all(archive)
    choose_owner(archive, copy)
    assert server.take(archive) == 0
    send(archive, later, server.settings, despite_lapsed=case_of(archive, later).lapsed)
    assert server.take(archive) == 3

"""From a real PACS through the archive and the real networks, and back."""

import time
from functools import partial

import pytest
from pydicom.uid import ExplicitVRLittleEndian, generate_uid

from di_desktop.pacs.connect import connect
from di_desktop.pacs.dimse.listener import Listener
from di_desktop.pacs.interface import Query
from di_desktop.records.worklist import Selection
from di_desktop.settings.pacs import Listening, PacsSettings, Sender
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.editing import search
from di_desktop.workflow.studies.importing import import_received
from di_desktop.workflow.studies.sending import send_due, unsent
from tests.imaging.builders import dicom_bytes, hand_bytes, write
from tests.pacs.samples import parsed
from tests.pacs.servers import LOOPBACK, PROTOCOLS, free_port, isolated_network, orthanc, push, start_orthanc
from tests.workflow.day import score_all, signed

__all__ = ["isolated_network", "orthanc", "start_orthanc"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_report_reaches_a_pacs_that_was_down_when_it_was_signed(archive, analyser, orthanc, protocol):
    patient_id = generate_uid()  # The PACS outlives this test.
    hand = parsed(hand_bytes(PatientID=patient_id, StudyInstanceUID=generate_uid(), SeriesInstanceUID=generate_uid()))
    hand.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian  # so that every route gives the same data set
    orthanc.add(hand)
    settings = Settings(pacs=orthanc.settings(protocol))
    pacs = connect(settings.pacs)
    study_uid = pacs.search(Query(patient_id=patient_id)).studies[0].study.study_uid
    for route in (pacs, connect(orthanc.settings("web"))):
        route.retrieve(study_uid, partial(import_received, archive))
    (record_id,) = score_all(archive, analyser)
    signed(archive, record_id, settings)

    orthanc.kill()
    send_due(archive, pacs)
    assert [bool(item.outcome) for item in unsent(archive)] == [True] * 3
    orthanc.start()
    send_due(archive, pacs, clock=lambda: time.time() + 60)
    stored = [parsed(content) for content in orthanc.files(study_uid)]
    assert (unsent(archive), len(stored)) == ([], 4)
    (document,) = (each.EncapsulatedDocument for each in stored if each.Modality == "DOC")
    assert document.startswith(document_of(archive, record_id, settings).pdf)


def test_200_images_pushed_at_once_and_some_twice_are_each_recorded_once(archive, tmp_path):
    paths = [write(tmp_path / f"{number}.dcm", dicom_bytes()) for number in range(200)]
    listening = Listening(True, LOOPBACK, free_port(), (Sender("XRAY", LOOPBACK),))
    with Listener(PacsSettings(listener=listening), partial(import_received, archive)):
        senders = [push(listening.port, paths[start::10]) for start in (*range(10), 0)]
        assert [sender.wait() for sender in senders] == [0] * 11
    assert len(search(archive, Selection())) == 200

import signal
import time
from dataclasses import replace
from datetime import date
from threading import Event, Timer

import pytest
from msgspec.structs import replace as changed
from pydicom import uid
from pydicom.uid import generate_uid
from pynetdicom.acse import ACSE

from di_desktop.domain.patient import Patient, Sex, Study
from di_desktop.pacs import queries
from di_desktop.pacs.connect import connect
from di_desktop.pacs.dimse import client as dimse
from di_desktop.pacs.dimse.listener import Listener
from di_desktop.pacs.interface import Answer, Delivery, PacsError, Query, Retrieval
from di_desktop.pacs.web import qido
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.pacs import Sender
from tests.pacs.samples import image, parsed, series, signed_objects
from tests.pacs.servers import LOOPBACK, PROTOCOLS, free_port

each_retrieval = pytest.mark.parametrize("protocol", PROTOCOLS)
each_protocol = pytest.mark.parametrize("protocol", ["get", "web"])


def ids(answer):
    return [each.patient.id for each in answer.studies]


@pytest.fixture(scope="module")
def filled(orthanc):
    orthanc.add(
        image(PatientName="Zhang^San=张^三", PatientID="Z1", StudyDate="20200301", AccessionNumber="ACC-Z"),
        image(PatientName="李四", PatientID="L1", StudyDate="20200302", SpecificCharacterSet="GB18030"),
        image(PatientName="Müller^Zoë", PatientID="M 1&", StudyDate="20200303", SpecificCharacterSet="ISO_IR 100"),
    )
    return orthanc


@each_retrieval
def test_round_trip(orthanc, protocol):
    source = image(PatientID=f"round-{protocol}", PatientName="王^小明")
    orthanc.add(source)
    pacs, files, steps = connect(orthanc.settings(protocol)), [], []
    assert pacs.check() == []
    (found,) = pacs.search(Query(patient_id=source.PatientID)).studies
    assert found.patient == Patient("王^小明", source.PatientID, "", Sex.MALE, date(2015, 1, 15))
    assert (found.study.exposure_date, found.modalities) == (date(2026, 1, 15), ("CR",))
    assert pacs.retrieve(found.study.study_uid, files.append, lambda *step: steps.append(step)) == Retrieval(1)
    assert (parsed(files[0]).PixelData, steps) == (source.PixelData, [(0, 1), (1, 1)])

    results = signed_objects(parsed(files[0]))
    for _ in range(2):
        assert [each.delivery for each in pacs.store([*map(file_bytes, results)])] == [Delivery.STORED] * 3
    stored = [*map(parsed, orthanc.files(source.StudyInstanceUID))]
    assert sorted(each.SOPInstanceUID for each in stored) == sorted(each.SOPInstanceUID for each in (source, *results))
    assert {str(each.PatientName) for each in stored} == {"王^小明"}
    assert pacs.retrieve(found.study.study_uid, files.append) == Retrieval(1)  # our own results stay there


@each_protocol
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (Query(name="张三"), ["Z1"]),
        (Query(name="zhang san"), ["Z1"]),
        (Query(name="李四"), ["L1"]),
        (Query(name="Müller, Z"), ["M 1&"]),
        (Query(patient_id=" M 1& "), ["M 1&"]),
        (Query(accession_number="ACC-Z"), ["Z1"]),
        (Query(since=date(2020, 3, 2), until=date(2020, 3, 3)), ["M 1&", "L1"]),
        (Query(until=date(2020, 3, 1)), ["Z1"]),
        (Query(name="Nobody"), []),
    ],
)
def test_search(filled, protocol, query, expected):
    answer = connect(filled.settings(protocol)).search(query)
    assert (ids(answer), answer.is_complete) == (expected, True)


def test_search_in_gb18030(filled):
    settings = filled.settings("get")
    pacs = connect(changed(settings, server=changed(settings.server, character_set="GB18030")))
    assert [each.patient.name for each in pacs.search(Query(name="李")).studies] == ["李四"]


@pytest.fixture(scope="module")
def many(orthanc):
    orthanc.add(*(image(PatientID="many") for _ in range(25)))
    return orthanc


@each_protocol
@pytest.mark.parametrize(("limit", "expected"), [(25, (25, True)), (12, (12, False))])
def test_long_answers_are_paged_and_capped(many, monkeypatch, protocol, limit, expected):
    monkeypatch.setattr(qido, "_PAGE", 10)
    for module in (qido, dimse, queries):
        monkeypatch.setattr(module, "MAXIMUM_STUDIES", limit)
    answer = connect(many.settings(protocol)).search(Query(patient_id="many"))
    assert (len(answer.studies), answer.is_complete) == expected


def test_an_answer_that_the_server_cut_short_is_incomplete(start_orthanc):
    server = start_orthanc(LimitFindResults=3)
    server.add(*(image() for _ in range(7)))
    answer = connect(server.settings("get")).search(Query(name="Test"))
    assert (len(answer.studies), answer.is_complete) == (3, False)


@each_protocol
def test_earlier_hands(orthanc, protocol):
    child = {"PatientID": f"child-{protocol}"}
    today = image(**child)
    orthanc.add(
        today,
        image(**child, StudyDate="20250601", StudyDescription="Chest"),
        image(**child, StudyDate="20240101", StudyDescription="左手骨龄"),
        image(**child, StudyDate="20230101", StudyDescription="Hand", Modality="MR"),
        image(**child, StudyDate="20220101", StudyDescription="Hand", PatientBirthDate="19800101"),
        image(**child, StudyDate="20270101", StudyDescription="Hand"),
    )
    pacs, patient = connect(orthanc.settings(protocol)), Patient(id=today.PatientID, birth_date=date(2015, 1, 15))
    study = Study(today.StudyInstanceUID, exposure_date=date(2026, 1, 15))
    answer = queries.earlier_hands(pacs, patient, study)
    assert [each.study.description for each in answer.studies] == ["左手骨龄", "Chest"]
    assert queries.earlier_hands(pacs, replace(patient, id="child-*"), study) == Answer((), True)
    with pytest.raises(PacsError, match="no patient ID"):
        queries.earlier_hands(pacs, Patient(), study)


@each_retrieval
def test_compressed_files_arrive_as_they_are(orthanc, protocol):
    syntaxes = (uid.JPEGLosslessSV1, uid.JPEGExtended12Bit, uid.JPEGLSLossless, uid.JPEG2000Lossless, uid.RLELossless)
    study_uid, files = generate_uid(), []
    sent = [image(64, syntax, StudyInstanceUID=study_uid) for syntax in syntaxes]
    orthanc.add(*sent)
    assert connect(orthanc.settings(protocol)).retrieve(study_uid, files.append) == Retrieval(len(sent))
    assert {each.file_meta.TransferSyntaxUID: each.PixelData for each in map(parsed, files)} == {
        each.file_meta.TransferSyntaxUID: each.PixelData for each in sent
    }


@pytest.fixture(scope="module")
def six(orthanc):
    images = series(6)
    orthanc.add(*images, image(StudyInstanceUID=images[0].StudyInstanceUID, Modality="CT"))
    return images[0].StudyInstanceUID


@each_retrieval
def test_cancel(orthanc, six, protocol):
    cancel, files = Event(), []
    retrieval = connect(orthanc.settings(protocol)).retrieve(
        six, files.append, lambda done, total: done == 2 and cancel.set(), cancel
    )
    assert (retrieval, len(files)) == (Retrieval(2), 2)


@each_retrieval
def test_a_failure_to_keep_a_file_reaches_the_caller(orthanc, six, protocol):
    def receive(content):
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        connect(orthanc.settings(protocol)).retrieve(six, receive)


@each_retrieval
def test_a_study_that_is_gone(orthanc, protocol):
    with pytest.raises(PacsError, match="no longer has"):
        connect(orthanc.settings(protocol)).retrieve(generate_uid(), [].append)


def test_a_move_shares_the_running_listener(orthanc, six):
    settings, pushed, moved = orthanc.settings("move"), [], []
    settings = changed(settings, listener=changed(settings.listener, enabled=True, senders=(Sender("XRAY", LOOPBACK),)))
    with Listener(settings, pushed.append) as listener:
        assert connect(settings, listener).retrieve(six, moved.append) == Retrieval(6)
        assert listener.is_running
    assert (len(moved), pushed) == (6, [])


def test_a_move_to_the_wrong_port_says_what_to_change(orthanc, six):
    settings = orthanc.settings("move")
    settings = changed(settings, listener=changed(settings.listener, port=free_port()))
    with pytest.raises(PacsError, match=f"port {settings.listener.port}"):
        connect(settings).retrieve(six, [].append)


@pytest.mark.parametrize(
    ("protocol", "server", "own", "advice"),
    [
        ("get", {"ae_title": "OTHER"}, {}, "Correct its AE title"),
        ("get", {}, {"own_ae_title": "STRANGER"}, "AE title STRANGER"),
        ("get", {"port": 9}, {}, "refused the connection"),
        ("get", {"host": "pacs.invalid"}, {}, "is unknown"),
        ("web", {"url": "http://127.0.0.1:9/dicom-web"}, {}, "refused the connection"),
        ("web", {"url": "http://pacs.invalid/dicom-web"}, {}, "is unknown"),
    ],
)
def test_the_connection_test_says_what_to_change(orthanc, protocol, server, own, advice):
    settings = orthanc.settings(protocol, **own)
    (problem,) = connect(changed(settings, server=changed(settings.server, **server))).check()
    assert advice in str(problem)


def test_a_wrong_dicomweb_path(orthanc):
    settings = orthanc.settings("web")
    pacs = connect(
        changed(settings, server=changed(settings.server, url=f"http://{LOOPBACK}:{orthanc.http_port}/other"))
    )
    assert "Check its path" in str(pacs.check()[0])
    assert pacs.store([file_bytes(image())])[0].delivery is Delivery.RETRY


@pytest.fixture(scope="module")
def fragile(start_orthanc):
    server, images = start_orthanc(), series(4, side=1200)
    server.add(*images)
    return server, images


@each_retrieval
def test_a_server_killed_in_mid_transfer_loses_and_doubles_nothing(fragile, protocol):
    (server, images), files = fragile, []
    pacs = connect(server.settings(protocol))
    results = [file_bytes(image(StudyInstanceUID=(study_uid := generate_uid())))]
    with pytest.raises(PacsError):
        pacs.retrieve(images[0].StudyInstanceUID, files.append, lambda done, total: done == 1 and server.kill())
    assert [parsed(each).PixelData for each in files] == [images[0].PixelData]
    assert pacs.store(results)[0].delivery is Delivery.RETRY
    server.start()
    assert pacs.retrieve(images[0].StudyInstanceUID, files.append) == Retrieval(4)
    assert pacs.store(results)[0].delivery is Delivery.STORED
    assert len(server.files(study_uid)) == 1


@each_retrieval
def test_a_server_that_freezes_times_out(fragile, protocol):
    server, images = fragile

    def freeze(done, total):
        if done == 1:
            server.process.send_signal(signal.SIGSTOP)

    try:
        with pytest.raises(PacsError, match="in time"):
            connect(server.settings(protocol, timeout_seconds=1)).retrieve(images[0].StudyInstanceUID, len, freeze)
    finally:
        server.process.send_signal(signal.SIGCONT)


@each_protocol
def test_cancel_does_not_wait_for_a_frozen_server(fragile, protocol):
    (server, images), cancel, began = fragile, Event(), time.monotonic()
    pacs = connect(server.settings(protocol, timeout_seconds=20))
    server.process.send_signal(signal.SIGSTOP)
    Timer(0.2, cancel.set).start()
    try:
        assert pacs.retrieve(images[0].StudyInstanceUID, len, cancel=cancel) == Retrieval(0)
        assert pacs.search(Query(), cancel) == Answer((), is_complete=False)
    finally:
        server.process.send_signal(signal.SIGCONT)
    assert time.monotonic() - began < 15


def test_a_rejection_that_arrives_before_the_caller_wakes_is_still_explained(orthanc, monkeypatch):
    send = ACSE.send_request
    monkeypatch.setattr(ACSE, "send_request", lambda self: (send(self), time.sleep(0.5)))
    settings = orthanc.settings("get")
    [problem] = connect(changed(settings, server=changed(settings.server, ae_title="OTHER"))).check()
    assert "Correct its AE title" in str(problem)

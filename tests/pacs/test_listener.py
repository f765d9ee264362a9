import socket
from threading import Event, Thread

import pytest
from msgspec.structs import replace as changed
from pydicom import uid

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.pacs.connect import connect
from di_desktop.pacs.dimse import link
from di_desktop.pacs.dimse.listener import Listener
from di_desktop.pacs.dimse.server import AT_ONCE
from di_desktop.pacs.interface import Delivery, PacsError
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.pacs import DimseServer, Listening, PacsSettings, Sender
from tests.pacs.samples import image, parsed, series, signed_objects
from tests.pacs.servers import LOOPBACK, free_port, push


@pytest.fixture
def settings():
    senders = (Sender("XRAY", "localhost"), Sender("ELSEWHERE", "127.0.0.2"))
    return PacsSettings(listener=Listening(True, LOOPBACK, free_port(), senders))


@pytest.fixture
def saved(tmp_path):
    def save(*datasets):
        paths = [tmp_path / f"{id(each)}.dcm" for each in datasets]
        for path, dataset in zip(paths, datasets, strict=True):
            path.write_bytes(file_bytes(dataset))
        return paths

    return save


def store(settings, *datasets, tls=None):
    """Our own client, where a test wants each object's outcome."""
    server = DimseServer("localhost", settings.listener.port, settings.own_ae_title, tls=tls)
    outcomes = connect(PacsSettings(server, "XRAY")).store([*map(file_bytes, datasets)])
    return [each.delivery for each in outcomes]


def test_it_is_off_by_default(settings):
    assert not PacsSettings().listener.enabled
    with Listener(changed(settings, listener=changed(settings.listener, enabled=False)), len) as listener:
        assert not listener.is_running
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((LOOPBACK, settings.listener.port))


def test_200_images_from_20_senders_at_once_all_arrive_once(settings, saved):
    images, files = series(200), []
    paths = saved(*images)
    with Listener(settings, files.append):
        senders = [push(settings.listener.port, paths[start::20]) for start in range(20)]
        assert [each.wait() for each in senders] == [0] * 20
    assert sorted(parsed(each).SOPInstanceUID for each in files) == sorted(each.SOPInstanceUID for each in images)


@pytest.mark.parametrize(
    ("syntax", "option"),
    [(uid.JPEGLosslessSV1, "-xs"), (uid.JPEG2000Lossless, "-xv"), (uid.ImplicitVRLittleEndian, "-xi")],
)
def test_syntax_and_name_are_kept(settings, saved, syntax, option):
    sent, files = image(64, syntax, PatientName="张^三", SpecificCharacterSet="GB18030"), []
    with Listener(settings, files.append):
        assert push(settings.listener.port, saved(sent), option).wait() == 0
    (got,) = map(parsed, files)
    assert (got.file_meta.TransferSyntaxUID, got.PixelData, got.PatientName) == (syntax, sent.PixelData, "张^三")


@pytest.mark.parametrize("titles", [{"title": "STRANGER"}, {"title": "ELSEWHERE"}, {"called": "OTHER"}])
def test_only_a_configured_title_at_its_own_host_is_let_in(settings, saved, titles):
    files = []
    with Listener(settings, files.append):
        assert push(settings.listener.port, saved(image()), **titles).wait() != 0
    assert files == []


def test_an_unknown_host_is_not_listened_to(settings):
    settings = changed(settings, listener=changed(settings.listener, senders=(Sender("XRAY", "127.0.0.2"),)))
    with Listener(settings, len), socket.create_connection((LOOPBACK, settings.listener.port), 10) as connection:
        assert connection.recv(1) == b""


def test_a_file_that_was_not_kept_is_not_confirmed(settings, caplog):
    def receive(content):
        if parsed(content).PatientID == "unlucky":
            raise OSError("unlucky")

    with Listener(settings, receive):
        assert store(settings, image(PatientID="unlucky"), image()) == [Delivery.RETRY, Delivery.STORED]
    assert "unlucky" not in caplog.text


def test_a_file_that_is_no_radiograph_is_not_asked_for_again(settings):
    def receive(content):
        raise RefusedError(msg("No radiograph."))

    with Listener(settings, receive):
        assert store(settings, image()) == [Delivery.REJECTED]


def test_confirmation_and_stopping_wait_for_the_callback(settings, saved):
    began, may_end = Event(), Event()
    with Listener(settings, lambda content: (began.set(), may_end.wait(20))) as listener:
        sender = push(settings.listener.port, saved(image()))
        assert began.wait(20)
        (stopping := Thread(target=listener.stop)).start()
        stopping.join(0.3)
        assert (sender.poll(), stopping.is_alive()) == (None, True)
        may_end.set()
        stopping.join()
        sender.wait()


def test_our_own_results_are_not_handed_on(settings):
    files = []
    with Listener(settings, files.append):
        assert store(settings, *signed_objects(image())) == [Delivery.STORED] * 3
    assert files == []


def test_other_kinds_of_image_are_declined_and_the_rest_still_stored(settings):
    scan = image(SOPClassUID=uid.CTImageStorage)
    with Listener(settings, len):
        assert store(settings, scan, image()) == [Delivery.REJECTED, Delivery.STORED]
        assert store(settings, scan) == [Delivery.REJECTED]


def test_the_size_limit_is_for_each_file(settings, saved, monkeypatch):
    monkeypatch.setattr(link, "MAXIMUM_FILE_BYTES", 100_000)
    files = []
    with Listener(settings, files.append):
        assert push(settings.listener.port, saved(image(side=300))).wait() != 0
        assert push(settings.listener.port, saved(*series(3, side=200))).wait() == 0
    assert len(files) == 3


def test_senders_that_stall_lose_their_turn(settings):
    with Listener(changed(settings, timeout_seconds=0.7), len):
        stalled = [socket.create_connection((LOOPBACK, settings.listener.port)) for _ in range(AT_ONCE)]
        for connection in stalled:
            connection.sendall(b"\x01\x00\x00")
        assert store(settings, image()) == [Delivery.STORED]
        for connection in stalled:
            connection.close()


def test_a_port_in_use_is_named_and_a_stopped_one_is_free(settings):
    with Listener(settings, len), pytest.raises(PacsError, match=f"Port {settings.listener.port}"):
        Listener(settings, len).start()
    with Listener(settings, len):
        assert store(settings, image()) == [Delivery.STORED]


def test_tls_wants_a_trusted_certificate_from_the_sender(settings, saved, certificates):
    files, unit = [], certificates.pacs
    with Listener(changed(settings, listener=changed(settings.listener, tls=certificates.desktop)), files.append):
        options = ("+tls", unit.key, unit.certificate, "+cf", unit.authority)
        assert push(settings.listener.port, saved(image()), *options).wait() == 0
        assert store(settings, image(), tls=changed(certificates.stranger, authority=unit.authority)) == [
            Delivery.RETRY
        ]
        assert store(settings, image()) == [Delivery.RETRY]
    assert len(files) == 1

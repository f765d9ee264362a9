"""The unattended service within the test's own process."""

import time
from contextlib import closing
from io import BytesIO
from threading import Event

from pydicom import dcmread
from pydicom.uid import ExplicitVRLittleEndian
from pynetdicom import AE

from di_desktop.service import unattended
from di_desktop.service.unattended import UnattendedService
from di_desktop.workflow.studies.importing import import_received
from tests.imaging.builders import dicom_bytes, gradient
from tests.pacs.servers import LOOPBACK, free_port
from tests.records.builders import archive
from tests.service.drivers import counts, preliminary, wait_until
from tests.workflow.day import Networks
from tests.workflow.test_sending import server

__all__ = ["archive", "server"]


def test_an_earlier_hand_that_a_window_has_moved_to_our_port_gets_no_result(archive, server):
    port, networks = free_port(), Networks()
    images = [dcmread(BytesIO(dicom_bytes(gradient(top=4000 + number)))) for number in range(2)]
    with closing(UnattendedService(archive, preliminary(server.settings.pacs, port), None, lambda _: networks)) as one:
        one.start()
        wait_until(lambda: one.receiver.port)
        pacs = AE("XRAY")
        pacs.add_requested_context(images[0].SOPClassUID, ExplicitVRLittleEndian)
        association = pacs.associate(LOOPBACK, port, ae_title="DI_DESKTOP")
        association.send_c_store(images[0], originator_aet="DI_DESKTOP", originator_id=1)
        association.send_c_store(images[1])
        association.release()
        wait_until(lambda: len(server.stored) >= 3 and counts(archive).waiting == counts(archive).unsent == 0)
    assert counts(archive).received == 2
    assert {each.StudyInstanceUID for each in server.stored} == {images[1].StudyInstanceUID}


def test_it_knows_when_one_image_holds_up_the_scoring(archive, server, monkeypatch):
    is_held, go_on = Event(), Event()
    networks = Networks(meanwhile=lambda: (is_held.set(), go_on.wait(60)))
    import_received(archive, dicom_bytes())
    with closing(UnattendedService(archive, server.settings, None, lambda _: networks)) as service:
        service.start()
        assert is_held.wait(60) and not service.is_stuck
        monkeypatch.setattr(unattended, "STUCK_SECONDS", 0.01)
        time.sleep(0.02)
        assert service.is_stuck
        go_on.set()
        wait_until(lambda: not service.is_stuck)

"""The window against a real Orthanc and DCMTK."""

import time
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import pytest
from pydicom.uid import ExplicitVRLittleEndian, generate_uid
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QPlainTextEdit

from di_desktop.pacs.connect import connect
from di_desktop.pacs.secrets import load_secret
from di_desktop.service.receiving import Receiver
from di_desktop.settings.pacs import DimseServer, Listening, PacsSettings, Sender
from di_desktop.settings.preferences import Settings, load_settings
from di_desktop.workflow.exports.documents import document_of
from tests.imaging.builders import dicom_bytes, exposure, write
from tests.pacs.samples import image, parsed, series
from tests.pacs.servers import CAPTURES_ONLY, LOOPBACK, PROTOCOLS, dcmtk, free_port, push, running
from tests.workflow.day import signed


def search(reader, **texts):
    reader.command("search_pacs")
    dialog = reader.dialog()
    for field, text in texts.items():
        getattr(dialog, field).setText(text)
    reader.qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
    reader.wait_until(lambda: not dialog.stop.isEnabled())
    return dialog


def fetch(reader, **texts):
    search(reader, **texts).fetch.click()
    reader.settle()


def pacs_page(reader):
    reader.command("search_pacs")  # with no PACS, it leads to the settings
    return reader.dialog(), reader.dialog().pages[-1]


def connection_test(reader, page):
    page.test.click()
    reader.wait_until(lambda: page.outcome.text() != "Testing…")
    return page.outcome.text()


def set_up(reader, orthanc, protocol):
    dialog, page = pacs_page(reader)
    page.protocol.put("web" if protocol == "web" else "dimse")
    page.url.setText(orthanc.settings("web").server.url)
    page.host.setText(LOOPBACK)
    page.port.setValue(orthanc.dicom_port)
    page.ae_title.setText("ORTHANC")
    page.retrieval.put("move" if protocol == "move" else "get")
    page.receiving.address.setText(LOOPBACK)
    page.receiving.port.setValue(orthanc.listener_port)
    assert connection_test(reader, page) == "The connection works."
    dialog.accept()
    assert load_settings().pacs == orthanc.settings(protocol)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_search_retrieve_score_sign_send_and_read_back(start, analyser, orthanc, protocol):
    child = {"SpecificCharacterSet": "ISO_IR 192", "PatientName": "张^三", "PatientID": protocol, "PatientAge": None}
    hands = []
    for number, day in enumerate(("20250314", "20260314"), 1):
        uids = {"StudyInstanceUID": generate_uid(), "SeriesInstanceUID": generate_uid()}
        hands.append(parsed(exposure(number, **child, **uids, StudyDate=day, AcquisitionDate=day)))
        hands[-1].file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    orthanc.add(*hands)
    reader = start(analyser)
    set_up(reader, orthanc, protocol)
    dialog = search(reader, id="nobody")
    assert (dialog.state.text(), dialog.fetch.isEnabled()) == ("No study matches.", False)
    dialog.reject()
    fetch(reader, name="张三", id=protocol, since="2026-01-01")
    record_id = reader.editor.record_id
    assert reader.reading.study.study_uid == hands[1].StudyInstanceUID

    reader.command("earlier_hands")
    reader.wait_until(reader.dialog().fetch.isEnabled)
    reader.dialog().fetch.click()
    reader.wait_until(lambda: reader.editor.report.follow_up)
    assert (reader.editor.record_id, len(orthanc.files(hands[1].StudyInstanceUID))) == (record_id, 1)

    reader.sign("Dr Rao")
    reader.wait_until(lambda: reader.footer.endswith("Objects in the PACS: 3 of 3"))
    stored = {each.SeriesNumber: each for each in map(parsed, orthanc.files(hands[1].StudyInstanceUID))}
    report, document = (next(each for each in stored.values() if each.Modality == kind) for kind in ("SR", "DOC"))
    ages = [float(each.value) for each in report.iterall() if each.keyword == "NumericValue"]
    assert (len(stored), report.VerificationFlag, report.PatientName) == (4, "VERIFIED", "张^三")
    assert reader.editor.report.bone_age_months in ages
    assert document.EncapsulatedDocument.startswith(document_of(reader.session.archive, record_id, Settings()).pdf)

    fetch(reader, id=protocol, since="2026-01-01")
    assert len(reader.cards) == 2  # neither the image again nor our own results
    reader.command("withdraw")
    reader.dialog().reason.setText("Wrong child")
    with reader.qtbot.waitSignal(reader.dialog().accepted):
        reader.dialog().accept()
    assert report.SOPInstanceUID in reader.dialog().findChild(QPlainTextEdit).toPlainText()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_server_that_stops_in_mid_transfer_loses_and_doubles_nothing(start, networks, orthanc, protocol, monkeypatch):
    images = series(12, PatientID=f"cut-{protocol}")
    orthanc.add(*images)
    settings = Settings(pacs=orthanc.settings(protocol))
    reader = start(networks, settings)
    once = [orthanc.kill]
    reader.session.service.receiver.stored.subscribe(lambda: once and once.pop()())
    fetch(reader, id=f"cut-{protocol}")
    assert 0 < len(reader.cards) < 12
    assert reader.alert.startswith(f"Images fetched: {len(reader.cards)}. ")
    orthanc.start()
    reader.dialog().fetch.click()
    reader.settle()
    assert len(reader.cards) == 12
    reader.quit()

    for record_id in (1, 2):
        signed(reader.session.archive, record_id, settings)

    def store_then_stop(files):
        outcomes = connect(settings.pacs).store(files)
        orthanc.kill()
        return outcomes

    with monkeypatch.context() as patch:
        patch.setattr(Receiver, "pacs", lambda self: SimpleNamespace(store=store_then_stop))
        reader = start(networks, settings)
        reader.wait_until(lambda: reader.window.status.outbox.text() == "Outbox: 3 waiting, 0 held")
    reader.quit()
    orthanc.start()
    reader = start(networks, settings)
    reader.command("outbox")
    reader.settle()
    table = reader.dialog().table

    def outcomes():
        return [table.topLevelItem(row).text(3)[:8] for row in range(table.topLevelItemCount())]

    assert outcomes() == ["Next try"] * 3 + ["Stored i"] * 3
    reader.dialog().again.click()
    reader.wait_until(lambda: outcomes() == ["Stored i"] * 6)
    assert len(orthanc.files(images[0].StudyInstanceUID)) == 12 + 6


def test_raw_images_give_way_to_their_processed_twins_in_any_order(start, networks, orthanc):
    record_id = {"PatientID": "twins", "StudyInstanceUID": generate_uid()}
    for side, intents in (("L", ("PROCESSING", "PRESENTATION")), ("R", ("PRESENTATION", "PROCESSING"))):
        orthanc.add(
            *(image(ImageLaterality=side, PresentationIntentType=f"FOR {each}", **record_id) for each in intents)
        )
    reader = start(networks, Settings(pacs=orthanc.settings("get")))
    fetch(reader, id="twins")
    assert [reader.stored(each).reading.image_warnings for each in reader.session.worklist.ids] == [(), ()]


def test_a_retrieval_can_be_stopped(start, networks, orthanc):
    orthanc.add(*series(8, PatientID="stopped"))
    reader = start(networks, Settings(pacs=orthanc.settings("get")))
    reader.session.service.receiver.stored.subscribe(reader.session.pacs.fetching.stop)
    fetch(reader, id="stopped")
    assert (len(reader.cards), reader.dialog().state.text(), reader.reading) == (1, "Images fetched: 1.", None)


def test_a_pacs_that_takes_only_the_capture_is_shown_as_such(start, networks, isolated_network, tmp_path):
    port, profile = free_port(), write(tmp_path / "cfg", CAPTURES_ONLY.encode())
    reader = start(networks, Settings(pacs=PacsSettings(DimseServer(LOOPBACK, port, "ANY"))))
    with running([dcmtk("storescp"), "-xf", profile, "Default", "-od", tmp_path, str(port)], port):
        reader.open(write(tmp_path / "a.dcm", dicom_bytes()))
        reader.sign()
        reader.wait_until(lambda: reader.footer.endswith("1 of 3"))
    assert reader.window.status.outbox.text() == "Outbox: 0 waiting, 2 held"
    reader.window.status.outbox.click()
    reader.settle()
    table = reader.dialog().table
    outcomes = {item.text(2): item.text(3) for item in map(table.topLevelItem, range(3))}
    assert outcomes["Overlay image"] == "Stored in the PACS"
    assert "Comprehensive SR" in outcomes["Structured report"]


def test_a_reader_who_corrected_the_name_is_told_before_anything_is_sent(start, networks, orthanc):
    orthanc.add(source := image(PatientID="typo"))
    reader = start(networks, Settings(pacs=orthanc.settings("get")))
    fetch(reader, id="typo")
    reader.editor.edit(patient=replace(reader.reading.patient, name="Right^Name"))
    reader.command("sign")
    assert ("(Test Hand · typo)" in reader.dialog().warning.text(), reader.dialog().send.isChecked()) == (True, False)
    reader.fill_in(signer="Dr Rao")
    assert (reader.editor.case.outbox_items, reader.footer.endswith("Not sent to the PACS")) == ((), True)
    reader.command("send")
    assert "(Test Hand · typo)" in reader.dialog().text()
    reader.click_button("Send")
    reader.wait_until(lambda: reader.footer.endswith("3 of 3"))
    assert {str(parsed(each).PatientName) for each in orthanc.files(source.StudyInstanceUID)} == {"Test^Hand"}


def test_200_pushed_images_are_each_listed_once_and_scored_while_the_reader_works(reader, tmp_path):
    paths = [write(tmp_path / f"{number}.dcm", dicom_bytes()) for number in range(200)]
    listening = Listening(True, LOOPBACK, free_port(), (Sender("XRAY", LOOPBACK),))
    reader.session.preferences.adopt(Settings(pacs=PacsSettings(listener=listening)))
    reader.wait_until(reader.window.status.listening.text)
    reader.command("page_conclusion")
    record_id, ticks, typist = reader.editor.record_id, [], QTimer(reader.window, interval=20)
    typist.timeout.connect(lambda: (ticks.append(time.monotonic()), reader.press("x")))
    typist.start()
    senders = [push(listening.port, paths[start::10]) for start in (*range(10), 0)]
    reader.wait_until(lambda: all(sender.poll() is not None for sender in senders))
    typist.stop()
    reader.settle()
    assert [sender.returncode for sender in senders] == [0] * 11
    assert ["Draft" in card for card in reader.cards] == [True] * 201
    assert (reader.editor.record_id, reader.stored().reading.findings) == (record_id, "x" * len(ticks))
    assert max(later - earlier for earlier, later in pairwise(ticks)) < 1  # not frozen; the benchmark has the figure


def test_unusable_pacs_settings_say_what_to_change_and_are_not_saved(empty, orthanc):
    dialog, page = pacs_page(empty)
    page.protocol.put("dimse")
    page.host.setText(f"{LOOPBACK}:104")
    assert "Leave out the port" in connection_test(empty, page)
    page.host.setText(LOOPBACK)
    page.port.setValue(orthanc.dicom_port)
    page.ae_title.setText("WRONG")
    assert "AE title" in connection_test(empty, page)
    page.receiving.enabled.click()
    dialog.accept()
    assert ("at least one sender" in dialog.problem.text(), load_settings()) == (True, Settings())


def test_a_password_goes_into_the_keyring_and_not_into_the_settings(empty, home, ring):
    dialog, page = pacs_page(empty)
    page.protocol.put("web")
    page.url.setText(f"http://{LOOPBACK}:{free_port()}/dicom-web")
    page.authentication.put("token")
    dialog.accept()
    assert "Type the password" in dialog.problem.text()
    page.secret.setText("s3cret")
    dialog.accept()
    server = load_settings().pacs.server
    assert load_secret(server) == "s3cret"
    assert not any(b"s3cret" in path.read_bytes() for path in (home / "settings").iterdir())
    empty.command("settings")
    empty.dialog().pages[-1].protocol.put("none")
    empty.dialog().accept()
    assert load_secret(server) is None

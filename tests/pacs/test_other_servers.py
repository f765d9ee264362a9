"""DCMTK's servers, and answers that only some PACS give."""

import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from pynetdicom.dimse import DIMSEServiceProvider

from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import MAXIMUM_STUDIES, Delivery, PacsError, Query, Retrieval
from di_desktop.pacs.web import client
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.pacs import DimseServer, Listening, PacsSettings, WebServer
from tests.pacs.samples import image, parsed, signed_objects
from tests.pacs.servers import CAPTURES_ONLY, LOOPBACK, dcmtk, free_port, running

STORED, RETRY, REJECTED = Delivery
JSON = {"Content-Type": "application/dicom+json"}

ARCHIVE = """MaxPDUSize = 16384
MaxAssociations = 16
HostTable BEGIN
desktop = (DI_DESKTOP, 127.0.0.1, {port})
HostTable END
AETable BEGIN
ARCHIVE {folder} RW (200, 1024mb) ANY
AETable END
"""


@pytest.mark.parametrize("retrieval", ["get", "move"])
def test_round_trip_with_dcmqrscp(isolated_network, tmp_path, retrieval):
    port, listening = free_port(), Listening(address=LOOPBACK, port=free_port())
    (tmp_path / "cfg").write_text(ARCHIVE.format(port=listening.port, folder=tmp_path))
    pacs = connect(PacsSettings(DimseServer(LOOPBACK, port, "ARCHIVE", retrieval), listener=listening))
    source, files = image(PatientName="王^小明"), []
    with running([dcmtk("dcmqrscp"), "-c", tmp_path / "cfg", str(port)], port):
        assert pacs.check() == []
        assert [each.delivery for each in pacs.store([*map(file_bytes, (source, *signed_objects(source)))])] == [
            STORED
        ] * 4
        (found,) = pacs.search(Query(name="王小明")).studies
        assert pacs.retrieve(found.study.study_uid, files.append) == Retrieval(1)
    assert (found.patient.name, parsed(files[0]).PixelData) == ("王^小明", source.PixelData)


def test_a_pacs_that_takes_the_capture_and_rejects_the_rest(isolated_network, tmp_path):
    port, results = free_port(), signed_objects(image(PatientName="王^小明"))
    (tmp_path / "cfg").write_text(CAPTURES_ONLY)
    pacs = connect(PacsSettings(DimseServer(LOOPBACK, port, "ANY")))
    with running([dcmtk("storescp"), "-xf", tmp_path / "cfg", "Default", "-od", tmp_path, str(port)], port):
        outcomes, problems = pacs.store([*map(file_bytes, results)]), pacs.check()
    assert [each.delivery for each in outcomes] == [REJECTED, STORED, REJECTED]
    assert "Comprehensive SR" in str(outcomes[0].cause)
    assert outcomes[0].cause in problems
    assert [parsed(each.read_bytes()).PixelData for each in tmp_path.glob("SC.*")] == [results.capture.PixelData]


def test_an_answer_is_not_lost_when_pynetdicoms_own_thread_pauses_late(isolated_network, tmp_path, monkeypatch):
    def send_while_it_runs(dimse, *arguments, send=DIMSEServiceProvider.send_msg):
        dimse.assoc._reactor_checkpoint.set()
        send(dimse, *arguments)
        time.sleep(0.3)

    monkeypatch.setattr(DIMSEServiceProvider, "send_msg", send_while_it_runs)
    port = free_port()
    pacs = connect(PacsSettings(DimseServer(LOOPBACK, port, "ANY"), timeout_seconds=3))
    with running([dcmtk("storescp"), "-od", tmp_path, str(port)], port):
        assert [each.delivery for each in pacs.store([file_bytes(image())])] == [STORED]


def test_a_pacs_that_breaks_off_while_storing(isolated_network, tmp_path):
    port = free_port()
    with running([dcmtk("storescp"), "--abort-during", "-od", tmp_path, str(port)], port):
        outcomes = connect(PacsSettings(DimseServer(LOOPBACK, port, "ANY"))).store([file_bytes(image(side=600))] * 2)
    assert [each.delivery for each in outcomes] == [RETRY, RETRY]


def web_pacs(server):
    return connect(PacsSettings(WebServer(server.url)))


def studies(numbers):
    bad_count = {"00201208": {"vr": "IS", "Value": ["n/a"]}}
    return json.dumps([{"0020000D": {"vr": "UI", "Value": [f"1.2.{each}"]}} | bad_count for each in numbers]).encode()


@pytest.mark.parametrize(
    ("total", "cap", "expected"), [(0, 100, (0, True)), (230, 100, (230, True)), (10**6, 250, (MAXIMUM_STUDIES, False))]
)
def test_a_server_with_pages_of_its_own_size(web_server, total, cap, expected):
    def answer(path):
        page = range(total)[int(parse_qs(urlsplit(path).query).get("offset", [0])[0]) :][:cap]
        return (200, JSON, studies(page)) if page else (204, {}, b"")

    found = web_pacs(web_server(answer)).search(Query(name="张三"))
    assert (len(found.studies), found.is_complete) == expected


def test_a_server_that_ignores_the_offset(web_server):
    found = web_pacs(web_server(lambda path: (200, JSON, studies(range(250))))).search(Query())
    assert (len(found.studies), found.is_complete) == (250, False)


@pytest.mark.parametrize(("fault", "advice"), [("cut", "broke off"), ("large", "more than")])
def test_a_file_that_is_cut_short_or_too_large_is_not_handed_on(web_server, monkeypatch, fault, advice):
    source, files = image(side=64), []
    body = b"--b\r\nContent-Type: application/dicom\r\n\r\n" + file_bytes(source) + b"\r\n--b--"
    del source.PixelData
    monkeypatch.setattr(client, "MAXIMUM_FILE_BYTES", 1000 if fault == "large" else 10**6)

    def answer(path):
        if "?" in path:
            return 200, JSON, f"[{source.to_json()}]".encode()
        return 200, {"Content-Type": "multipart/related; boundary=b"}, body[:-100] if fault == "cut" else body

    with pytest.raises(PacsError, match=advice):
        web_pacs(web_server(answer)).retrieve(source.StudyInstanceUID, files.append)
    assert files == []

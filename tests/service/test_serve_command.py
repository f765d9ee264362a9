"""`di-desktop serve` and `di-desktop status` as real processes, with Orthanc and on both engines."""

import json
import socket
from contextlib import closing

import pytest
from msgspec.structs import replace

from di_desktop.cli.main import main
from di_desktop.records.archive import Archive
from di_desktop.records.health import Health, Problem
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.pacs import PacsSettings, WebServer
from di_desktop.settings.preferences import Settings, save_settings, settings_path
from di_desktop.workflow.studies.importing import import_received
from di_desktop.workflow.studies.sending import unsent
from tests.imaging.builders import dicom_bytes, gradient, write
from tests.pacs.servers import LOOPBACK, dcmtk, free_port, push
from tests.records.builders import archive, run_sql
from tests.service.drivers import Serve, counts, hand, preliminary, results_in, serving, study_uid, wait_until
from tests.workflow.test_sending import server

__all__ = ["archive", "server"]

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

NO_QT = "import sys; sys.modules.update(dict.fromkeys(['PySide6', 'pyqtgraph', 'di_desktop.ui']))"
QUICK_RETRIES = """
from di_desktop.records.queries import outbox
from di_desktop.service import unattended, watching
outbox.FIRST_DELAY_SECONDS, unattended.RETRY_TICKS, watching._RETRY_SECONDS = 0.5, 2, 1
"""


def problems(archive):
    return {
        problem for each in archive.read(lambda store: store.services.heartbeats()) for problem in each.health.problems
    }


def test_orthanc_pushes_and_gets_each_result_once_without_qt(home, orthanc):
    settings = preliminary(orthanc.settings("web"), orthanc.listener_port, "ORTHANC", procedures=("bone age",))
    ordered = {"StudyDescription": "XR bone age"}
    knee = hand(3, gradient(600, 500), BodyPartExamined="KNEE", **ordered)
    orthanc.add(hand(1, **ordered), hand(2, PatientSex="", **ordered), knee)
    orthanc.add(hand(4, StudyDescription="XR hand, trauma"))
    with serving(home, settings, prelude=NO_QT) as service, closing(Archive(archive_folder())) as archive:
        service.wait_for("Receiving on port")
        for number in (4, 3, 2, 1):
            orthanc.push(study_uid(number))
        wait_until(lambda: len(results_in(orthanc, 1)) == 3)
        orthanc.push(study_uid(1))  # The radiograph comes again, and our own results with it.
        wait_until(lambda: not unsent(archive))
        code, status = service.status()
        assert (service.terminate(), service.status()[0]) == (0, 2)
    assert [[each.Modality for each in results_in(orthanc, n)] for n in (1, 2, 3, 4)] == [
        ["SR", "OT", "DOC"],
        ["OT"],
        [],
        [],
    ]
    assert (code, status["status"], status["services"][0]["other_procedures"]) == (0, "ok", 1)
    zeros = dict.fromkeys(("waiting", "unsent", "undelivered", "to_remove"), 0)
    counted = {"received": 3, "received_last_day": 3, "needs_input": 1, "refused": 1, "oldest_wait_seconds": None}
    assert status["counts"] == zeros | counted
    told = service.output + json.dumps(status) + (home / "logs" / "di-desktop.log").read_text()
    assert told.count("An image was left out") == 1
    assert [word for word in ("Doe", "CHILD", study_uid(1), "Traceback", "Failing") if word in told] == []


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_two_services_share_a_folder_and_a_kill_or_a_restart_loses_and_doubles_nothing(
    request, home, tmp_path, server, engine
):
    department = request.getfixturevalue("department") if engine == "postgresql" else None
    settings = replace(preliminary(server.settings.pacs), database=department and department.url("service"))
    archive = department.open("admin") if department else request.getfixturevalue("archive")
    with serving(home, settings, tmp_path) as one, serving(home, settings, tmp_path) as other:
        for each in (one, other):
            each.wait_for("The model is loaded")
        files = {write(tmp_path / f"day{n % 2}" / f"IM{n}", hand(n)): hand(n) for n in range(12)}
        wait_until(lambda: len(server.stored) >= 4)
        one.kill()
        if department:
            department.server.stop(crash=True)
            other.wait_for("Failing (archive)")
            assert other.status()[0] == 2
            department.server.start()
            archive = department.open("admin")
        one.start().wait_for("The model is loaded")
        wait_until(lambda: len({each.SOPInstanceUID for each in server.stored}) == 36 and not unsent(archive))
        assert [one.terminate(), other.terminate()] == [0, 0]
    assert "Tell its administrator" not in one.output + other.output
    distinct = {each.SOPInstanceUID: each for each in server.stored}
    assert (counts(archive).received, len(distinct)) == (12, 36)
    # Only what was on its way at the kill or the crash may come twice, and then as the very same object.
    assert len(server.stored) <= 36 + 6 and all(each == distinct[each.SOPInstanceUID] for each in server.stored)
    assert {path: path.read_bytes() for path in tmp_path.rglob("IM*")} == files


def test_it_outlasts_a_taken_port_a_failed_load_a_busy_pacs_and_a_disk_that_takes_nothing(
    home, tmp_path, server, archive
):
    failing_load = f"""
import os
from di_desktop.analysis.analyser import Analyser
load = Analyser.__init__
Analyser.__init__ = lambda *given: load(*given) if os.path.exists({str(home / "mended")!r}) else 1 / 0
"""
    dcmtk("storescu")
    port, server.status = free_port(), lambda dataset: 0xA700
    taken = socket.create_server((LOOPBACK, port))
    settings, pushed = preliminary(server.settings.pacs, port), write(home / "pushed.dcm", hand(2))
    with taken, serving(home, settings, tmp_path, prelude=QUICK_RETRIES + failing_load) as service:
        wait_until(lambda: problems(archive) == {Problem.MODEL, Problem.LISTENER})
        assert [each["code"] for each in service.status()[1]["problems"]] == ["model", "listener"]
        taken.close()
        (home / "mended").touch()
        service.wait_for("Working again (model)", "Working again (listener)")
        limits = resource.prlimit(service.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (20_000, limits[1]))
        write(tmp_path / "IM1", hand(1))
        assert push(port, [pushed]).wait() != 0
        service.wait_for("Failing (folder)", "A file was not kept")
        resource.prlimit(service.pid, resource.RLIMIT_FSIZE, limits)
        assert push(port, [pushed]).wait() == 0
        wait_until(lambda: problems(archive) == {Problem.SENDING} and counts(archive).undelivered == 6)
        assert service.status()[0] == 1
        server.status = lambda dataset: 0
        wait_until(lambda: len(server.stored) == 6 and not problems(archive) and not unsent(archive))
        assert (service.status()[0], service.terminate()) == (0, 0)


def test_a_file_that_kills_the_service_is_refused_and_the_others_are_scored(home, tmp_path, server, archive):
    crashing = """
import os
from di_desktop.analysis.analyser import Analyser
locate = Analyser.locate
Analyser.locate = lambda self, image: os.kill(os.getpid(), 9) if image.patient.id == "CHILD1" else locate(self, image)
"""
    for number in (1, 2):
        write(tmp_path / f"IM{number}", hand(number))
    with closing(Serve(home, preliminary(server.settings.pacs), tmp_path, prelude=crashing)) as service:
        assert [service.start().wait() for _ in range(3)] == [-9] * 3
        service.start()
        wait_until(lambda: len({each.SOPInstanceUID for each in server.stored}) == 4 or service.exit_code)
        assert service.terminate() == 0
    assert [each.SeriesDescription[:11] for each in server.stored if each.PatientID == "CHILD1"] == ["No bone age"]
    assert (counts(archive).refused, counts(archive).waiting) == (1, 0)


@pytest.mark.parametrize(("fault", "text"), [("folder", "cannot be watched"), ("secret", "chmod 600")])
def test_a_set_up_that_cannot_work_ends_it_at_once_with_the_cause(home, tmp_path, fault, text):
    write(secret := home / "secret", b"s3cret").chmod(0o644 if fault == "secret" else 0o600)
    web = WebServer(f"http://{LOOPBACK}:{free_port()}", "token", secret_file=str(secret))
    with serving(home, Settings(pacs=PacsSettings(web)), tmp_path / "none" if fault == "folder" else None) as service:
        assert (service.wait(), text in service.output, "s3cret" in service.output) == (1, True, False)


def test_status_words_the_counts_and_judges_silence_and_waiting(archive, capsys):
    def status():
        return main(["status"]), capsys.readouterr().out.splitlines()

    import_received(archive, dicom_bytes())
    code, lines = status()
    assert (code, lines[0], lines[2:4]) == (
        2,
        "CRITICAL: No service is running.",
        ["Received: 1 (1 in the last 24 hours)", "Waiting: 1"],
    )
    for name in ("one", "two"):
        archive.write(lambda store, name: store.services.beat(name, Health(name)), name)
    assert status()[0] == 0
    run_sql(archive.folder, "UPDATE services SET seen_at = seen_at - 60 WHERE id = 'one'")
    run_sql(archive.folder, "UPDATE arrivals SET at = at - 700")
    code, lines = status()
    assert (code, lines[:2]) == (
        1,
        ["WARNING: A service has fallen silent.", "An image has waited for over ten minutes."],
    )
    archive.write(lambda store: store.services.beat("restarted", Health("one")))
    assert "silent" not in status()[1][0]
    save_settings(Settings())
    settings_path().write_text("{")
    assert status()[0] == 3

"""Real processes, killed and starved."""

import os
import subprocess
from contextlib import closing

import pytest

from di_desktop.records.archive import Archive
from di_desktop.records.record import State
from di_desktop.records.worklist import Selection
from di_desktop.workflow.studies import lines, load, search, source_of
from tests.records.builders import add, python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX permissions")

START = """
import os, subprocess, sys
from dataclasses import replace
from pathlib import Path
from di_desktop.records.archive import Archive
from di_desktop.records.backup import back_up
from di_desktop.records.errors import ArchiveError
from di_desktop.workflow.studies import delete, load, save
from tests.records.builders import add

folder = Path(sys.argv[1])

def write(archive, **changes):
    before = load(archive, 1).reading
    save(archive, 1, before, replace(before, **changes))

def told(action):
    try:
        action()
    except ArchiveError as error:
        return str(error.message)
"""

KILLED = """
import signal, time, random
random.seed(6)
for _ in range(25):
    if not (child := os.fork()):
        archive = Archive(folder)
        while True:
            study = add(archive, content=os.urandom(200_000))
            os.write(1, f"added {study}\\n".encode())
            count = int(load(archive, 1).reading.findings or 0) + 1
            write(archive, findings=str(count))
            os.write(1, f"edited {count}\\n".encode())
            if count % 3 == 0:
                os.write(1, f"deleting {study}\\n".encode())
                delete(archive, [study] if study > 1 else [])
    time.sleep(random.uniform(0.001, 0.12))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
"""


def finish(process):
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 0
    return output.splitlines()


def allowed(*prefix):
    try:
        subprocess.run([*prefix, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"needs {' '.join(prefix)}")
    return prefix


def test_no_acknowledged_change_is_lost_to_a_kill(tmp_path):
    said = [line.split() for line in finish(python(START + KILLED, tmp_path))]
    added, edits, deleting = ([int(n) for word, n in said if word == kind] for kind in ("added", "edited", "deleting"))
    assert edits == sorted(set(edits))  # a lost edit would be counted a second time
    with closing(Archive(tmp_path)) as archive:
        archive.check()
        assert int(load(archive, 1).reading.findings) >= edits[-1]
        found = search(archive, Selection())
        assert set(added) - set(deleting) <= set(found)
        assert {line.state for line in lines(archive, found)} == {State.DRAFT}
        assert {len(source_of(archive, load(archive, study)).content) for study in found} == {200_000}


def test_a_full_disk_is_told_of_and_loses_nothing(tmp_path):
    program = """
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder], check=True)
archive = Archive(folder)
add(archive)
write(archive, findings="kept")
with open(folder / "filler", "wb", buffering=0) as filler:
    filler.write(bytes(3_000_000))
print(told(lambda: add(archive, content=bytes(100_000))))
print(told(lambda: write(archive, findings="no room")))
print(told(lambda: back_up(folder, folder / "backup")))
print(load(archive, 1).reading.findings)
archive.close()
print(told(lambda: print(load(Archive(folder), 1).reading.findings, file=sys.stderr)))
(folder / "filler").unlink()
archive = Archive(folder)
archive.check()
print(load(archive, 1).reading.findings)
print(told(lambda: write(archive, findings="room again")), add(archive))
"""
    prefix = allowed("unshare", "--map-root-user", "--mount")
    allowed(*prefix, "sh", "-c", 'mount -t tmpfs tmpfs "$0"', str(tmp_path))
    full = f"Not saved: the disk that holds {tmp_path} is full. Free some space."
    *failures, meanwhile, start, afterwards, with_room = finish(python(START + program, tmp_path, prefix=prefix))
    assert (failures, meanwhile, afterwards, with_room) == ([full] * 3, "kept", "kept", "None 2")
    assert start in (full, "None")


@pytest.mark.parametrize("files", [0o600, 0o400])
def test_a_read_only_folder_is_read_and_edits_are_told_of(archive, files):
    program = """
archive = Archive(folder)
print(load(archive, 1).reading.patient.name)
print(told(lambda: write(archive, findings="no right")))
print(told(lambda: Archive(folder / "new")))
"""
    add(archive)
    archive.close()
    (archive.folder / "archive.sqlite").chmod(files)
    archive.folder.chmod(0o500)
    # Permissions do not bind root, so it gives up that power.
    prefix = allowed("setpriv", "--bounding-set=-all") if os.geteuid() == 0 else ()
    name, edit, creation = finish(python(START + program, archive.folder, prefix=prefix))
    assert name == "Okafor^Daniel"
    assert edit == f"Not saved: {archive.folder} cannot be written to. Check its permissions."
    assert "cannot be written to" in creation
    archive.folder.chmod(0o700)
    assert load(archive, 1).reading.findings == ""


def test_two_instances_edit_one_study_without_loss(archive):
    program = """
archive = Archive(folder)
for count in range(40):
    assert getattr(load(archive, 1).reading, sys.argv[2]) == "x" * count
    write(archive, **{sys.argv[2]: "x" * (count + 1)})
    add(archive)
"""
    add(archive)
    for process in [python(START + program, archive.folder, field) for field in ("findings", "impression")]:
        finish(process)
    stored = load(archive, 1).reading
    assert (stored.findings, stored.impression, len(search(archive, Selection()))) == ("x" * 40, "x" * 40, 81)

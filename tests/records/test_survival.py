"""Real processes, killed and starved."""

import os
import subprocess
from contextlib import closing

import pytest

from di_desktop.records.archive import Archive
from di_desktop.records.record import State
from di_desktop.records.worklist import Selection
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import save_settings
from di_desktop.workflow.studies.editing import load, search, source_of, worklist_rows
from tests.records.builders import add, embedded_only, python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX permissions")

START = """
import os, subprocess, sys
from dataclasses import replace
from pathlib import Path
from di_desktop.records.archive import Archive
from di_desktop.records.backup import back_up
from di_desktop.records.errors import ArchiveError
from di_desktop.workflow.studies.editing import delete, load, save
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
import di_desktop.records.sqlite.engine, di_desktop.records.queries.records  # or each kill would hit the import
import sqlalchemy.dialects.sqlite
random.seed(6)
for turn in range(25):
    heard, told_parent = os.pipe()
    if not (child := os.fork()):
        archive = Archive(folder)
        while True:
            study = add(archive, content=os.urandom(200_000))
            os.write(1, f"added {study}\\n".encode())
            count = int(load(archive, 1).reading.findings or 0) + 1
            write(archive, findings=str(count))
            os.write(1, f"edited {count}\\n".encode())
            os.write(told_parent, b".")
            if count % 3 == 0:
                os.write(1, f"deleting {study}\\n".encode())
                delete(archive, [study] if study > 1 else [])
    os.close(told_parent)
    if turn % 2:  # Half of the kills wait for a first edit, so that a slow computer also gets that far.
        os.read(heard, 1)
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


def unprivileged():
    """Permissions do not bind root, so it gives up that power."""
    return allowed("setpriv", "--bounding-set=-all") if os.geteuid() == 0 else ()


def test_no_acknowledged_change_is_lost_to_a_kill(tmp_path):
    said = [line.split() for line in finish(python(START + KILLED, tmp_path))]
    added, edits, deleting = ([int(n) for word, n in said if word == kind] for kind in ("added", "edited", "deleting"))
    assert edits == sorted(set(edits))  # a lost edit would be counted a second time
    with closing(Archive(tmp_path)) as archive:
        archive.check()
        assert int(load(archive, 1).reading.findings) >= edits[-1]
        found = search(archive, Selection())
        assert set(added) - set(deleting) <= set(found)
        assert {line.state for line in worklist_rows(archive, found)} == {State.DRAFT}
        assert {len(source_of(archive, load(archive, record_id)).content) for record_id in found} == {200_000}


SMALL_DISK = """
from contextlib import suppress
from di_desktop.records.worklist import Selection
from di_desktop.workflow.studies.editing import search, source_of
from tests.records.builders import contents

disk, folder, elsewhere = folder / "disk", folder / "disk" / "archive", folder / "elsewhere"
disk.mkdir()
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", disk], check=True)
FULL = f"Not saved: the disk that holds {folder} is full. Free some space."

def fill():
    with suppress(OSError), open(disk / "filler", "ab", buffering=0) as filler:
        filler.write(bytes(13 << 20))
    assert os.statvfs(disk).f_bavail == 0

def image(mark):
    return mark * 100_000

def backed_up():
    back_up(folder, elsewhere / "archive.sqlite")
    copy = Archive(elsewhere)
    copy.check()
    return copy
"""


def on_a_small_disk(program, tmp_path):
    """The program makes its own assertions, in a process that may mount a file system."""
    prefix = allowed("unshare", "--map-root-user", "--mount")
    allowed(*prefix, "sh", "-c", 'mount -t tmpfs tmpfs "$0"', str(tmp_path))
    finish(python(START + SMALL_DISK + program, tmp_path, prefix=prefix))


@pytest.mark.parametrize(
    "meanwhile", ["fill()", "archive.close(); fill(); archive = Archive(folder); fill()"], ids=["open", "closed"]
)
def test_a_full_disk_is_read_backed_up_and_deleted_from(tmp_path, meanwhile):
    program = f"""
archive = Archive(folder)
add(archive, content=image(b"the first "))
add(archive, content=image(b"the second"), name="Secret^Child")
write(archive, findings="kept")
{meanwhile}
assert load(archive, 1).reading.findings == "kept"
assert source_of(archive, load(archive, 2)).content == image(b"the second")
assert told(lambda: add(archive, content=image(b"no room..."))) == FULL
fill()
assert search(backed_up(), Selection()) == [1, 2]
fill()
assert told(lambda: back_up(folder, disk / "backup")) == FULL.replace(str(folder), str(disk))
assert sorted(path.name for path in disk.iterdir()) == ["archive", "filler"]
fill()
delete(archive, [2])
assert search(archive, Selection()) == [1]
assert b"the second" not in contents(folder) and b"ecret" not in contents(folder)
fill()
write(archive, findings="in the room that the deletion made")
add(archive, content=image(b"third"))
archive.check()
"""
    on_a_small_disk(program, tmp_path)


@pytest.mark.parametrize("size", [50_000, 700_000, 3_000_000])
def test_an_archive_that_has_filled_its_own_disk_can_be_emptied(tmp_path, size):
    program = f"""
archive = Archive(folder)
count = 0
while not (failure := told(lambda: add(archive, content=os.urandom({size})))):
    count += 1
assert failure == FULL and count > 0
archive.close()
fill()
archive = Archive(folder)
assert len(search(backed_up(), Selection())) == count
delete(archive, search(archive, Selection()))
assert search(archive, Selection()) == []
archive.check()
"""
    on_a_small_disk(program, tmp_path)


@pytest.mark.parametrize("ending", ["archive.close()", "pass"], ids=["closed", "crashed"])
def test_an_archive_that_is_copied_onto_a_disk_that_it_fills_is_read_and_backed_up(tmp_path, ending):
    program = f"""
import shutil
if not os.fork():
    archive = Archive(folder.parents[1] / "first")
    add(archive)
    write(archive, findings="kept")
    {ending}
    os._exit(0)
os.wait()
shutil.copytree(folder.parents[1] / "first", folder, ignore=shutil.ignore_patterns("reserve", "*-shm"))
fill()
archive = Archive(folder)
assert load(archive, 1).reading.findings == load(backed_up(), 1).reading.findings == "kept"
assert told(lambda: write(archive, findings="no room")) == FULL
(disk / "filler").unlink()
write(archive, findings="room again")
assert load(archive, 1).reading.findings == "room again"
"""
    on_a_small_disk(program, tmp_path)


def test_an_older_archive_on_a_full_disk_says_what_to_do_and_opens_once_there_is_room(tmp_path):
    program = """
from tests.records.older import unpack
folder.mkdir()
before = unpack(2, folder).read_bytes()
fill()
assert "too full to bring it up to date" in told(lambda: Archive(folder))
assert (folder / "archive.sqlite").read_bytes() == before
assert len(search(backed_up(), Selection())) == 5
(disk / "filler").unlink()
assert len(search(Archive(folder), Selection())) == 5
"""
    on_a_small_disk(program, tmp_path)


@embedded_only
def test_an_archive_that_cannot_be_read_is_not_blamed_on_the_backups_folder(archive, tmp_path):
    archive.close()
    (archive.folder / "archive.sqlite").chmod(0)
    program = "print(told(lambda: back_up(folder, Path(sys.argv[2]))))"
    (failure,) = finish(python(START + program, archive.folder, tmp_path / "backup", prefix=unprivileged()))
    assert failure == f"The archive in {archive.folder} cannot be opened. Check its permissions."


@pytest.mark.parametrize("files", [0o600, 0o400])
@embedded_only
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
    name, edit, creation = finish(python(START + program, archive.folder, prefix=unprivileged()))
    assert name == "Okafor^Daniel"
    assert edit == f"Not saved: {archive.folder} cannot be written to. Check its permissions."
    assert "cannot be written to" in creation
    archive.folder.chmod(0o700)
    assert load(archive, 1).reading.findings == ""


def test_two_instances_edit_one_study_without_loss(archive, request):
    if archive.user:
        save_settings(request.getfixturevalue("department").settings("rao"))
    program = """
from di_desktop.records.archive import open_archive
from di_desktop.settings.preferences import load_settings
archive = open_archive(load_settings())
for count in range(40):
    assert getattr(load(archive, 1).reading, sys.argv[2]) == "x" * count
    write(archive, **{sys.argv[2]: "x" * (count + 1)})
    add(archive)
"""
    add(archive)
    for process in [python(START + program, archive_folder(), field) for field in ("findings", "impression")]:
        finish(process)
    stored = load(archive, 1).reading
    assert (stored.findings, stored.impression, len(search(archive, Selection()))) == ("x" * 40, "x" * 40, 81)

import os
import signal
from contextlib import closing

import pytest

from di_desktop.cli.main import main
from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.backup import back_up
from di_desktop.settings.folders import archive_folder
from di_desktop.workflow.studies.editing import delete, load
from tests.records.builders import add, python


def test_backup_and_restore_are_one_command_each(tmp_path, capsys):
    assert main(["backup", str(tmp_path)]) == 1
    assert "no archive" in capsys.readouterr().err
    with closing(Archive(archive_folder())) as archive:
        add(archive)
        assert main(["backup", str(tmp_path)]) == 0
        (backup,) = tmp_path.iterdir()
        assert main(["restore", str(backup)]) == 1
        assert "in use" in capsys.readouterr().err
    assert main(["restore", str(backup)]) == 0
    assert f"is kept in {archive_folder()}" in capsys.readouterr().err


def test_a_damaged_image_is_named_and_the_other_studies_are_still_saved(tmp_path, capsys):
    with closing(Archive(archive_folder())) as archive:
        add(archive, content=b"a sound image" * 999)
        add(archive, content=b"a rotting one" * 999, name="Other^Child")
    path = archive_folder() / FILE_NAME
    path.write_bytes(path.read_bytes().replace(b"rotting", b"rottinG", 1))
    assert main(["backup", str(tmp_path / "monday.sqlite")]) == 1
    (copy,) = tmp_path.iterdir()
    said = capsys.readouterr().err
    assert copy.name.startswith("monday.damaged")
    assert ("checked" in said, "checksums: 1." in said, "1.2.3.4.5" in said, str(copy) in said) == (False, *[True] * 3)
    assert main(["restore", str(copy)]) == 1
    said = capsys.readouterr().err
    assert ("has been restored" in said, "checksums: 1." in said) == (True, True)
    with closing(Archive(archive_folder())) as archive:
        assert load(archive, 2).reading.patient.name == "Other^Child"
        delete(archive, [2])
    assert main(["backup", str(tmp_path / "monday.sqlite")]) == 0


# It stops once the copy is whole, at the first rename, and waits to be ended.
STALLED = """
import signal, sys
from di_desktop.cli.main import main

def stall(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".sqlite"):
        print("copied", flush=True)
        sys.stdin.read()

signal.signal(signal.SIGINT, signal.default_int_handler)  # a test runner in the background has these two ignored
signal.signal(getattr(signal, "SIGHUP", signal.SIGTERM), signal.SIG_DFL)
sys.addaudithook(stall)
sys.exit(main(sys.argv[1:]))
"""


def holders(mark, *folders):
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if mark in path.read_bytes()]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.parametrize("command", ["backup", "restore"])
def test_an_interrupted_copy_is_never_hidden_and_does_not_outlive_a_deletion(tmp_path, command, ending):
    folder, stick, mark = archive_folder(), tmp_path / "stick", b"the child's image"
    with closing(Archive(folder)) as archive:
        add(archive, content=mark * 999)
    back_up(folder, tmp_path / "monday.sqlite")
    file = stick / "tuesday.sqlite" if command == "backup" else tmp_path / "monday.sqlite"
    with python(STALLED, command, file) as process:
        assert process.stdout.readline() == "copied\n"
        process.send_signal(getattr(signal, ending))
        assert process.wait(30) != 0
    left = set(holders(mark, folder, stick)) - {folder / FILE_NAME}
    assert len(left) == (ending == "SIGKILL")
    assert all("unfinished" in path.parent.name and not path.parent.name.startswith(".") for path in left)
    with closing(Archive(folder)) as archive:
        delete(archive, [1])
    assert holders(mark, folder, stick) == []
    assert list(stick.glob("*")) == list(folder.glob("unfinished*")) == []


def test_a_backup_that_is_under_way_is_not_taken_for_an_abandoned_one(tmp_path):
    with closing(Archive(archive_folder())) as archive:
        add(archive)
        with python(STALLED, "backup", tmp_path / "monday.sqlite") as process:
            assert process.stdout.readline() == "copied\n"
            delete(archive, [1])
            assert main(["backup", str(tmp_path / "tuesday.sqlite")]) == 0
            process.communicate(timeout=30)
    assert (process.returncode, sorted(path.stem for path in tmp_path.iterdir())) == (0, ["monday", "tuesday"])


def test_the_hidden_copies_that_an_earlier_release_left_are_cleared_away(tmp_path):
    Archive(archive_folder()).close()
    for folder in (archive_folder(), tmp_path):
        (folder / ".part-x1").mkdir()
        (folder / ".part-x1" / FILE_NAME).write_bytes(b"the child's image")
    (tmp_path / ".part-notes").mkdir()
    (tmp_path / ".part-notes" / "mine.txt").write_text("not the archive's")
    assert main(["backup", str(tmp_path / "monday.sqlite")]) == 0
    assert holders(b"the child's image", archive_folder(), tmp_path) == []
    assert [path.name for path in (tmp_path / ".part-notes").iterdir()] == ["mine.txt"]

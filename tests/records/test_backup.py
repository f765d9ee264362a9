import os
import sqlite3
from contextlib import closing

import pytest

from di_desktop.records import outbox
from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.backup import back_up, restore
from di_desktop.records.errors import ArchiveError, BusyError, DamagedError
from di_desktop.records.worklist import Selection
from di_desktop.settings.folders import archive_folder
from di_desktop.workflow.studies.editing import search
from di_desktop.workflow.studies.sending import unsent
from tests.records.builders import add, run_sql
from tests.records.older import unpack


@pytest.fixture
def archive():
    """Only the embedded archive is backed up by the product."""
    with closing(Archive(archive_folder())) as opened:
        yield opened


@pytest.fixture
def backup(archive, tmp_path):
    """Holds record 1, and was made while the archive was open; the archive has since got record 2."""
    add(archive)
    archive.write(lambda store: store.outbox.add(1, 1, "SR", "1.2.3", b"object"))
    back_up(archive.folder, tmp_path / "备份" / "monday.sqlite")
    add(archive)
    archive.close()
    return tmp_path / "备份" / "monday.sqlite"


def records_in(folder):
    with closing(Archive(folder)) as archive:
        return search(archive, Selection())


def test_a_backup_is_one_private_file_and_overwrites_none(archive, backup):
    assert list(backup.parent.iterdir()) == [backup]
    if os.name == "posix":
        assert backup.stat().st_mode & 0o077 == 0
    with pytest.raises(ArchiveError, match="exists already"):
        back_up(archive.folder, backup)


def test_restoring_keeps_the_present_archive_and_can_be_undone(archive, backup):
    former = restore(backup, archive.folder)
    assert records_in(archive.folder) == [1]
    restore(former / FILE_NAME, archive.folder)
    assert records_in(archive.folder) == [1, 2]


def test_restored_objects_are_not_sent_by_themselves(backup, tmp_path):
    assert restore(backup, tmp_path / "new") is None
    with closing(Archive(tmp_path / "new")) as restored:
        assert [item.state for item in unsent(restored)] == [outbox.OutboxState.HELD]


@pytest.mark.parametrize("stored_format", [1, 2])
def test_an_older_archive_is_backed_up_as_it_is_and_restored_up_to_date(tmp_path, stored_format):
    unpack(stored_format, tmp_path)
    back_up(tmp_path, backup := tmp_path / "copy" / FILE_NAME)
    assert run_sql(backup.parent, "PRAGMA user_version") == [(stored_format,)]
    restore(backup, tmp_path / "new")
    assert records_in(tmp_path / "new") == [1, 2, 3, 4, 5]
    with closing(Archive(tmp_path / "new")) as restored:
        assert [item.state for item in unsent(restored)] == [outbox.OutboxState.HELD]


def test_a_damaged_archive_is_not_backed_up_and_is_kept_when_restoring(archive, backup):
    (archive.folder / FILE_NAME).write_bytes(b"rubble" * 999)
    with pytest.raises(DamagedError):
        back_up(archive.folder, backup.with_name("tuesday"))
    assert list(backup.parent.iterdir()) == [backup]
    assert (restore(backup, archive.folder) / FILE_NAME).read_bytes() == b"rubble" * 999
    assert records_in(archive.folder) == [1]


def test_an_open_archive_is_not_restored_over(archive, backup):
    with closing(Archive(archive.folder)), pytest.raises(BusyError):
        restore(backup, archive.folder)
    assert records_in(archive.folder) == [1, 2]


def make_newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "cannot be opened"),
        (lambda path: path.write_bytes(b""), "no backup"),
        (lambda path: path.write_bytes(b"%PDF" * 999), "no backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "no backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096), "no backup"),
        (make_newer, "newer release"),
    ],
)
def test_a_bad_backup_changes_nothing(archive, backup, spoil, cause):
    spoil(backup)
    before = set(archive.folder.iterdir())
    with pytest.raises(ArchiveError, match=cause):
        restore(backup, archive.folder)
    assert set(archive.folder.iterdir()) == before
    assert records_in(archive.folder) == [1, 2]

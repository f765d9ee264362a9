import pytest

from di_desktop.imaging.source import Source
from di_desktop.records.queries.records import Records
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies import fresh_files
from di_desktop.workflow.studies.editing import load
from di_desktop.workflow.studies.importing import import_unattended
from tests.imaging.builders import dicom_bytes


@pytest.fixture
def fetched(monkeypatch):
    """The records whose files were read from the archive."""
    ids, file = [], Records.file
    monkeypatch.setattr(Records, "file", lambda self, record_id: ids.append(record_id) or file(self, record_id))
    return ids


def arrive(archive, content):
    return load(archive, import_unattended(archive, Source.of_bytes(content), Settings()).record_id)


def test_files_come_from_memory_once_and_only_while_there_is_room(archive, fetched, monkeypatch):
    files = [dicom_bytes() for _ in range(3)]
    monkeypatch.setattr(fresh_files, "_MOST_BYTES", 2.5 * len(files[0]))
    monkeypatch.setattr(fresh_files, "_SECONDS", 600)
    records = [arrive(archive, each) for each in files]
    assert [fresh_files.take(archive, each).content for each in records * 2] == files * 2
    assert fetched == [3, 1, 2, 3]


def test_a_file_is_not_taken_for_another_image_with_the_same_id(archive):
    record = arrive(archive, content := dicom_bytes())
    fresh_files.keep(archive, record.id, "of a record before a restore", dicom_bytes())
    assert fresh_files.take(archive, record).content == content

import os
import random
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from uuid import uuid4

import numpy as np
import pytest

from di_desktop.domain.patient import Study
from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.errors import ArchiveError, DamagedError, DamagedRecordError, DeletedError
from di_desktop.records.record import Record
from di_desktop.workflow.studies.editing import delete, load, save, source_of
from di_desktop.workflow.studies.storing import put
from tests.records.builders import add, contents, embedded_only, python, run_sql
from tests.reports.readings import assessment, reading, unscored


def test_a_record_comes_back_as_it_was_stored(tmp_path):
    folder = tmp_path / ("骨龄 #1 100%" + "?" * (os.name == "posix"))
    stored = reading(findings="'); DROP TABLE studies; --\0 骨骺", assessment=assessment(np.float64(100.25)))
    with closing(Archive(folder)) as archive:
        record_id = add(archive, stored, b"pixels")
    with closing(Archive(folder)) as archive:
        assert load(archive, record_id).reading == stored
        assert source_of(archive, load(archive, record_id)).content == b"pixels"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_owner_can_read_it(tmp_path):
    tmp_path.chmod(0o755)
    with closing(Archive(tmp_path)) as archive:
        add(archive)
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


def test_a_value_that_could_not_be_read_back_is_not_stored(archive):
    record_id = add(archive)
    with pytest.raises(ValueError, match="Expected `float`"):
        save(archive, record_id, reading(), reading(found=assessment(float("nan"))))
    assert load(archive, record_id).reading == reading()


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[: len(whole) // 2],
        lambda whole: bytes(100) + whole[100:],
        lambda whole: whole[:8192] + b"\xff" * 4096 * 10 + whole[4096 * 12 :],
    ],
    ids=["emptied", "cut short", "header wiped", "worklist overwritten"],
)
@embedded_only
def test_a_damaged_archive_is_refused_untouched(archive, damage):
    add(archive)
    archive.close()
    path = archive.folder / FILE_NAME
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(DamagedError, match="di-desktop restore"):
        Archive(archive.folder)
    assert path.read_bytes() == damaged


def test_a_journal_without_its_archive_is_not_a_first_start(tmp_path):
    (tmp_path / f"{FILE_NAME}-wal").write_bytes(b"the last edits")
    with pytest.raises(DamagedError):
        Archive(tmp_path)
    assert not (tmp_path / FILE_NAME).exists()


@embedded_only
def test_a_changed_bit_in_an_image_is_noticed(archive):
    record_id = add(archive, content=b"pixels")
    run_sql(archive.folder, "UPDATE files SET content = CAST('pixelr' AS BLOB)")
    with pytest.raises(DamagedRecordError):
        source_of(archive, load(archive, record_id))


@embedded_only
def test_a_newer_archive_is_refused_untouched(archive):
    record_id = add(archive)
    run_sql(archive.folder, "PRAGMA user_version = 999")
    with pytest.raises(ArchiveError, match="newer release"):
        save(archive, record_id, reading(), reading(findings="from a window that was open all along"))
    archive.close()
    before = (archive.folder / FILE_NAME).read_bytes()
    with pytest.raises(ArchiveError, match="newer release"):
        Archive(archive.folder)
    assert (archive.folder / FILE_NAME).read_bytes() == before


def test_work_that_raises_stores_nothing(archive):
    record_id = add(archive)

    def work(store):
        store.records.delete(record_id)
        store.records.get(record_id)

    with pytest.raises(DeletedError):
        archive.write(work)
    assert load(archive, record_id).reading == reading()


@embedded_only
def test_text_that_is_no_longer_utf8_is_the_damage_of_its_record_alone(archive):
    damaged, whole = add(archive), add(archive)
    run_sql(archive.folder, "UPDATE records SET record = replace(record, 'Okafor', x'ff') WHERE record_id = ?", damaged)
    with pytest.raises(DamagedRecordError):
        load(archive, damaged)
    assert load(archive, whole).reading == reading()


def test_sqlalchemy_waits_for_the_first_query_and_alembic_for_an_older_archive(tmp_path):
    program = """
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
import di_desktop.cli.batch, di_desktop.records.backup, di_desktop.workflow as workflow
from di_desktop.records.archive import Archive

for module in walk_packages(workflow.__path__, "di_desktop.workflow."):
    import_module(module.name)
Archive(Path(sys.argv[1])).close()
archive = Archive(Path(sys.argv[1]))
print("sqlalchemy" in sys.modules)
archive.write(lambda store: store.records.delete(1))
print("sqlalchemy" in sys.modules, "alembic" in sys.modules)
"""
    assert python(program, tmp_path).communicate()[0].split() == ["False", "True", "False"]


@embedded_only
def test_deleting_leaves_no_trace_in_any_file(archive):
    kept = add(archive, reading(name="Kept^Kim"))
    first = reading(name="Secret^Sam", findings="secret finding " * 2000)
    record_id = add(archive, first, b"secret pixels " * 50_000)
    save(archive, record_id, first, replace(first, findings="a shorter secret"))
    with closing(Archive(archive.folder)) as second_window:
        load(second_window, record_id)
        assert b"secret" in contents(archive.folder)
        delete(archive, [record_id])
        assert b"secret" not in contents(archive.folder).lower()
    assert load(archive, kept).reading.patient.name == "Kept^Kim"
    with pytest.raises(DeletedError):
        load(archive, record_id)
    assert add(archive) > record_id


@embedded_only
def test_deleting_leaves_no_stale_copy_of_rows_that_moved_between_pages(archive):
    """`secure_delete` alone leaves a few in every thousand."""
    chance = random.Random(1)
    marks = [f"mark{chance.randrange(10**8):08d}" for _ in range(1000)]

    def churn(store):
        for mark in marks:
            content = mark.encode() * chance.randrange(1, 300)
            stored = unscored(name=mark, study=Study(mark, instance_uid=mark))
            put(store, Record(store.records.add_file(content, uuid4().hex), mark, stored))
        for index in chance.sample(range(1000), 1000):
            stored = reading(name=marks[index], findings=marks[index] * chance.randrange(30))
            put(store, Record(index + 1, marks[index], stored))
        for index in chance.sample(range(0, 1000, 2), 500):
            store.records.delete(index + 1)

    archive.write(churn)
    archive.scrub()
    assert set(re.findall(rb"mark\d{8}", contents(archive.folder))) == {mark.encode() for mark in marks[1::2]}


def test_reading_does_not_wait_for_writing(archive):
    record_id = add(archive)

    def delete_and_read(store):
        store.records.delete(record_id)
        with ThreadPoolExecutor() as pool:
            return pool.submit(load, archive, record_id).result(timeout=5)

    assert archive.write(delete_and_read).id == record_id


def test_first_starts_at_once_share_one_archive(tmp_path):
    def start(_):
        with closing(Archive(tmp_path / "new")) as archive:
            return add(archive)

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(start, range(6))) == [1, 2, 3, 4, 5, 6]

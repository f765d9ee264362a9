"""Moving an embedded archive into a shared one."""

from contextlib import closing
from dataclasses import replace

import pytest

from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.backup import back_up
from di_desktop.records.database import FORMAT
from di_desktop.records.errors import ArchiveError
from di_desktop.records.outbox import OutboxState
from di_desktop.records.postgres.moving import Moved, move_in
from di_desktop.records.worklist import Selection
from di_desktop.settings.folders import archive_folder
from di_desktop.workflow.studies.editing import delete, load, search, worklist_rows
from di_desktop.workflow.studies.fingerprints import catch_up
from di_desktop.workflow.studies.importing import import_received
from di_desktop.workflow.studies.sending import unsent
from di_desktop.workflow.studies.signing import amend, discard_amendment, history, withdraw
from tests.imaging.builders import dicom_bytes
from tests.records.builders import add, run_sql
from tests.records.older import unpack
from tests.records.test_shared_rules import everything
from tests.workflow.day import arrive, score_all, signed


def move(department, source, **options):
    return move_in(department.connection(), source, archive_folder(), **options)


def whole(store, record_id):
    """Returns all that is kept of a record, without its id."""
    versions = store.versions.history(record_id)
    return (
        replace(store.records.get(record_id), id=0),
        replace(store.worklist.rows([record_id])[0], id=0),
        store.records.file(record_id),
        [(each, store.versions.pdf(record_id, each.signature.version)) for each in versions],
        [replace(item, id=0, record_id=0) for item in store.outbox.of_record(record_id)],
        {other - record_id for other in store.links.of(record_id).same_child},
        [(entry.at, entry.name, entry.action) for entry in store.trail.entries(record_id)],
        store.arrivals.of(record_id),
    )


@pytest.mark.parametrize("stored_format", range(1, FORMAT + 1))
@pytest.mark.parametrize("others", [0, 2])
def test_an_archive_of_every_format_moves_in_whole(department, tmp_path, stored_format, others):
    shared, source = department.open("solo"), unpack(stored_format, tmp_path)
    for number in range(others):
        add(shared, id=f"other {number}")
    before = source.read_bytes()
    assert move(department, source) == Moved(5, 3)
    assert source.read_bytes() == before
    with closing(Archive(tmp_path)) as embedded:
        for old in range(1, 6):
            assert shared.read(whole, old + others) == embedded.read(whole, old)
    assert search(shared, Selection("测试手骨 p2")) == [3 + others]
    assert add(shared) == 6 + others

    record_id = 2 + others
    amend(shared, record_id, "Second look")
    assert discard_amendment(shared, record_id).standing_signature.is_typed
    withdraw(shared, record_id, "", "Wrong")
    signatures = [each.signature for each in history(shared, record_id)]
    assert [(each.is_typed, each.login, each.withdrawal.login) for each in signatures] == [(True, "", "solo")] * 2


def test_a_moved_report_is_frozen_and_its_amendment_is_signed_by_a_login(department, tmp_path):
    with closing(Archive(tmp_path)) as embedded:
        first, last = arrive(embedded, 1), arrive(embedded, 2)
        score_all(embedded)
        signed(embedded, first)
        delete(embedded, [last])
    move(department, tmp_path)
    shared = department.open("rao")
    assert "cannot be changed" in department.psql("rao", "UPDATE records SET line = '{}'").stderr
    department.psql("rao", "UPDATE worklist SET state = 'draft'")
    assert department.sql("SELECT state FROM worklist") == [("signed",)]
    amend(shared, first, "Second look")
    signed(shared, first)
    assert [each.signature.is_typed for each in history(shared, first)] == [True, False]
    assert arrive(shared, 3) == last + 1


def test_images_that_are_there_already_move_only_on_request(department, tmp_path):
    shared, image = department.open("rao"), dicom_bytes()
    import_received(shared, image)
    catch_up(shared)
    with closing(Archive(tmp_path)) as embedded:
        import_received(embedded, image)
        catch_up(embedded)
    with pytest.raises(ArchiveError, match="already holds 1 of"):
        move(department, tmp_path)
    move(department, tmp_path, keep_duplicates=True)
    assert shared.read(lambda store: store.pixels.copies(1)) == [1, 2]
    assert (load(shared, 2).id, [row.id for row in worklist_rows(shared, [1, 2])]) == (2, [1, 2])


def test_what_a_backup_had_not_sent_is_held(department, tmp_path):
    unpack(2, tmp_path)
    back_up(tmp_path, tmp_path / "monday.sqlite")
    move(department, tmp_path / "monday.sqlite")
    assert [item.state for item in unsent(department.open("rao"))] == [OutboxState.HELD]


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("UPDATE files SET content = x'00' WHERE study = 5", "checksums"),
        ("UPDATE records SET record = 'rotten' WHERE study = 5", "is damaged"),
        ("DELETE FROM versions WHERE number = 2", "is damaged"),
        ("UPDATE versions SET signed = json_set(signed, '$.signature.is_typed', json('false'))", "is damaged"),
        ("UPDATE versions SET signed = json_set(signed, '$.signature.login', 'li') WHERE number = 1", "is damaged"),
        ("PRAGMA user_version = 99", "newer release"),
    ],
)
def test_a_damaged_or_forged_archive_leaves_no_trace(department, tmp_path, statement, said):
    unpack(2, tmp_path)
    run_sql(tmp_path, statement)
    before = everything(department)
    with pytest.raises(ArchiveError, match=said):
        move(department, tmp_path / FILE_NAME)
    assert everything(department) == before


def test_a_copy_that_differs_or_is_interrupted_leaves_no_trace(department, tmp_path):
    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    source, before = unpack(2, tmp_path), everything(department)
    with pytest.raises(KeyboardInterrupt):
        move(department, source, progress=interrupt)
    department.sql(
        "CREATE FUNCTION rot() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.pdf := 'x'; RETURN NEW; END $$;"
        "CREATE TRIGGER rot BEFORE INSERT ON versions FOR EACH ROW EXECUTE FUNCTION rot()"
    )
    with pytest.raises(ArchiveError, match="differed"):
        move(department, source)
    assert everything(department) == before


def test_an_archive_in_use_does_not_move(department, tmp_path):
    with closing(Archive(tmp_path)), pytest.raises(ArchiveError, match="in use"):
        move(department, tmp_path)

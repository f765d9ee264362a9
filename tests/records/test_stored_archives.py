"""An archive of every format opens whole. `stored/make.py` says what each holds."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from di_desktop.clinical.standards.registry import FINEST
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.records.archive import Archive
from di_desktop.records.database import FORMAT
from di_desktop.records.errors import ArchiveError
from di_desktop.records.queries.tables import metadata
from di_desktop.records.record import State
from di_desktop.records.worklist import Order, Selection
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of, text_of
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import load, search, worklist_rows
from di_desktop.workflow.studies.fingerprints import catch_up
from di_desktop.workflow.studies.follow_up import follow_up
from di_desktop.workflow.studies.sending import unsent
from di_desktop.workflow.studies.signing import amend, discard_amendment, history
from tests.records.builders import embedded_only, run_sql
from tests.records.older import copy_into_format, unpack
from tests.records.test_released_reports import figures
from tests.reports.readings import reading as scored
from tests.workflow.day import draft, off_joints, pdf_text, score_all, signed


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path):
    unpack(request.param, tmp_path)
    with closing(Archive(tmp_path)) as opened:
        yield opened


def test_nothing_is_lost(stored):
    stored.check()
    states = [line.state for line in worklist_rows(stored, search(stored, Selection()))]
    assert states == ["draft", "signed", "withdrawn", "needs_input", "waiting"]
    assert search(stored, Selection("测试手骨 p2")) == [3]
    reading = load(stored, 2).reading
    assert (reading.placement.moved, reading.placement.excluded, reading.found.placement.moved) == (
        {"dip3"},
        {"ip1"},
        set(),
    )
    assert (reading.stages, reading.growth.height_cm, reading.typed_earlier[0].months) == (
        {"chn": {"radius": 5}},
        140,
        100,
    )
    assert [version.reading.stages for version in history(stored, 2)] == [reading.stages] * 2
    assert load(stored, 1).reading.stages == {}
    assert [version.signature.reason for version in history(stored, 2)] == ["", "Finding overlooked"]
    assert "Short fourth metacarpal" in pdf_text(document_of(stored, 2, Settings()).pdf)
    assert [result.months for result in follow_up(stored, 2).results] == [126]
    assert [item.uid for item in unsent(stored)] == ["2.25.1"]
    assert score_all(stored) == [5]


@pytest.mark.parametrize("stored", [1, 2], indirect=True)
def test_a_released_report_reads_as_it_was_signed(stored):
    case, text = case_of(stored, 2), history(stored, 2)[-1].text
    assert text_of(case, case.report(), "en") == text
    # A predicted height now names the age behind it, which is the report's own.
    rebuilt = report_text(case.report(), "en").replace(f"Greulich-Pyle age of {case.report().headline}", "")
    assert figures(rebuilt) == figures(text)


def test_a_released_rus_chn_report_gains_no_verdict_until_it_is_amended(tmp_path):
    unpack(2, tmp_path)
    stages = json.dumps(dict.fromkeys(FINEST.bones, 6))
    final = '{"origin": "worksheet", "standard": "rus_chn"}'
    for table, column in (("records", "record"), ("versions", "signed")):
        staged = f"json_set({column}, '$.reading.rus_chn_stages', json(?), '$.reading.final', json(?))"
        staged = f"json_set({staged}, '$.reading.placement.excluded', json('[]'))"
        run_sql(tmp_path, f"UPDATE {table} SET {column} = {staged} WHERE study = 2", stages, final)
    with closing(Archive(tmp_path)) as migrated:
        amend(migrated, 2, "Second look")
        assert case_of(migrated, 2).report().verdict
        discard_amendment(migrated, 2)
        report = case_of(migrated, 2).report()
        assert (report.final.standard, report.verdict, worklist_rows(migrated, [2])[0].verdict) == (
            "rus_chn",
            None,
            None,
        )
        assert not any(report.worksheets[key].reported_stages for key in ("tw3_rus", "tw3c_rus"))


def layout(folder):
    """Returns what SQLite knows of the archive's tables, however their statements were spelt."""
    queries = (
        "SELECT s.type, s.name, s.tbl_name, instr(s.sql, 'AUTOINCREMENT') > 0 FROM sqlite_schema s",
        "SELECT s.name, c.* FROM sqlite_schema s, pragma_table_info(s.name) c",
        "SELECT s.name, c.* FROM sqlite_schema s, pragma_index_info(s.name) c",
        "SELECT s.name, c.'table', c.'from', c.on_delete FROM sqlite_schema s, pragma_foreign_key_list(s.name) c",
        "SELECT * FROM alembic_version, pragma_user_version",
    )
    return [set(run_sql(folder, query)) for query in queries]


@embedded_only
def test_migrating_gives_the_tables_of_a_new_archive(stored, archive):
    assert layout(stored.folder) == layout(archive.folder)


@embedded_only
def test_the_queries_know_every_column_but_the_filler(archive):
    stored = {(table, column) for table, _, column, *_ in layout(archive.folder)[1] if column != "filler"}
    known = {(table.name, column.name) for table in metadata.sorted_tables for column in table.c}
    assert {each for each in stored if not each[0].startswith(("sqlite_", "alembic_"))} == known


def test_a_migration_happens_whole_or_not_at_all(tmp_path):
    unpack(1, tmp_path)
    run_sql(tmp_path, "CREATE TABLE removals (in_the_way)")
    before = run_sql(tmp_path, "SELECT * FROM sqlite_schema, pragma_user_version")
    with pytest.raises(ArchiveError):
        Archive(tmp_path)
    assert run_sql(tmp_path, "SELECT * FROM sqlite_schema, pragma_user_version") == before
    run_sql(tmp_path, "DROP TABLE removals")
    with closing(Archive(tmp_path)) as migrated:
        assert search(migrated, Selection()) == [1, 2, 3, 4, 5]


def test_the_stages_of_both_released_standards_are_kept(tmp_path):
    unpack(2, tmp_path)
    update = "UPDATE records SET record = json_set(record, '$.reading.rus_chn_stages', json(?)) WHERE study < 3"
    run_sql(tmp_path, update, '{"ulna": 4}')
    with closing(Archive(tmp_path)) as migrated:
        assert load(migrated, 1).reading.stages == {"rus_chn": {"ulna": 4}}
        assert load(migrated, 2).reading.stages == {"chn": {"radius": 5}, "rus_chn": {"ulna": 4}}


@embedded_only
def test_older_drafts_lose_an_age_that_comes_from_stray_rois(archive, tmp_path):
    typed = replace(off_joints(scored(), 17), final=FinalChoice(Origin.READER, months=60.0))
    ids = [draft(archive, each) for each in (off_joints(scored(), 9), off_joints(scored(), 8), typed, None, None)]
    signed(archive, ids[3])
    expected, stray = worklist_rows(archive, ids), load(archive, ids[0])
    archive.write(lambda store: store.records.put(stray, State.DRAFT))
    run_sql(archive.folder, "UPDATE records SET record = 'damaged' WHERE record_id = ?", ids[4])
    copy_into_format(archive, 1, tmp_path)
    with closing(Archive(tmp_path)) as migrated:
        assert worklist_rows(migrated, ids) == expected
        assert search(migrated, Selection(states=frozenset({State.NEEDS_INPUT}))) == ids[:1]
        assert search(migrated, Selection(order=Order.BONE_AGE))[-1] == ids[0]


@pytest.mark.parametrize("stored", [1, 2], indirect=True)
def test_images_that_an_older_release_stored_are_compared_too(stored):
    """These two archives hold one image under three IDs, of which the reader called two one child's."""
    assert catch_up(stored)
    catch_up(stored)
    assert [line.id for line in case_of(stored, 2).filing.rivals] == [3, 5]

"""An archive of every version opens whole. `stored/make.py` says what each holds."""

import lzma
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.records import studies
from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.record import State
from di_desktop.records.schema import MIGRATIONS
from di_desktop.records.worklist import Order, Selection
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import lines, load, search
from di_desktop.workflow.studies.fingerprints import catch_up
from di_desktop.workflow.studies.follow_up import follow_up
from di_desktop.workflow.studies.sending import unsent
from di_desktop.workflow.studies.signing import history
from tests.reports.readings import reading as scored
from tests.workflow.day import draft, off_joints, pdf_text, score_all, signed


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def stored(request, tmp_path):
    packed = Path(__file__).parent / "stored" / f"version_{request.param}.sqlite.xz"
    (tmp_path / FILE_NAME).write_bytes(lzma.decompress(packed.read_bytes()))
    with closing(Archive(tmp_path)) as opened:
        yield opened


def test_nothing_is_lost(stored):
    stored.check()
    states = [line.state for line in lines(stored, search(stored, Selection()))]
    assert states == ["draft", "signed", "withdrawn", "needs_input", "waiting"]
    assert search(stored, Selection("测试手骨 p2")) == [3]
    reading = load(stored, 2).reading
    assert (reading.placement.moved, reading.placement.excluded, reading.found.placement.moved) == (
        {"dip3"},
        {"ip1"},
        set(),
    )
    assert (reading.stages.get("chn", {}), reading.growth.height_cm, reading.typed_earlier[0].months) == (
        {"radius": 5},
        140,
        100,
    )
    assert [version.signature.reason for version in history(stored, 2)] == ["", "Finding overlooked"]
    assert "Short fourth metacarpal" in pdf_text(document_of(stored, 2, Settings()).pdf)
    assert [result.months for result in follow_up(stored, 2).results] == [126]
    assert [parcel.uid for parcel in unsent(stored)] == ["2.25.1"]
    assert score_all(stored) == [5]


def test_migrating_gives_the_tables_of_a_new_archive(stored, archive):
    def tables(each):
        with each.reading() as db:
            return db.execute("SELECT name, sql FROM sqlite_schema ORDER BY name").fetchall()

    assert tables(stored) == tables(archive)


def test_older_drafts_lose_an_age_that_comes_from_stray_rois(archive):
    typed = replace(off_joints(scored(), 17), final=FinalChoice(Origin.READER, months=60.0))
    ids = [draft(archive, each) for each in (off_joints(scored(), 9), off_joints(scored(), 8), typed, None, None)]
    signed(archive, ids[3])
    expected, stray = lines(archive, ids), load(archive, ids[0])
    with archive.writing() as db:
        studies.put(db, stray, State.DRAFT)
        db.execute("UPDATE records SET record = 'damaged' WHERE study = ?", ids[4:])
        db.execute("PRAGMA user_version = 1")
    with closing(Archive(archive.folder)) as migrated:
        assert lines(migrated, ids) == expected
        assert search(migrated, Selection(states=frozenset({State.NEEDS_INPUT}))) == ids[:1]
        assert search(migrated, Selection(order=Order.BONE_AGE))[-1] == ids[0]


@pytest.mark.parametrize("stored", [1, 2], indirect=True)
def test_images_that_an_older_release_stored_are_compared_too(stored):
    """These two archives hold one image under three IDs."""
    assert catch_up(stored)
    catch_up(stored)
    assert [line.id for line in case_of(stored, 2).filing.rivals] == [1, 3, 5]

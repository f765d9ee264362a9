"""An archive of every version opens whole. `stored/make.py` says what each holds."""

import lzma
from contextlib import closing
from pathlib import Path

import pytest

from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.schema import MIGRATIONS
from di_desktop.records.worklist import Selection
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.documents import document_of
from di_desktop.workflow.follow_up import follow_up
from di_desktop.workflow.sending import unsent
from di_desktop.workflow.signing import history
from di_desktop.workflow.studies import lines, load, search
from tests.workflow.day import pdf_text, score_all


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
    assert (reading.chn_stages, reading.growth.height_cm, reading.typed_earlier[0].months) == ({"radius": 5}, 140, 100)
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

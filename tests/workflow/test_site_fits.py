from dataclasses import replace

import pytest

from di_desktop.clinical.chn_fits.files import active_fits, read_fits, site_fits_path, write_fits
from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Point
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice
from di_desktop.networks.description import shipped_version
from di_desktop.settings.folders import SAMPLE
from di_desktop.workflow.site.graded_table import columns, read_graded_table
from di_desktop.workflow.site.site_fits import adopt, hands_from_files, hands_from_worksheets, propose
from di_desktop.workflow.studies.editing import confirmed_worksheets, load
from tests.clinical.graded import graded_hands, stages_at
from tests.reports.readings import VERSION, placement, proportional_fits, reading
from tests.workflow.day import Networks, draft, off_joints, signed

STAGES = stages_at(Sex.MALE, 132)
HEADER = ",".join(columns())
CELLS = ",".join(map(str, STAGES.values()))
TABLE = f"{HEADER}\n手/a.dcm,male,{CELLS}\n"


def read(folder, text, encoding="utf-8"):
    (folder / "graded.csv").write_bytes(text.encode(encoding))
    return read_graded_table(folder / "graded.csv")


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace("/", "\\"),
        TABLE.replace(",", "\t").replace("male", "男"),
        TABLE.replace(",", " , ").replace("\n", ",,\n,,\n\n"),
        "Graded hands, 2026\n\n" + TABLE.replace(HEADER, HEADER.upper().replace("_", " ")),
        TABLE.replace(CELLS, CELLS.replace(",", ".0,")),
        TABLE.replace(CELLS, CELLS.replace("6", "\uff16")),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    (file,) = read(tmp_path, text)
    assert (file.path, file.sex, file.stages) == (tmp_path / "手" / "a.dcm", Sex.MALE, STAGES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "columns"),
        (TABLE.replace("hamate", "radius"), "columns"),
        (TABLE.replace("male,", "1,"), "Line 2 of the table: The sex is “1”"),
        (TABLE.replace(CELLS, "11" + CELLS[1:]), "radius is “11”. Write a CHN stage from 0 to 10"),
        (TABLE.replace(CELLS, "6.5" + CELLS[1:]), "radius is “6.5”"),
        (TABLE.replace(CELLS, CELLS[:-2]), "distal_phalanx_5 is “”"),
        (TABLE.replace(CELLS, f"5,{CELLS}"), "more cells"),
        (TABLE + TABLE.splitlines()[1], "Line 3 of the table: Line 2 names the same file"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(ProductError, match=cause):
        read(tmp_path, text)


def test_a_table_in_another_encoding_is_refused(tmp_path):
    with pytest.raises(ProductError, match="UTF-8"):
        read(tmp_path, TABLE, "gbk")


def test_files_are_scored_or_left_out_with_the_cause(tmp_path, analyser):
    (tmp_path / "copy.dcm").write_bytes(SAMPLE.read_bytes())
    files = read(tmp_path, f"{HEADER}\n{SAMPLE},,{CELLS}\ncopy.dcm,female,{CELLS}\ngone.dcm,male,{CELLS}\n")
    hand, contradicted, missing = hands_from_files(files, analyser)
    assert (hand.assessment.sex, hand.assessment.model_version, hand.stages) == (Sex.MALE, shipped_version(), STAGES)
    assert str(contradicted).startswith("Line 3 of the table: The sex")
    assert str(missing).startswith("Line 4 of the table: There is no such file")


def test_worksheets_of_former_weights_are_scored_in_memory_with_their_own_rois(archive):
    moved = placement().with_centre("dip3", Point(1.0, 2.0))
    staged = reading(placed=moved, stages={"chn": STAGES}, final=FinalChoice(standard="chn"))
    before = signed(archive, draft(archive, staged))
    newer = Networks(140.0, "newer")
    write_fits(site_fits_path(), proportional_fits(VERSION))
    (hand,) = hands_from_worksheets(archive, confirmed_worksheets(archive), newer)
    assert (hand.assessment.model_version, hand.assessment.placement, hand.stages) == ("newer", moved, STAGES)
    assert load(archive, before.id) == before


def test_worksheets_that_cannot_count_are_left_out_with_the_cause(archive):
    whole = reading(stages={"chn": STAGES})
    without_bone = replace(whole, placement=replace(placement(), excluded=frozenset({"dip5"})))
    record_ids = [draft(archive, each) for each in (whole, off_joints(whole, 9), without_bone)]
    hand, off, excluded = hands_from_worksheets(archive, record_ids, Networks(140.0))
    assert (hand.assessment, "off their joints" in str(off), "excluded" in str(excluded)) == (
        whole.assessment,
        True,
        True,
    )


def test_a_file_whose_rois_miss_their_joints_is_left_out(tmp_path):
    networks = Networks()
    networks.score = lambda *_: off_joints(reading(), 9).assessment
    (cause,) = hands_from_files(read(tmp_path, f"{HEADER}\n{SAMPLE},,{CELLS}\n"), networks)
    assert "off their joints" in str(cause)


def test_fits_that_are_replaced_or_given_up_are_all_kept():
    assert adopt(proportional_fits("first")) is None
    kept = {"first": adopt(proportional_fits("second")), "second": adopt(None)}
    assert all(read_fits(path, version) == proportional_fits(version) for version, path in kept.items())
    assert (site_fits_path().exists(), adopt(None)) == (False, None)


def test_fits_are_compared_first_then_adopted_and_can_be_given_up():
    version = shipped_version()
    proposal = propose(" Ward 7 ", graded_hands(version=version), version)
    assert len(proposal.comparison.rows) == 2 * 22
    assert 0 < proposal.site_error < proposal.shipped_error
    assert proposal.fits.for_sex(Sex.MALE)["carpus"].adjusted_r2 > 0.8
    assert not active_fits(version).is_site
    adopt(proposal.fits)
    assert (active_fits(version).name, active_fits(version).is_site) == ("Ward 7", True)
    adopt(None)
    assert not active_fits(version).is_site

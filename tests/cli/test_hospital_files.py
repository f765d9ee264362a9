"""Each row of the shared table of files as hospitals produce them."""

import csv
from pathlib import Path

import pytest

import di_desktop
from di_desktop.settings.preferences import Settings, save_settings

TABLE = Path(__file__).parents[3] / "shared" / "dicom" / "expected.csv"
ROWS = list(csv.DictReader(TABLE.read_text(encoding="utf-8").splitlines())) if TABLE.exists() else []
STATUS = {"age": "ok", "same": "ok", "close": "ok", "ask": "needs_input", "refuse": "refused"}
MONTHS_OFF = {"age": 24, "same": 0.1001, "close": 3}


@pytest.fixture(scope="module")
def plain_months(shared):
    return next(di_desktop.assess_all(shared / "dicom" / "same_hand" / "plain.dcm"))["bone_age_months"]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_row(row, plain_months):
    result = di_desktop.assess(TABLE.parent / row["file"], row["sex"] if row["file"].endswith(".png") else None)
    assert result["status"] == STATUS[row["expect"]], result["reason"]
    if row["expect"] in MONTHS_OFF:
        expected = float(row["bone_age_months"]) if row["expect"] == "age" else plain_months
        assert result["sex"] == row["sex"]
        assert result["bone_age_months"] == pytest.approx(expected, abs=MONTHS_OFF[row["expect"]])
    else:
        assert result["reason"]


def test_what_the_headers_say(shared):
    def assess(name):
        return di_desktop.assess(shared / "dicom" / name)

    assert assess("same_hand/birth_date_dotted.dcm")["calendar_age_months"] == 138
    assert assess("same_hand/no_dates.dcm")["calendar_age_months"] is None
    assert assess("same_hand/age_only.dcm")["verdict"] is None
    save_settings(Settings(undeclared_encoding="GBK"))
    result = assess("ask/gbk_undeclared.dcm")
    assert (result["status"], result["patient_name"]) == ("ok", assess("same_hand/name_gb18030.dcm")["patient_name"])


def test_a_disc_opens_by_its_index(shared):
    assert [result["sex"] for result in di_desktop.assess_all(shared / "dicom" / "cd" / "DICOMDIR")] == [
        "female",
        "male",
    ]

"""The shared files that are wrongly declared, framed or wrapped."""

import csv
import json
import shutil

import pytest

import di_desktop
from di_desktop.cli.main import main
from di_desktop.imaging.reader import read_header
from di_desktop.imaging.source import Source
from di_desktop.settings.folders import SAMPLE
from di_desktop.settings.preferences import Settings, save_settings


@pytest.fixture(scope="module")
def plain_months(shared):
    return di_desktop.assess(shared / "dicom" / "same_hand" / "plain.dcm")["bone_age_months"]


@pytest.mark.parametrize("name", ["shifted_dates", "without_items", "no_end_jpeg"])
def test_the_age_is_that_of_the_plain_file(shared, plain_months, name):
    path = shared / "faults" / f"{name}.dcm"
    assert di_desktop.assess(path)["bone_age_months"] == pytest.approx(plain_months, abs=0.1001)
    assert read_header(Source(path)).study.dates_modified is (name == "shifted_dates")


@pytest.mark.parametrize("name", ["gbk_as_latin1", "gbk_as_utf8"])
def test_a_wrongly_declared_name_is_warned_of_until_the_setting_overrides_it(shared, name):
    path = shared / "faults" / f"{name}.dcm"
    assert "may be garbled" in " ".join(di_desktop.assess(path)["warnings"])
    save_settings(Settings(undeclared_encoding="GBK"))
    result, declared = di_desktop.assess(path), di_desktop.assess(shared / "dicom" / "same_hand" / "name_gb18030.dcm")
    assert (result["patient_name"], result["warnings"]) == (declared["patient_name"], declared["warnings"])


def test_no_picture_or_archive_in_a_folder_goes_unnamed(shared, tmp_path, capsys):
    (folder := tmp_path / "folder").mkdir()
    advice = {"disc.iso": "Mount or unpack", "hand.heic": "Convert", "study.7z": "Unpack"}
    for name in (*advice, "hand.webp"):
        shutil.copy(shared / "faults" / name, folder)
    assert main(["assess", str(folder), "--json", "--sex", "male"]) == 1
    results = {result["file"]: result for result in map(json.loads, capsys.readouterr().out.splitlines())}
    assert results[str(folder / "hand.webp")]["status"] == "ok"
    for name, words in advice.items():
        assert results[str(folder / name)]["status"] == "refused"
        assert words in results[str(folder / name)]["reason"]


def test_the_state_is_a_code_in_every_language(tmp_path, capsys):
    save_settings(Settings(report_language="zh_CN"))
    main(["assess", str(SAMPLE), "--json", "--csv", str(tmp_path / "ages.csv")])
    (row,) = csv.DictReader((tmp_path / "ages.csv").read_text(encoding="utf-8-sig").splitlines())
    assert json.loads(capsys.readouterr().out)["state"] == row["state"] == "draft"

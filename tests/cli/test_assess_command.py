import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from pydicom import dcmread
from pypdf import PdfReader

import di_desktop
from di_desktop.cli.main import main
from di_desktop.clinical.chn_fits.files import site_fits_path, write_fits
from di_desktop.settings.preferences import Settings, save_settings
from tests.imaging.builders import dicom_bytes, hand_bytes, picture_bytes, read, write, zip_bytes
from tests.reports.readings import proportional_fits


@pytest.fixture
def assess(capfd):
    def call(*words):
        code = main(["assess", "--json", *map(str, words)])
        out, err = capfd.readouterr()
        return code, [json.loads(line) for line in out.splitlines()], err

    return call


@pytest.fixture
def hand(tmp_path):
    tags = {"PatientBirthDate": "20140115", "StudyDate": "20250115", "PatientAge": None, "PatientID": "P1"}
    return write(
        tmp_path / "in" / "手 1.dcm", hand_bytes(SpecificCharacterSet="GB18030", PatientName="测试^手骨", **tags)
    )


def test_the_json_object_is_the_python_call_and_adds_up(assess, hand, home):
    code, (result,), _ = assess(hand)
    assert (code, result) == (0, di_desktop.assess(hand))
    assert (result["file"], result["status"], result["reason"], result["sex"]) == (str(hand), "ok", None, "male")
    assert result["calendar_age_months"] == 132
    assert result["interval_months"][0] < result["bone_age_months"] < result["interval_months"][1]
    rois = result["rois"]
    assert sum(roi["score"] * roi["weight"] for roi in rois) == pytest.approx(result["bone_age_months"], abs=0.051)
    chn_scores = [roi["chn_score"] for roi in rois if roi["chn_score"] is not None]
    assert (len(rois), len(chn_scores)) == (17, 11)
    assert sum(chn_scores) == pytest.approx(result["chn"]["total"], abs=1)
    assert not (home / "archive").exists()


def test_every_export_has_the_same_age_and_none_is_replaced_or_scored(assess, hand, tmp_path):
    out = tmp_path / "new" / "out"
    words = (hand, "--pdf", out, "--dicom", out, "--csv", out / "ages.csv")
    _, (result,), _ = assess(*words)
    age = result["bone_age_months"]
    assert str(age) in "".join(page.extract_text() for page in PdfReader(result["pdf"]).pages)
    with (out / "ages.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert float(row["bone_age_months"]) == age
    assert "手骨" in row["patient_name"]
    objects = [dcmread(path) for path in result["dicom"]]
    assert {each.StudyInstanceUID for each in objects} == {dcmread(hand).StudyInstanceUID}
    assert age in [element.value for element in objects[0].iterall() if element.keyword == "NumericValue"]

    first = {path.read_bytes() for path in out.iterdir()}
    code, results, told = assess(out, *words)
    assert (code, len(results)) == (0, 1)
    assert "ages_earlier.csv" in told
    assert len(list(out.iterdir())) == 10
    assert first <= {path.read_bytes() for path in out.iterdir()}


def test_it_goes_on_past_bad_files_and_counts(assess, hand):
    write(hand.parent / "cut.dcm", hand.read_bytes()[:-5000])
    write(hand.parent / "disc.zip", zip_bytes([("no sex", hand_bytes(PatientSex="")), ("copy", hand.read_bytes())]))
    code, results, told = assess(hand.parent, hand.parent / "missing")
    assert (code, told) == (1, "Read: 1. Need input: 1. Refused: 2. Passed over: 1.\n")
    assert all(bool(result["reason"]) == (result["bone_age_months"] is None) for result in results)


def test_the_header_wins_over_the_given_sex_which_a_picture_needs(assess, hand, tmp_path):
    picture = write(tmp_path / "a.png", picture_bytes(read(hand.read_bytes()).pixels.astype(np.uint16), "PNG"))
    code, (from_picture, from_dicom), _ = assess(hand, "--sex", "female", picture, "--dicom", tmp_path / "out")
    assert (code, from_picture["sex"], from_dicom["sex"]) == (0, "female", "male")
    assert any("contradicts" in warning for warning in from_dicom["warnings"])
    assert len(from_picture["dicom"]) == 3


def test_a_frame_is_asked_for_and_can_be_given(assess, hand):
    pixels = read(hand.read_bytes()).pixels.astype(np.uint16)
    path = write(hand, dicom_bytes(np.stack([0 * pixels, pixels]), NumberOfFrames=2, BitsStored=16))
    statuses = [assess(path, *words)[1][0]["status"] for words in ((), ("--frame", 1), ("--frame", 2))]
    assert statuses == ["needs_input", "refused", "ok"]


def test_the_site_settings_give_the_encoding_and_the_language(assess, hand, capfd):
    save_settings(Settings(undeclared_encoding="GBK", report_language="zh_CN"))
    write(hand, hand_bytes(SpecificCharacterSet=None, PatientSex="女".encode("gbk")))
    assert assess(hand)[1][0]["sex"] == "female"
    assert main(["assess", str(hand)]) == 0
    assert "骨龄" in capfd.readouterr().out


@pytest.mark.parametrize(
    "words",
    [["--sex", "other"], ["--frame", "0"], ["--device", "toaster"], ["--pdf", "{}"], ["--csv", "{}"], [""], ["--x"]],
)
def test_a_wrong_call_exits_2_and_touches_nothing(hand, words, capfd):
    before = hand.read_bytes()
    with pytest.raises(SystemExit) as stopped:
        main(["assess", str(hand), *(word.format(hand) for word in words)])
    assert (stopped.value.code, capfd.readouterr().out, hand.read_bytes()) == (2, "", before)


def test_unreadable_settings_are_told_without_a_traceback(assess, hand, home):
    write(home / "settings" / "settings.json", b"{")
    code, results, told = assess(hand)
    assert (code, results) == (1, [])
    assert "settings.json" in told


@pytest.mark.parametrize(
    ("words", "unwanted"), [(["--help"], "numpy"), (["assess", "-h"], "numpy"), (["assess", "-"], "torch")]
)
def test_nothing_slow_is_imported_before_it_is_needed(words, unwanted):
    script = (
        "import atexit, sys; from di_desktop.cli.main import main;"
        f"atexit.register(lambda: print({unwanted!r} in sys.modules)); main({words})"
    )
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert finished.stdout.endswith("False\n")


def test_a_name_that_starts_like_a_formula_stays_text(assess, hand, tmp_path):
    write(hand, hand_bytes(PatientName="=1+1<b>&Co^Test"))
    _, (result,), _ = assess(hand, "--csv", tmp_path / "ages.csv")
    (row,) = csv.DictReader((tmp_path / "ages.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (result["patient_name"], row["patient_name"]) == ("=1+1<b>&Co Test", "'=1+1<b>&Co Test")


@pytest.mark.parametrize(("error", "expected"), [(KeyboardInterrupt, (130, 1)), (ValueError, (1, 3))])
def test_only_an_interrupt_during_an_export_ends_the_batch(assess, tmp_path, monkeypatch, error, expected):
    def report_pdf(report, *_):
        if report.patient.name == "B":
            raise error
        return b"%PDF"

    monkeypatch.setattr("di_desktop.reports.pdf.report_pdf", report_pdf)
    hands = [write(tmp_path / name, hand_bytes(PatientName=name)) for name in "ABC"]
    code, results, told = assess(*hands, "--pdf", tmp_path / "out", "--csv", tmp_path / "ages.csv")
    assert (code, len(results)) == expected
    assert len((tmp_path / "ages.csv").read_bytes().splitlines()) == 1 + len(results)
    assert f"Read: {len(results)}." in told


def test_the_text_says_whose_hand_it_is_and_which_named_file_is_passed_over(hand, tmp_path, capfd):
    copy = write(tmp_path / "copy.dcm", hand.read_bytes())
    assert main(["assess", str(hand), str(copy), "--sex", "男"]) == 0
    out, told = capfd.readouterr()
    assert out.splitlines()[1] == "  Patient: 测试手骨, P1, taken on 2025-01-15"
    assert f"{copy} is passed over. This is an exact copy" in told


def test_a_sites_fits_for_former_weights_hold_back_only_the_chn_estimate(assess, hand):
    write_fits(path := site_fits_path(), proportional_fits("former"))
    code, (result,), _ = assess(hand)
    assert (code, result["status"], result["chn"]) == (0, "ok", None)
    path.rename(path.with_name("ours.json"))
    assert assess(hand)[1][0]["chn"]["is_estimate"]

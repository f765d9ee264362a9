import csv
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import dcmread

from di_desktop.domain.errors import ProductError
from di_desktop.imaging.source import Source
from di_desktop.reports.build import build_report
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.assess import Standing, Status, new_reading
from di_desktop.workflow.exports.dicom import dicom_objects, write_dicom
from di_desktop.workflow.exports.new_files import export_stem, write_new
from di_desktop.workflow.exports.spreadsheet import spreadsheet
from di_desktop.workflow.exports.summary import summarise
from tests.imaging.builders import dicom_bytes, read, write
from tests.reports import readings

READING = new_reading(read(dicom_bytes()))


def report(anonymous=False, **patient):
    return build_report(replace(READING, patient=replace(READING.patient, **patient)), anonymous=anonymous)


@given(st.text(max_size=300) | st.sampled_from(["../../x", "CON", "a:b*?", "手" * 200]), st.text(st.characters()))
def test_names_are_safe_on_every_platform(patient_id, source_name):
    stem = export_stem(report(id=patient_id), source_name)
    assert re.fullmatch(r'bone-age[^<>:"/\\|?*\x00-\x20.]*', stem)
    assert len(stem.encode()) < 130


def test_a_name_tells_whose_it_is_unless_the_identity_is_left_out():
    assert export_stem(report(), "手 1.dcm") == "bone-age_P1_2025-01-15_手-1"
    assert export_stem(report(anonymous=True), "Doe.dcm") == "bone-age"


@pytest.mark.parametrize(("language", "code"), [("en", "en-US"), ("zh_CN", "zh-CN")])
def test_the_structured_report_declares_the_reports_language(tmp_path, language, code):
    source, reading = Source(write(tmp_path / "source.dcm", dicom_bytes())), readings.reading()
    settings = Settings(report_language=language)
    objects = dicom_objects(source, readings.radiograph(), reading, build_report(reading), b"%PDF", settings)
    declared = dcmread(write_dicom(tmp_path, "a", objects)[0]).ContentSequence[0]
    assert (declared.ConceptNameCodeSequence[0].CodeValue, declared.ConceptCodeSequence[0].CodeValue) == (
        "121049",
        code,
    )


def test_no_export_replaces_another(tmp_path):
    contents = [str(number).encode() for number in range(120)]
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda content: write_new(tmp_path / "new", "a", ".pdf", content), contents))
    assert [path.read_bytes() for path in paths] == contents


def test_a_place_that_takes_no_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ProductError, match="Choose another place"):
        write_new(tmp_path / "file" / "folder", "a", ".pdf", b"")


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("-2+3", "'-2+3"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ('测试,"手"', '测试,"手"'),
        ("12345", "12345"),
        ("00123", "00123\t"),
        ("110101201501150011", "110101201501150011\t"),
        ("3-4", "3-4\t"),
    ],
)
def test_text_stays_text_in_excel(tmp_path, text, cell):
    path = tmp_path / "a.csv"
    with spreadsheet(path) as add:
        add(summarise("file", Standing(Status.WAITING), report(id=text), "en"))
        assert path.read_bytes().startswith(b"\xef\xbb\xbffile,")
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert [row["patient_id"] for row in csv.DictReader(file)] == [cell]

"""What release 0.3.0 stored. Its signed reports stay as signed, and its drafts come under today's rules.

The stored archive was signed by that release, on made-up images and scores: stray joints, hands without a wrist,
worksheets, the other sex's standard, and earlier studies under other names. Its PDFs are stand-ins.
"""

import lzma
import re
from contextlib import closing
from pathlib import Path

import pytest

from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.worklist import Selection
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of, text_of
from di_desktop.workflow.studies.case import case_of, needing_check
from di_desktop.workflow.studies.editing import ConflictError, load, search
from di_desktop.workflow.studies.fingerprints import catch_up
from di_desktop.workflow.studies.signing import amend, discard_amendment, withdraw
from tests.records.builders import run_sql
from tests.records.older import copy_into_format
from tests.workflow.day import arrive, correct, pdf_text, score_all, signed

STRAY_WRIST = 3


@pytest.fixture
def released(tmp_path):
    packed = Path(__file__).parent / "stored" / "signed_by_0.3.0.sqlite.xz"
    (tmp_path / FILE_NAME).write_bytes(lzma.decompress(packed.read_bytes()))
    with closing(Archive(tmp_path)) as opened:
        yield opened


def figures(text):
    """Returns each line's figures. A difference counts in months, however it is worded, and a time has no offset."""

    def in_months(found):
        sign = "-" if "-" in found["sign"] or found["side"] == " behind" else "+"
        return f"{sign}{12 * int(found['years'] or 0) + int(found['months'])}"

    span = r"(?:(?P<years>\d+) y )?(?P<months>\d+) m(?:onths?)?\b"
    text = re.sub(r"(?<=:\d\d)[+-]\d\d:\d\d", "", text).replace("no difference", "0").replace("9 in 10", "90%")
    text = re.sub(rf"(?P<sign>){span}(?P<side> ahead| behind)", in_months, text)
    text = re.sub(rf"(?P<sign>[+-]){span}(?P<side>)", in_months, text)
    return sorted(filter(None, (re.findall(r"[+-]?\d+(?:\.\d+)?|At least", line) for line in text.splitlines())))


def test_every_report_keeps_its_text_and_is_rebuilt_with_the_same_figures(released):
    cases = [case_of(released, each) for each in search(released, Selection())]
    assert len(cases) > 20
    for case in cases:
        assert text_of(case, case.report(), "zh_CN") == case.signed.text
        for report in (case.report(), case.as_signed(case.signed).report()):
            # A predicted height now names the age behind it, which is the report's own.
            text = re.sub(f"from the \\S+ Greulich-Pyle age of {report.headline}", "", report_text(report, "en"))
            assert figures(text) == figures(case.signed.text)
            said = re.search("Skeletal maturation: (.*)", case.signed.text)[1]
            assert str(report.conclusion) == said or (report.verdict is None and said.startswith("No verdict"))


def test_its_dicom_objects_keep_the_words_that_their_uids_stand_for(released):
    document = document_of(released, STRAY_WRIST, Settings(report_language="zh_CN"))
    report = document.dicom_objects().structured_report
    said = [element.value for element in report.iterall() if element.keyword in ("TextValue", "CodeMeaning")]
    assert {
        "Scored far from the other joints: D2 (Radius and ulna). Check the image there.",
        "CHN fits: as shipped (RSNA), estimated from public grades.",
        "Networks' Greulich-Pyle age",
        "English (United States)",
    } <= set(said)
    assert (report.SoftwareVersions, [text for text in said if re.search(r"\bAI\b", text)]) == ("0.3.0", [])


def test_a_redrawn_pdf_gains_no_statement_that_its_signer_did_not_see(released):
    cases = (case_of(released, each) for each in search(released, Selection()))
    followed = next(case.record.id for case in cases if case.cited)
    text = pdf_text(document_of(released, followed, Settings(), anonymous=True).pdf)
    assert "Follow-up" in text
    assert re.findall("Examination|by its appearance|Last time|Roche|TW3", text) == []


def test_a_withdrawn_anonymous_report_keeps_its_estimate(released):
    withdraw(released, STRAY_WRIST, "Dr Rao", "Second look")
    assert document_of(released, STRAY_WRIST, Settings(), anonymous=True).report.chn.total == 911


def test_an_amendment_follows_todays_rules(released):
    cases = (case_of(released, each) for each in search(released, Selection()))
    fused = next(case.record.id for case in cases if "wrist" in case.record.reading.placement.excluded)
    for record_id in (fused, STRAY_WRIST):
        amend(released, record_id, "Second look")
    assert case_of(released, fused).report().is_lower_limit
    assert case_of(released, STRAY_WRIST).report().chn.total is None
    discard_amendment(released, fused)
    assert not case_of(released, fused).report().is_lower_limit


def test_only_a_report_that_cites_a_twin_is_flagged(released):
    flagged = needing_check(released, search(released, Selection()))
    assert [load(released, each).reading.patient.name for each in flagged] == ["Doe^Kim"]


@pytest.fixture
def misread(archive, tmp_path):
    """Holds two drafts and a signed report whose headers were read without heeding their faults."""
    for exposure in range(3):
        garbled = {"SpecificCharacterSet": "ISO_IR 100", "PatientName": "张^三".encode("gbk")}
        arrive(archive, exposure, LongitudinalTemporalInformationModified="MODIFIED", **garbled)
    score_all(archive)
    correct(archive, 1, id="CORRECTED")
    signed(archive, 3)
    copy_into_format(archive, 2, tmp_path)
    paths = "'$.reading.study.dates_modified', '$.reading.header_study.dates_modified', '$.reading.image_warnings'"
    for table, column in (("records", "record"), ("versions", "signed")):
        run_sql(tmp_path, f"UPDATE {table} SET {column} = json_remove({column}, {paths}, '$.signature.edition')")
    with closing(Archive(tmp_path)) as opened:
        yield opened


def test_an_older_draft_is_not_signed_or_exported_before_its_header_is_read_again(misread):
    assert case_of(misread, 1).report().verdict
    assert document_of(misread, 2, Settings()).report.verdict is None
    with pytest.raises(ConflictError):
        signed(misread, 1)
    report = case_of(misread, 1).report()
    assert (report.verdict, report.patient.id) == (None, "CORRECTED")
    assert any("garbled" in str(warning) for warning in report.warnings)
    assert signed(misread, 1).signature


def test_a_signed_reports_header_is_read_again_only_for_an_amendment(misread):
    catch_up(misread, encoding="gbk")
    assert load(misread, 1).reading.patient.name == "张^三"
    assert case_of(misread, 3).report().verdict
    amend(misread, 3, "Second look")
    assert catch_up(misread)
    assert case_of(misread, 3).report().verdict is None

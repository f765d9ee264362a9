from datetime import date

import pytest

from di_desktop.clinical.agreement import Pair
from di_desktop.domain.errors import NO_HAND, ProductError
from di_desktop.reports.audit.findings import LeftOut, Period
from tests.records.builders import embedded_only
from tests.reports import readings
from tests.workflow.audited import WHOLE, audited, keep, of_child, tables

HEADER = "patient_id,exposure_date,bone_age_months,standard,accession_number\n"


@pytest.fixture
def compare(archive, tmp_path):
    for patient_id in ("A", "B", "007", "12", "012"):
        archive.write(keep, of_child(readings.automatic(), patient_id))
    for accession_number in ("X1", "X2"):
        archive.write(keep, of_child(readings.reading(), "TWICE", accession_number=accession_number))
    archive.write(keep, of_child(readings.unscored(refusal=NO_HAND), "FOOT"))

    def compared(text, period=WHOLE, encoding="utf-8"):
        (path := tmp_path / "readings.csv").write_text(text, encoding, newline="")
        return audited(archive, period, path)[0]

    return compared


def test_a_table_is_taken_as_a_spreadsheet_saves_it(compare):
    text = (
        "Second reading;;;\r\n\r\nPatient ID;Exposure date;Bone age months;Standard\r\n"
        "A;14.03.2026;144,5;Greulich-Pyle\r\nA;2026/3/14;12岁6个月;中华-05 RUS-CHN\r\n007\t;20260314;150;GP\r\n;;;\r\n"
    )
    found = compare(text, encoding="utf-8-sig").independent
    assert [comparison for _, comparison in found.compared] == [
        ("greulich_pyle", Pair(150, 144.5)),
        ("rus_chn", Pair(152.3, 150)),
        ("greulich_pyle", Pair(150, 150)),
    ]
    assert found.problems == ()


@embedded_only
def test_each_unclear_row_is_named_and_none_is_guessed(compare):
    lines = {
        "A,2026-03-14,140,gp": "Another row",
        "A,2026-03-14,141,gp": "Another row",
        "B,03/04/2026,140,gp": "ambiguous",
        "B,2026-03-14,140,": "standard",
        "B,2026-03-14,nan,gp": "bone age",
        "B,2026-03-14,300,gp": "bone age",
        "B,2026-03-13,140,gp": "No archived image",
        "B,2026-03-14,140,gp,WRONG": "No archived image",
        ",2026-03-14,140,gp": "no patient ID",
        "7,2026-03-14,140,gp": "leading zeros",
        "12,2026-03-14,140,gp": "leading zeros",
        "TWICE,2026-03-14,140,gp": "Several images",
    }
    sound = ["TWICE,2026-03-14,120,gp,X2", "012,2026-03-14,139,gp"]
    left_out = ["FOOT,2026-03-14,99,gp", "B,2026-03-14,≥216,gp", "B,2020-01-01,9,gp"]
    findings = compare(HEADER + "\n".join([*lines, *sound, *left_out]), Period(date(2026, 1, 1)))
    found = findings.independent
    for number, (cause, problem) in enumerate(zip(lines.values(), map(str, found.problems), strict=True), 2):
        assert problem.startswith(f"Line {number} ")
        assert cause in problem
    assert {comparison.pair for _, comparison in found.compared} == {Pair(126, 120), Pair(150, 139)}
    assert set(found.left_out) == {LeftOut.NO_AUTOMATIC_AGE, LeftOut.AT_LEAST}
    counts = tables(findings)["The table of independent readings"].values()
    assert [int(count) for (count,) in counts] == [17, 2, 12, 1, 1, 1]


@embedded_only
@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (HEADER + "A,2026-03-14,12.5,gp\nB,2026-03-14,13,gp", "utf-8", "in years"),
        ("patient_id,exposure_date,bone_age_months\nA,2026-03-14,150", "utf-8", "standard"),
        (HEADER + "A,2026-03-14,12岁,gp", "gbk", "CSV UTF-8"),
    ],
)
def test_a_table_that_would_mislead_is_refused(compare, text, encoding, cause):
    with pytest.raises(ProductError, match=cause):
        compare(text, encoding=encoding)

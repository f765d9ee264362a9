from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest

from di_desktop.clinical.agreement import Pair
from di_desktop.clinical.final_age import atlas_choice
from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.domain.errors import NO_HAND
from di_desktop.domain.geometry import Point
from di_desktop.domain.growth import GrowthInputs
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.records.archive import Archive
from di_desktop.records.queries.records import Records
from di_desktop.reports.audit.build import build_audit
from di_desktop.reports.audit.findings import LeftOut, Period
from di_desktop.reports.audit.text import audit_lines
from di_desktop.workflow.studies.filing import choose_owner
from di_desktop.workflow.studies.signing import amend, withdraw
from di_desktop.workflow.studies.trail import trail_page
from tests.imaging.builders import dicom_bytes
from tests.records.builders import add, embedded_only, run_sql, with_pragma
from tests.records.older import unpack
from tests.reports import readings
from tests.workflow.audited import UNITS, audited, keep, of_child, tables, typed
from tests.workflow.day import arrive, correct, draft, edit, signed
from tests.workflow.department import approved, require_review, submitted

GREULICH_PYLE = "AI against signed ages: Greulich-Pyle"


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def moved(before, **roi_months):
    return readings.rescored(before, before.placement.with_centre("dip3", Point(1.0, 2.0)), **roi_months)


def test_every_image_has_a_row_with_its_state(archive):
    add(archive, readings.unscored())
    add(archive, readings.unscored(refusal=NO_HAND))
    add(archive, sex=None)
    draft(archive)
    signed(archive, draft(archive, typed(readings.reading(), 132), id="B"))
    signed(archive, gone := draft(archive, id="C"))
    withdraw(archive, gone, "Dr Rao", "Wrong child")
    findings, rows = audited(archive)
    assert cells(rows, "state", "final_age_months", "final_standard", "ai_age_months", "signer", "left_out") == [
        ("waiting", "", "", "", "", "unsigned"),
        ("refused", "", "", "", "", "unsigned"),
        ("needs_input", "", "", "", "", "unsigned"),
        ("draft", "126.0", "greulich_pyle", "126.0", "", "unsigned"),
        ("signed", "132.0", "greulich_pyle", "126.0", "Dr Rao", ""),
        ("withdrawn", "126.0", "greulich_pyle", "126.0", "Dr Rao", "withdrawn"),
    ]
    assert cells(rows[4:5], "patient_id", "exposure_date", "difference_months") == [("B", "2026-03-14", "-6.0")]
    assert rows[4]["signed_at"] >= rows[4]["arrived_at"] > "2026"
    assert tables(findings)["How often images are refused"]["All"] == ["5", "1"]
    assert [entry.detail for entry in trail_page(archive, 1).entries if entry.action == "exported"] == ["audit_csv"]


def test_an_amended_report_counts_once_by_the_version_that_stands(archive):
    signed(archive, record_id := draft(archive, typed(readings.reading(), 120)))
    amend(archive, record_id, "Second look")
    edit(archive, record_id, final=typed(readings.reading(), 130).final)
    findings, rows = audited(archive)
    assert [image.comparison.pair for image in findings.images] == [Pair(126, 120)]
    assert cells(rows, "state", "final_age_months", "signer", "compared_signed_months") == [
        ("draft", "130.0", "", "120.0")
    ]
    signed(archive, record_id)
    findings, rows = audited(archive)
    assert [(image.comparison.pair, image.signing.is_amended) for image in findings.images] == [(Pair(126, 130), True)]
    amend(archive, record_id, "Another child")
    correct(archive, record_id, id="OTHER")
    assert audited(archive)[0].images[0].left_out is LeftOut.PATIENT_IN_DOUBT


def test_a_reviewed_report_has_both_names_and_times(department):
    require_review(department)
    rao, li = department.open("rao"), department.open("li")
    submitted(rao, record_id := draft(rao))
    assert cells(audited(rao)[1], "state", "signer") == [("submitted", "")]
    approved(li, record_id)
    findings, (row,) = audited(department.open("service"))
    assert (row["signer"], row["reviewer"], row["is_name_typed"]) == (rao.user.name, li.user.name, "False")
    assert row["reviewed_at"] >= row["signed_at"] > "2026"
    by_reader = tables(findings)["Workload and time to signing, by reader"]
    assert (by_reader[rao.user.name][:3], by_reader[li.user.name][:3]) == (["1", "0", "1"], ["0", "1", "0"])


@embedded_only
def test_the_figures_are_those_worked_out_by_hand(archive):
    for number, difference in enumerate((14, -10, 8, -4, 2, 2, 2, 2, 2, 2)):
        archive.write(keep, typed(readings.reading(), 126 - difference), "Dr Rao", hours=number + 1)
    girl = of_child(readings.reading(60.0, 47, Sex.FEMALE), "G", date(2026, 4, 14))
    archive.write(keep, girl, "dr  rao", hours=30, unit="")
    found = tables(audited(archive)[0])
    boys, alone = ["10", "+2.0", "-2.5 to +6.5", "4.8", "–", "9 (90%)"], ["1", "–", "–", "–", "–", "1"]
    assert found[GREULICH_PYLE] == {
        "All": ["11", "+1.8", "-2.2 to +5.9", "4.4", "–", "10 (91%)"],
        **dict.fromkeys(("Boys", "Aged 8 to 11 years", f"Unit: {UNITS[0]}"), boys),
        **dict.fromkeys(("Girls", "Aged 0 to 3 years", "Unit not named"), alone),
    }
    assert found["Drift against signed ages: Greulich-Pyle"] == {"2026-03": boys, "2026-04": alone}
    assert found["How often readers overrule"]["Typed an age"] == ["11", "10 (91%)"]
    march = ["10", "0 (0%)", "10", "10 (100%)", "10", "5.5 h", "–"]
    assert found["Workload and time to signing, by month"]["2026-03"] == march
    assert found["Workload and time to signing, by reader"] == {"Dr Rao": ["11", "0", "11", "6.0 h", "–"]}


@embedded_only
def test_like_is_compared_with_like_from_before_any_edit(archive):
    staged = readings.automatic()
    for reading in (
        moved(readings.reading(), dip3=160.0),
        typed(staged, 140, "rus_chn"),
        readings.finished(staged),
        confirmed(staged, "rus_chn", "radius", 9),
        replace(readings.reading(), final=atlas_choice(Sex.MALE, 132)),
        typed(readings.reading(), 140, "rus_chn"),
    ):
        archive.write(keep, reading, "Dr Rao")
    findings, rows = audited(archive)
    assert cells(rows, "ai_age_months", "compared_standard", "compared_ai_months", "edits", "left_out") == [
        ("126.0", "greulich_pyle", "126.0", "moved_rois", ""),
        ("150.0", "rus_chn", "152.3", "typed_age", ""),
        ("150.0", "rus_chn", "152.3", "", ""),
        ("150.0", "rus_chn", "152.3", "changed_stages", ""),
        ("126.0", "greulich_pyle", "126.0", "atlas_age", ""),
        ("126.0", "", "", "typed_age", "no_automatic_age"),
    ]
    assert cells(rows[:1], "ai_age_after_edits_months", "difference_months") == [("128.0", "-2.0")]
    assert cells(rows[3:4], "rus_chn_radius_stage", "rus_chn_ulna_stage", "rus_chn_confirmed_bones") == [
        ("9", "7", "radius")
    ]
    found = tables(findings)
    assert (found[GREULICH_PYLE]["All"][0], found["AI against signed ages: RUS-CHN"]["All"][0]) == ("2", "3")


@embedded_only
def test_what_would_mislead_is_left_out_and_counted(archive):
    without_wrist = replace(readings.placement(), excluded=frozenset({"wrist"}), outside=frozenset({"wrist"}))
    by_hand = readings.reading(placed=replace(readings.placement(), by_reader=True), found=None, refusal=NO_HAND)
    archive.write(keep, readings.reading(), digest="one")
    for reading, digest in ((readings.reading(), "one"), (readings.reading(), "one"), (by_hand, None)):
        archive.write(keep, reading, "Dr Rao", digest=digest)
    archive.write(keep, typed(readings.reading(205.0, placed=without_wrist), 216), "Dr Rao")
    archive.write(keep, readings.reading(), "Dr Rao", digest="two")
    rival = archive.write(keep, of_child(readings.reading(name="Other^Child"), "X"), digest="two")
    findings, rows = audited(archive)
    assert [row["left_out"] for row in rows] == [
        "copy",
        "",
        "copy",
        "no_automatic_age",
        "at_least",
        "patient_in_doubt",
        "copy",
    ]
    found = tables(findings)
    assert [int(count) for (count,) in found["What was counted"].values()] == [7, 1, 0, 0, 3, 1, 1, 1]
    assert found["How often images are refused"]["All"] == ["4", "1"]
    choose_owner(archive, rival)
    assert cells(audited(archive)[1][5:], "left_out", "final_age_months") == [("copy", ""), ("unsigned", "126.0")]


@embedded_only
def test_the_summary_names_mixed_models_and_no_patient(archive):
    newer = readings.assessment(126.0, version="newer")
    archive.write(keep, readings.reading(), "Dr Rao")
    archive.write(keep, readings.reading(found=newer, assessment=newer), "Dr Rao")
    archive.write(keep, readings.unscored(refusal=msg("{name} cannot be read.", name="Okafor.dcm")))
    text = "\n".join(audit_lines(build_audit(audited(archive)[0]), "en"))
    assert [each in text for each in ("2 versions of the model", "Model: newer", "lean towards it")] == [True] * 3
    assert [each in text for each in ("Okafor", "PID-4711", "ACC-90210", "2026-03-14")] == [False] * 4


def test_a_period_takes_both_its_ends_and_counts_the_undated(archive):
    for day in (date(2026, 1, 31), date(2026, 2, 1), date(2026, 2, 28), date(2026, 3, 1), None):
        add(archive, exposure_date=day)
    findings, rows = audited(archive, Period(date(2026, 2, 1), date(2026, 2, 28)))
    assert (cells(rows, "exposure_date"), findings.undated) == ([("2026-02-01",), ("2026-02-28",)], 1)
    assert len(audited(archive)[1]) == 5


def test_growth_is_given_and_text_stays_text(archive):
    add(archive, readings.reading(growth=GrowthInputs(140.0, readings.EXPOSURE, weight_kg=35.0)), id="=1+1")
    add(archive, id="007")
    expected = [("'=1+1", "140.0", "17.9"), ("007\t", "", "")]
    assert cells(audited(archive)[1], "patient_id", "height_cm", "bmi") == expected


def test_the_unit_comes_from_the_header_and_no_image_is_loaded(archive, monkeypatch):
    tags = {"Manufacturer": "ACME", "ManufacturerModelName": "Ray  2", "StationName": "ROOM1"}
    add(archive, content=dicom_bytes(**tags))
    add(archive, content=b"no DICOM file")
    new = arrive(archive, 1, **tags)
    assert archive.read(lambda store: store.arrivals.of(new)).unit == "ACME Ray 2 ROOM1"
    monkeypatch.delattr(Records, "file")
    assert cells(audited(archive)[1], "unit") == [("ACME Ray 2 ROOM1",), ("",), ("ACME Ray 2 ROOM1",)]
    assert archive.read(lambda store: store.arrivals.without_unit()) == []


@embedded_only
def test_a_damaged_record_and_a_read_only_archive_stop_nothing(archive):
    add(archive)
    add(archive, content=dicom_bytes(StationName="ROOM1", Manufacturer=""))
    run_sql(archive.folder, "UPDATE records SET record = '{' WHERE record_id = 1")
    with with_pragma(archive, "query_only = ON"):
        findings, rows = audited(archive)
    assert cells(rows, "patient_id", "left_out", "unit") == [
        ("PID-4711", "damaged", ""),
        ("PID-4711", "unsigned", "ROOM1"),
    ]
    assert findings.damaged == 1


@pytest.mark.parametrize("stored_format", [1, 2])
def test_an_older_archive_is_audited_whole(stored_format, tmp_path):
    unpack(stored_format, tmp_path)
    with closing(Archive(tmp_path)) as archive:
        findings, rows = audited(archive)
    assert [row["state"] for row in rows] == ["draft", "signed", "withdrawn", "needs_input", "waiting"]
    assert cells(rows[1:2], "version", "arrived_at", "chn_radius_stage", "left_out") == [("2", "", "5", "")]
    assert {"moved_rois", "excluded_rois"} <= set(rows[1]["edits"].split())
    assert "not yet searched for copies: 5" in "\n".join(audit_lines(build_audit(findings), "en"))

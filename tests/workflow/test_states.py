import csv
from dataclasses import replace
from datetime import date

import pytest

from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Point
from di_desktop.domain.reading import FinalChoice
from di_desktop.domain.standards import Origin
from di_desktop.records import studies
from di_desktop.records.record import Record, State
from di_desktop.reports.build import build_report
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.exports.from_archive import export_csv
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import lines, load
from di_desktop.workflow.studies.follow_up import follow_up
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.signing import amend, obstacle
from di_desktop.workflow.studies.states import state_of
from tests.reports.readings import placement, reading
from tests.workflow.day import draft, edit, off_joints, pdf_text, signed, state


@pytest.mark.parametrize(("count", "expected"), [(0, State.DRAFT), (8, State.DRAFT), (9, State.NEEDS_INPUT)])
def test_most_rois_must_be_on_their_joints(count, expected):
    assert state_of(Record(1, "", off_joints(reading(), count))) is expected


def test_an_excluded_roi_is_not_held_against_the_rest():
    placed = replace(placement(), excluded=frozenset({"dip5", "dip4"}))
    assert state_of(Record(1, "", off_joints(reading(placed=placed), 9))) is State.DRAFT


def test_a_withheld_age_is_not_listed_exported_or_signed_but_the_readers_own_is(archive, tmp_path):
    study = draft(archive, off_joints(reading(), 17))
    assert lines(archive, [study])[0].final is None
    for deed in (lambda: signed(archive, study), lambda: document_of(archive, study, Settings())):
        with pytest.raises(ProductError, match="off their joints"):
            deed()
    list(export_csv(archive, [study], path := tmp_path / "a.csv", Settings()))
    (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["status"], row["bone_age_months"], row["final_age_months"]) == ("needs_input", "", "")
    edit(archive, study, final=FinalChoice(Origin.READER, months=100.0))
    signed(archive, study)
    assert state(archive, study) is State.SIGNED


def test_the_window_is_not_told_of_the_command_line():
    for record in (Record(1, "", reading(sex=None)), Record(1, "", reading(), frame_count=2)):
        assert "--" not in str(obstacle(record))


TYPED_OVER_STRAY_ROIS = replace(off_joints(reading(126), 12), final=FinalChoice(Origin.READER, months=60.0))


def outputs_with_networks_figures(archive, study, later):
    document = document_of(archive, study, Settings(), anonymous=True)
    report, structured = case_of(archive, study).report(), document_of(archive, study, Settings()).dicom_objects()[0]
    (cited,) = follow_up(archive, later).results
    assert (report.final.months, cited.months, report.is_pending) == (60, 60, False)
    assert sum(row.is_off_joint for row in report.rois) == 12
    outputs = {
        "text": "126" in report_text(report, "en"),
        "pdf": "126" in pdf_text(document.pdf),
        "interval": report.interval_months,
        "chn": report.chn.total,
        "rois": any(row.months for row in report.rois),
        "sr": any(code in str(structured) for code in ("NETWORKS-AGE", "ROI-SCORE", "CHN-AGE")),
        "follow-up": cited.roi_months,
    }
    return [name for name, figures in outputs.items() if figures]


def test_a_typed_age_comes_without_the_figures_of_stray_rois_unless_it_was_signed_with_them(archive):
    study, later = draft(archive, TYPED_OVER_STRAY_ROIS), draft(archive, exposure_date=date(2026, 6, 1))
    assert outputs_with_networks_figures(archive, study, later) == []
    signed(archive, study, confirmed=doubts(TYPED_OVER_STRAY_ROIS))
    assert outputs_with_networks_figures(archive, study, later) == []
    text = pdf_text(document_of(archive, study, Settings()).pdf)
    assert ("figures are left out" in text, "126" in text) == (True, False)
    with archive.writing() as db:  # as an earlier release stored it
        db.execute("UPDATE versions SET signed = json_remove(signed, '$.withholds_off_joint')")
    assert len(outputs_with_networks_figures(archive, study, later)) == 7
    amend(archive, study, "Checked again")
    assert case_of(archive, study).report().bone_age_months is None


def test_the_age_from_before_stray_rois_were_moved_is_left_out():
    mended = reading(100, placed=placement().with_centre("dip3", Point(1.0, 2.0)))
    for count, is_given in ((8, True), (9, False)):
        report = build_report(replace(mended, found=off_joints(reading(126), count).assessment))
        assert (report.bone_age_months, "Before the edits" in report_text(report, "en")) == (100, is_given)


def test_stray_rois_are_not_cited_whatever_the_worklist_says(archive):
    study, later = draft(archive, off_joints(reading(), 17)), draft(archive, exposure_date=date(2026, 6, 1))
    record = load(archive, study)
    with archive.writing() as db:
        studies.put(db, record, State.DRAFT)
    assert [(each.line.id, each.result) for each in follow_up(archive, later).earlier] == [(study, None)]

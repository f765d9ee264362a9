import csv
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest

from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Point
from di_desktop.domain.reading import FinalChoice
from di_desktop.domain.standards import Origin
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record, State
from di_desktop.reports.build import build_report
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.exports.from_archive import export_csv
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import load, worklist_rows
from di_desktop.workflow.studies.follow_up import follow_up
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.signing import amend, discard_amendment, history, obstacle
from di_desktop.workflow.studies.states import state_of
from tests.records.builders import run_sql
from tests.records.older import copy_into_format
from tests.reports.readings import placement, reading
from tests.workflow.day import draft, edit, off_joints, pdf_text, signed, state


@pytest.mark.parametrize(("count", "expected"), [(0, State.DRAFT), (8, State.DRAFT), (9, State.NEEDS_INPUT)])
def test_most_rois_must_be_on_their_joints(count, expected):
    assert state_of(Record(1, "", off_joints(reading(), count))) is expected


def test_an_excluded_roi_is_not_held_against_the_rest():
    placed = replace(placement(), excluded=frozenset({"dip5", "dip4"}))
    assert state_of(Record(1, "", off_joints(reading(placed=placed), 9))) is State.DRAFT


def test_a_withheld_age_is_not_listed_exported_or_signed_but_the_readers_own_is(archive, tmp_path):
    record_id = draft(archive, off_joints(reading(), 17))
    assert worklist_rows(archive, [record_id])[0].final is None
    for deed in (lambda: signed(archive, record_id), lambda: document_of(archive, record_id, Settings())):
        with pytest.raises(ProductError, match="off their joints"):
            deed()
    list(export_csv(archive, [record_id], path := tmp_path / "a.csv", Settings()))
    (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["status"], row["bone_age_months"], row["final_age_months"]) == ("needs_input", "", "")
    edit(archive, record_id, final=FinalChoice(Origin.READER, months=100.0))
    signed(archive, record_id)
    assert state(archive, record_id) is State.SIGNED


def test_the_window_is_not_told_of_the_command_line():
    for record in (Record(1, "", reading(sex=None)), Record(1, "", reading(), frame_count=2)):
        assert "--" not in str(obstacle(record))


TYPED_OVER_STRAY_ROIS = replace(off_joints(reading(126), 12), final=FinalChoice(Origin.READER, months=60.0))


def outputs_with_networks_figures(archive, record_id, later):
    document = document_of(archive, record_id, Settings(), anonymous=True)
    report, structured = (
        case_of(archive, record_id).report(),
        document_of(archive, record_id, Settings()).dicom_objects()[0],
    )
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


def test_a_typed_age_comes_without_the_figures_of_stray_rois(archive):
    record_id, later = draft(archive, TYPED_OVER_STRAY_ROIS), draft(archive, exposure_date=date(2026, 6, 1))
    assert outputs_with_networks_figures(archive, record_id, later) == []
    signed(archive, record_id, confirmed=doubts(TYPED_OVER_STRAY_ROIS))
    assert outputs_with_networks_figures(archive, record_id, later) == []
    text = pdf_text(document_of(archive, record_id, Settings()).pdf)
    assert ("figures are left out" in text, "126" in text) == (True, False)


def as_released(archive, folder, has_withheld):
    """Opens a copy in format 2, which noted of a version only whether it was signed under the rule of withholding."""
    copy_into_format(archive, 2, folder)
    run_sql(folder, "UPDATE versions SET signed = json_remove(signed, '$.redacted')")
    if has_withheld:
        run_sql(folder, "UPDATE versions SET signed = json_set(signed, '$.withholds_off_joint', json('true'))")
    return closing(Archive(folder))


def test_a_report_that_was_signed_with_the_figures_of_stray_rois_keeps_them(archive, tmp_path):
    record_id, later = draft(archive, TYPED_OVER_STRAY_ROIS), draft(archive, exposure_date=date(2026, 6, 1))
    signed(archive, record_id, confirmed=doubts(TYPED_OVER_STRAY_ROIS))
    with as_released(archive, tmp_path, has_withheld=False) as migrated:
        assert len(outputs_with_networks_figures(migrated, record_id, later)) == 7
        amend(migrated, record_id, "Checked again")
        assert case_of(migrated, record_id).report().bone_age_months is None
        assert case_of(migrated, record_id).as_signed(history(migrated, record_id)[0]).report().bone_age_months == 126
        discard_amendment(migrated, record_id)
        assert case_of(migrated, record_id).report().bone_age_months == 126


def test_what_a_released_version_withheld_stays_withheld(archive, tmp_path):
    mended = reading(100, placed=placement().with_centre("dip3", Point(1.0, 2.0)))
    readings = (
        TYPED_OVER_STRAY_ROIS,
        replace(mended, found=off_joints(reading(), 9).assessment),
        off_joints(reading(), 8),
    )
    record_ids = [signed(archive, draft(archive, each), confirmed=doubts(each)).id for each in readings]
    assert [history(archive, each)[0].redacted is None for each in record_ids] == [False, False, True]
    with as_released(archive, tmp_path, has_withheld=True) as migrated:
        for record_id in record_ids:
            assert history(migrated, record_id) == history(archive, record_id)
            assert report_text(case_of(migrated, record_id).report(), "en") == history(archive, record_id)[0].text


def test_the_age_from_before_stray_rois_were_moved_is_left_out():
    mended = reading(100, placed=placement().with_centre("dip3", Point(1.0, 2.0)))
    for count, is_given in ((8, True), (9, False)):
        report = build_report(replace(mended, found=off_joints(reading(126), count).assessment))
        assert (report.bone_age_months, "Before the edits" in report_text(report, "en")) == (100, is_given)


def test_stray_rois_are_not_cited_whatever_the_worklist_says(archive):
    record_id, later = draft(archive, off_joints(reading(), 17)), draft(archive, exposure_date=date(2026, 6, 1))
    record = load(archive, record_id)
    archive.write(lambda store: store.records.put(record, State.DRAFT))
    assert [(each.row.id, each.result) for each in follow_up(archive, later).earlier] == [(record_id, None)]

"""A site whose standard is a staged one: importing, signing and exporting."""

import csv
from dataclasses import replace
from datetime import date

import pytest

import di_desktop
from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.clinical.verdict import Category
from di_desktop.domain.errors import NeedsInputError, ProductError
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.imaging.source import Source
from di_desktop.records.worklist import Order, Selection
from di_desktop.reports.build import build_report
from di_desktop.service.receiving import Receiver
from di_desktop.settings.folders import SAMPLE
from di_desktop.settings.preferences import Settings, load_settings, save_settings, settings_path
from di_desktop.workflow.assess import Standing, Status
from di_desktop.workflow.exports.dicom import dicom_objects
from di_desktop.workflow.exports.spreadsheet import COLUMNS, spreadsheet
from di_desktop.workflow.exports.summary import summarise
from di_desktop.workflow.site.site_fits import hands_from_worksheets
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import confirmed_worksheets, load, search, worklist_rows
from di_desktop.workflow.studies.importing import import_paths
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.signing import amend, reminders
from tests.imaging.builders import dicom_bytes, write
from tests.pacs.test_results import group, values
from tests.reports.readings import automatic, finished, placement, radiograph, reading, unscored
from tests.workflow.day import Networks, draft, edit, signed

CORRECTED = confirmed(automatic(), "rus_chn", "radius", 8)
NO_WRIST = replace(placement(), excluded=frozenset({"wrist"}))


def test_an_unknown_standard_is_refused_with_the_known_ones():
    save_settings(Settings())
    settings_path().write_text('{"standard": "RUS-CHN"}')
    with pytest.raises(ProductError, match="`standard` must be one of greulich_pyle, chn, rus_chn, tw3_rus, tw3c_rus"):
        load_settings()


def test_imported_and_received_images_start_in_the_sites_standard(archive, tmp_path):
    save_settings(Settings(standard="rus_chn"))
    (imported,) = import_paths(archive, [write(tmp_path / "a.dcm", dicom_bytes())]).arrivals
    receiver = Receiver(archive, lambda: Settings(standard="tw3_rus"))
    received = receiver.store(dicom_bytes(PatientID="P2", SOPInstanceUID="1.2.9", StudyInstanceUID="1.2.8"))
    receiver.close()
    choices = [load(archive, each).reading.final for each in (imported.record_id, received)]
    assert choices == [FinalChoice(Origin.NETWORKS, "rus_chn"), FinalChoice(Origin.NETWORKS, "tw3_rus")]


def test_the_python_call_leads_with_it_and_keeps_the_greulich_pyle_age():
    plain = di_desktop.assess(SAMPLE)
    save_settings(Settings(standard="rus_chn"))
    result = di_desktop.assess(SAMPLE)
    assert (plain["final_standard"], result["final_standard"]) == ("greulich_pyle", "rus_chn")
    assert result["final_age_months"] == result["staged"]["rus_chn"]["age_months"]
    assert all(result[key] == plain[key] for key in ("bone_age_months", "interval_months", "chn", "staged"))


def test_an_automatic_age_is_signed_as_such_after_a_reminder(archive):
    staged = confirmed(automatic(doubtful=("radius", "ulna", "metacarpal_3")), "rus_chn", "radius", 7)
    assert [str(each).split(": ")[1] for each in reminders(staged)] == ["Ulna, Metacarpal III."]
    assert (
        reminders(finished(staged)) == reminders(replace(staged, final=FinalChoice())) == reminders(automatic()) == ()
    )
    (row,) = worklist_rows(archive, [signed(archive, draft(archive, staged)).id])
    assert (row.state, row.final.standard, row.final.origin) == ("signed", "rus_chn", "networks")
    assert (row.verdict.category, row.verdict.z) == ("normal", None)
    assert case_of(archive, row.id).report().verdict == row.verdict


@pytest.mark.parametrize(
    ("staged", "standard"), [(automatic(placed=NO_WRIST), "greulich_pyle"), (finished(automatic()), "rus_chn")]
)
def test_a_fallback_and_a_finished_worksheet_are_signed_without_a_question(archive, staged, standard):
    assert case_of(archive, signed(archive, draft(archive, staged)).id).report().final.standard == standard


@pytest.mark.parametrize(
    "final", [FinalChoice(), FinalChoice(standard="chn"), FinalChoice(Origin.READER, "rus_chn", 150.0)]
)
def test_a_finished_worksheet_is_not_left_out_without_one_question(archive, final):
    staged = replace(finished(automatic()), final=final)
    (question,) = doubts(staged)
    assert "The finished RUS-CHN worksheet gives 12 y 8 m" in str(question)
    record_id = draft(archive, staged)
    with pytest.raises(NeedsInputError, match="finished RUS-CHN worksheet"):
        signed(archive, record_id)
    assert signed(archive, record_id, confirmed=[question]).signature


def test_a_finished_worksheet_that_gives_no_age_raises_one_question_too():
    (question,) = doubts(finished(automatic(placed=NO_WRIST)))
    assert "The finished RUS-CHN worksheet gives no age" in str(question) and "excluded" in str(question)


def test_the_worklist_sorts_and_filters_customary_verdicts_among_the_others(archive):
    readings = (
        automatic(calendar_months=120),
        reading(122),
        automatic(calendar_months=170),
        automatic(calendar_months=135),
    )
    far_ahead, normal, delayed, ahead = (draft(archive, each) for each in readings)
    assert search(archive, Selection(order=Order.VERDICT)) == [delayed, normal, ahead, far_ahead]
    assert search(archive, Selection(verdict=Category.ADVANCED)) == [far_ahead, ahead]


def test_a_worksheet_whose_stages_give_the_final_age_is_not_left_out():
    assert doubts(finished(automatic("tw3c_rus"))) == ()


def test_a_citation_lapses_when_the_age_that_was_compared_is_amended(archive):
    first = signed(archive, draft(archive, automatic("greulich_pyle"), exposure_date=date(2025, 3, 14))).id
    second = signed(archive, draft(archive, automatic())).id
    assert case_of(archive, second).report().follow_up.visits[-1].gain.standard == "rus_chn"
    assert not case_of(archive, second).lapsed
    amend(archive, first, "Radius restaged")
    edit(archive, first, stages=CORRECTED.stages)
    signed(archive, first)
    assert case_of(archive, second).lapsed


def test_automatic_stages_never_feed_a_sites_fits(archive):
    twelve = finished(automatic())
    whole = confirmed(confirmed(twelve, "chn", "hamate", 8), "chn", "capitate", 7)
    ids = [draft(archive, each) for each in (automatic("chn"), twelve, whole)]
    assert confirmed_worksheets(archive) == ids[2:]
    *left_out, hand = hands_from_worksheets(archive, ids, Networks())
    assert all("left out" in str(each) for each in left_out)
    assert hand.stages == whole.stages["chn"]


def summary_of(staged):
    return summarise("file", Standing(Status.OK), staged and build_report(staged), "en")


def row_of(staged, folder):
    with spreadsheet(folder / "a.csv") as add:
        add(summary_of(staged))
    with (folder / "a.csv").open(encoding="utf-8-sig") as file:
        return next(csv.DictReader(file))


def structured(staged, folder):
    source = Source(write(folder / "source.dcm", dicom_bytes()))
    return next(iter(dicom_objects(source, radiograph(), staged, build_report(staged), b"%PDF", Settings())))


def test_json_the_csv_and_the_structured_report_give_the_same_stages(tmp_path):
    staged = summary_of(CORRECTED)["staged"]
    stages = dict.fromkeys(staged["rus_chn"]["stages"], 7) | {"radius": 8}
    assert list(staged) == ["chn", "rus_chn", "tw3_rus", "tw3c_rus"]
    assert staged["rus_chn"] == {"stages": stages, "total": 548, "age_months": 156.1, "interval_months": [150.1, 162.1]}
    row = row_of(CORRECTED, tmp_path)
    names = ("total", "age_months", "interval_low_months", "radius_stage", "ulna_stage", "confirmed_bones")
    assert [row[f"rus_chn_{name}"] for name in names] == ["548", "156.1", "150.1", "8", "7", "radius"]
    assert COLUMNS[44] == "wrist_months"
    report = structured(CORRECTED, tmp_path)
    own, final = group(report, "RUS-CHN"), group(report, "Final bone age")
    codes = ("RUS-CHN-TOTAL", "RUS-CHN-AGE", "RUS-CHN-LOW", "STAGE-RADIUS", "STAGE-PP3", "ORIGIN")
    assert [values(own, code) for code in codes] == [[548], [156.1], [150.1], [8], [7], ["ESTIMATE"]]
    assert values(own, "STAGE-ORIGIN") == ["READER", *["AUTOMATIC"] * 12]
    assert values(own, "STAGE-LABEL")[0] == "7(0)"
    assert [values(final, code) for code in ("85150-1", "REMARK")] == [["RUS-CHN"], ["BORDERLINE", "CUSTOMARY"]]


def test_what_is_not_staged_is_null():
    assert summary_of(None)["staged"] is summary_of(unscored())["staged"] is None
    assert set(summary_of(reading(20))["staged"].values()) == {None}
    own = summary_of(automatic(placed=NO_WRIST))["staged"]["rus_chn"]
    assert (own["stages"]["ulna"], own["stages"]["metacarpal_1"], own["total"], own["age_months"]) == (
        None,
        7,
        None,
        None,
    )


@pytest.mark.parametrize(("placed", "at_least"), [(NO_WRIST, True), (None, False)])
def test_every_export_marks_a_lower_limit(tmp_path, placed, at_least):
    fused = reading(205, 210, placed=placed)
    assert summary_of(fused)["is_lower_limit"] is at_least
    assert list(row_of(fused, tmp_path).items())[-1] == ("is_lower_limit", str(at_least))
    assert values(structured(fused, tmp_path), "COMPARATOR") == ["AT-LEAST"] * 2 * at_least


def test_there_is_no_lower_limit_without_an_age():
    assert summary_of(None)["is_lower_limit"] is summary_of(unscored())["is_lower_limit"] is None

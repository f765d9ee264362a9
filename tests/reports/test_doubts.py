"""What a report says of a spoiled image, a tight field and dates that cannot be trusted."""

from dataclasses import replace

import pytest

from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.geometry import Point
from di_desktop.domain.growth import GrowthInputs
from di_desktop.domain.patient import Sex
from di_desktop.domain.quality import Fault
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.reports.build import build_report
from tests.reports.readings import EXPOSURE, automatic, placement, reading, rescored, with_proposal


def without(*names):
    return replace(placement(), excluded=frozenset(names), outside=frozenset(names))


def said(messages):
    return " ".join(map(str, messages))


def striped(hand):
    return replace(hand, assessment=replace(hand.assessment, faults=(Fault.STRIPES, Fault.NOISE)))


def test_a_fault_of_the_image_is_named_and_no_joint_is_blamed_for_it():
    hand = rescored(reading(100), placement(), dip4=160)
    assert "A4" in said(build_report(hand).warnings)
    [warning] = map(str, build_report(striped(hand)).warnings)
    assert "stripes" in warning and "noise" in warning and "A4" not in warning


def test_a_joint_that_the_reader_moved_is_still_blamed():
    hand = rescored(reading(100), placement().with_centre("dip4", Point(1, 1)), dip4=160)
    assert "A4" in said(build_report(striped(hand)).warnings)


def test_rois_outside_the_field_are_no_change_of_the_readers():
    report = build_report(reading(100, placed=without("dip3", "dip2")))
    assert "Outside the image" in said(report.warnings) and "A3" in said(report.warnings)
    assert not report.changes and not report.placement.edited


def test_resetting_keeps_an_roi_outside_the_field_excluded():
    edited = replace(without("wrist"), excluded=frozenset({"dip3"})).with_centre("pip2", Point(1, 1))
    assert edited.edited == {"wrist", "dip3", "pip2"}
    assert edited.reset(INDEX) == without("wrist")


@pytest.mark.parametrize(("sex", "months", "last_plate"), [(Sex.MALE, 200, 228), (Sex.FEMALE, 176, 216)])
def test_fused_fingers_without_a_radius_give_only_a_lower_limit(sex, months, last_plate):
    growth = GrowthInputs(height_cm=165, height_date=EXPOSURE)
    whole = reading(months - 2, months + 4, sex, growth=growth)
    assert build_report(whole).verdict and not build_report(whole).final.is_lower_limit
    report = build_report(reading(months, months + 4, sex, placed=without("wrist"), growth=growth))
    assert str(report.headline).startswith("At least") and "lower limit" in said(report.warnings)
    assert (report.verdict, report.growth.figures.adult, report.interval_months[1]) == (None, None, last_plate)


def test_a_lower_limit_can_be_advanced_but_never_mature():
    report = build_report(reading(220, 150, placed=without("wrist")))
    assert (report.verdict.category, report.is_mature) == ("advanced", False)


def test_open_fingers_or_a_typed_age_are_no_lower_limit():
    assert not build_report(reading(150, placed=without("wrist"))).final.is_lower_limit
    typed = reading(200, placed=without("wrist"), final=FinalChoice(Origin.READER, months=204))
    assert not build_report(typed).final.is_lower_limit


def test_modified_dates_give_no_verdict_until_they_are_confirmed():
    growth = GrowthInputs(height_cm=140, height_date=EXPOSURE)
    confirmed = reading(150, 100, growth=growth)
    modified = replace(confirmed.study, dates_modified=True)
    report = build_report(replace(confirmed, header_study=modified, study=modified))
    assert (report.verdict, report.growth.figures.adult, report.bone_age_months) == (None, None, 150)
    assert "dates were modified" in said(report.warnings)
    report = build_report(replace(confirmed, header_study=modified))
    assert (report.verdict.category, report.warnings) == ("advanced", ()) and "dates confirmed" in said(report.changes)


def test_a_lower_limit_gives_no_gain_as_the_later_or_the_earlier_age():
    earlier = EarlierResult(EXPOSURE.replace(year=2024), 180)
    assert build_report(reading(200, 204), earlier=[earlier]).follow_up.visits[-1].gain
    for hand, prior in (
        (reading(200, 204, placed=without("wrist")), earlier),
        (reading(200, 204), replace(earlier, is_lower_limit=True)),
    ):
        section = build_report(hand, earlier=[prior]).follow_up
        assert section.visits[-1].gain is None and "At least" in said(row[2] for row in section.studies.rows)


def astray(standard):
    return with_proposal(rescored(automatic(standard), placement(), wrist=40))


@pytest.mark.parametrize("standard", ["rus_chn", "tw3_rus"])
def test_no_staged_age_rests_on_a_stray_roi_until_the_reader_stages_its_bones(standard):
    report = build_report(astray(standard))
    assert (report.final.standard, report.worksheets[standard].total) == ("greulich_pyle", None)
    assert "until the reader stages the bones at D2" in str(report.warnings[0])
    staged = confirmed(confirmed(astray(standard), standard, "radius", 6), standard, "ulna", 5)
    assert build_report(staged).final.standard == standard


@pytest.mark.parametrize("standard", ["chn", "rus_chn"])
def test_a_staged_age_that_a_fault_withholds_blames_no_joint(standard):
    hand = with_proposal(rescored(automatic(standard), placement(), wrist=40, carpus=40))
    report = build_report(striped(hand))
    assert report.final.standard == "greulich_pyle"
    assert "the image's fault" in said(report.warnings) and "D2" not in said(report.warnings)

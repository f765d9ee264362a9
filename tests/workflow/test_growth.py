from dataclasses import replace
from datetime import date

import pytest

from di_desktop.domain.errors import ProductError
from di_desktop.domain.growth import BodySize, GrowthInputs, GrowthReference
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies import growth
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import load
from di_desktop.workflow.studies.follow_up import link
from di_desktop.workflow.studies.signing import amend, withdraw
from tests.growth_cases import visit
from tests.reports.readings import EXPOSURE, born
from tests.workflow.day import correct, draft, edit, signed

LAST_YEAR = visit(12, 108, 120, height_cm=132.0, mother_cm=160.0, father_cm=176.0, reference=GrowthReference.CDC)
TODAY = visit(0, 120, 120, height_cm=138.0)
CARRIED, ALONE = ([132, 138], 174.5, "cdc_2000"), ([138], None, "who")


def shown(archive, record_id):
    found = case_of(archive, record_id).report().growth.figures
    return [each.height_cm for each in found.visits], found.target and found.target.cm, found.inputs.used_reference


def remeasured(archive, record_id, **changes):
    amend(archive, record_id, "Measured again")
    edit(archive, record_id, growth=replace(load(archive, record_id).reading.growth, **changes))
    signed(archive, record_id)


@pytest.fixture
def pair(archive):
    first, second = draft(archive, LAST_YEAR), draft(archive, TODAY)
    signed(archive, first)
    return first, second


def test_nothing_carries_over_until_the_records_are_linked(archive):
    first, second = draft(archive, LAST_YEAR, id="OLD"), draft(archive, TODAY)
    assert shown(archive, second) == ALONE
    link(archive, second, first, True)
    assert (shown(archive, second), load(archive, second).reading.growth) == (CARRIED, TODAY.growth)


@pytest.mark.parametrize(
    "part",
    [
        lambda archive, first, second: link(archive, second, first, False),
        lambda archive, first, second: withdraw(archive, first, "Dr Rao", "Wrong patient"),
        lambda archive, first, second: correct(archive, second, name="Other^Child", id="OTHER"),
    ],
)
def test_what_carried_over_leaves_a_draft_with_its_source(archive, pair, part):
    assert shown(archive, pair[1]) == CARRIED
    part(archive, *pair)
    assert shown(archive, pair[1]) == ALONE


def test_a_draft_follows_a_correction(archive, pair):
    remeasured(archive, pair[0], height_cm=131.0, mother_cm=162.0)
    assert shown(archive, pair[1]) == ([131, 138], 175.5, "cdc_2000")


def test_a_signed_report_keeps_what_it_cited_and_is_flagged_when_that_changes(archive, pair):
    first, second = pair
    signed(archive, second)
    remeasured(archive, first, weight_kg=28.0)
    assert case_of(archive, second).lapsed == ()
    remeasured(archive, first, height_cm=131.0)
    assert (shown(archive, second), len(case_of(archive, second).lapsed)) == (CARRIED, 1)
    link(archive, second, first, False)
    assert shown(archive, second) == CARRIED


def test_an_unsigned_visit_is_left_out_unless_the_signer_accepts_it(archive):
    draft(archive, LAST_YEAR)
    second = draft(archive, TODAY)
    assert "not signed" in str(case_of(archive, second).report().growth.visits.rows[0][0])
    signed(archive, second)
    assert shown(archive, second) == ALONE


def test_only_a_value_that_carried_over_is_remembered_as_emptied(archive, pair):
    emptied = growth.with_values(case_of(archive, pair[1]), TODAY.growth, mother_cm=None, menarche=None)
    assert emptied.cleared == ("mother_cm",)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (Settings(), "who"),
        (Settings(report_language="zh_CN"), "china_2005"),
        (Settings(standard="rus_chn"), "china_2005"),
    ],
)
def test_a_chinese_site_starts_on_china_2005(settings, expected):
    assert growth.started(GrowthInputs(), growth.site_reference(settings)).used_reference == expected
    assert growth.started(TODAY.growth, growth.site_reference(settings)) == TODAY.growth


@pytest.mark.parametrize(("cm", "is_stale"), [(138.0, False), (132.0, True)])
def test_the_headers_height_is_only_offered_and_is_marked_once_taken(archive, cm, is_stale):
    draft(archive, LAST_YEAR)
    study = replace(TODAY.study, patient_height_cm=cm)
    second = draft(archive, replace(TODAY, growth=GrowthInputs(), study=study, header_study=study))
    case = case_of(archive, second)
    offer = growth.header_offer(case)
    assert (case.report().growth.figures.height_cm, offer) == (None, growth.HeaderOffer(cm, None, is_stale))
    taken = edit(archive, second, growth=growth.with_offer(GrowthInputs(), offer, EXPOSURE)).reading.growth
    case = case_of(archive, second)
    assert str(case.report().growth.fields[0].value) == f"{cm} cm on 2026-03-14, from the file’s header"
    assert (growth.header_offer(case), growth.with_values(case, taken, height_cm=139.0).from_header) == (None, ())


@pytest.mark.parametrize(
    "size",
    [
        BodySize(EXPOSURE, 138),
        BodySize(date(2016, 3, 13), 50),
        BodySize(born(6)),
        BodySize(born(6), 1.35),
        BodySize(born(6), 135, 0),
    ],
)
def test_a_measurement_that_cannot_be_is_refused(size):
    with pytest.raises(ProductError):
        growth.with_size(TODAY, TODAY.growth, size)

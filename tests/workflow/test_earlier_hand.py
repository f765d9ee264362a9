from dataclasses import replace
from datetime import date

import pytest

from di_desktop.clinical.final_age import atlas_choice, final_age
from di_desktop.domain.errors import ProductError
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Origin
from di_desktop.reports.joints import joint_change_caution, joint_changes
from di_desktop.workflow.studies.earlier_hand import earlier_hand
from di_desktop.workflow.studies.follow_up import link
from di_desktop.workflow.studies.signing import amend, withdraw
from tests.reports.readings import placement, reading, rescored
from tests.workflow.day import correct, draft, edit, signed

LAST_YEAR = date(2025, 3, 14)


@pytest.mark.parametrize(
    "other", [{"name": "Okafor^David"}, {"id": "NEW", "name": "Other^Child"}, {"exposure_date": date(2027, 1, 1)}]
)
def test_only_a_linked_earlier_record_is_decoded(archive, other):
    stranger, today = draft(archive, **{"exposure_date": LAST_YEAR} | other), draft(archive)
    with pytest.raises(ProductError, match="no longer linked"):
        earlier_hand(archive, today, stranger)


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_a_hand_that_is_unlinked_or_withdrawn_is_no_longer_shown(archive, is_withdrawn):
    earlier, today = draft(archive, exposure_date=LAST_YEAR), draft(archive)
    signed(archive, earlier)
    assert earlier_hand(archive, today, earlier).reading.study.exposure_date == LAST_YEAR
    if is_withdrawn:
        withdraw(archive, earlier, "Dr Rao", "Wrong child")
    else:
        link(archive, today, earlier, False)
    with pytest.raises(ProductError, match="no longer linked"):
        earlier_hand(archive, today, earlier)


def test_the_signed_reading_is_shown_while_its_amendment_is_open(archive):
    earlier, today = draft(archive, exposure_date=LAST_YEAR), draft(archive)
    signed(archive, earlier)
    amend(archive, earlier, "A second look")
    edit(archive, earlier, findings="Not signed")
    assert earlier_hand(archive, today, earlier).reading.findings == ""


def test_joints_change_only_by_one_standard_and_where_both_were_scored():
    then, now = reading(100), rescored(reading(114), replace(placement(), excluded=frozenset({"ip1"})), wrist=120)
    changes = joint_changes(then, now)
    assert (changes["dip3"], changes["wrist"], changes["ip1"]) == ((100, 14), (100, 20), (100, None))
    girl = reading(100, sex=Sex.FEMALE)
    assert {change for _, change in joint_changes(girl, now).values()} == {None}
    assert (joint_change_caution(then, now), bool(joint_change_caution(girl, now))) == (None, True)


def test_an_age_from_the_boys_pictures_is_not_signed_for_a_girl(archive):
    record_id = draft(archive)
    final = final_age(edit(archive, record_id, final=atlas_choice(Sex.MALE, 138)).reading)
    assert (final.months, final.origin, final.is_by_atlas) == (138, Origin.READER, True)
    girl = reading(sex=Sex.FEMALE)
    correct(archive, record_id, sex=Sex.FEMALE)
    final = final_age(edit(archive, record_id, assessment=girl.assessment, found=girl.found).reading)
    assert (final.months, final.origin, final.is_by_atlas) == (126, Origin.NETWORKS, False)
    with pytest.raises(ProductError, match="final age"):
        signed(archive, record_id)


def test_no_change_is_given_from_a_joint_that_was_missed_or_an_age_that_is_a_lower_limit():
    then, now = reading(100), reading(114)
    scores = (replace(then.assessment.scores[0], is_off_joint=True), *then.assessment.scores[1:])
    missed = replace(then, assessment=replace(then.assessment, scores=scores))
    assert [joint_changes(missed, now)[name] for name in ("dip5", "dip4")] == [(100, None), (100, 14)]
    assert joint_changes(now, missed)["dip5"] == (114, None)
    fused = rescored(reading(210), replace(placement(), excluded=frozenset({"wrist"})))
    assert {change for _, change in joint_changes(now, fused).values()} == {None}

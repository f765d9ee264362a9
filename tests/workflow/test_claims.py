"""One window at a time works on a draft in a shared archive."""

from dataclasses import replace

import pytest

from di_desktop.domain.errors import ProductError
from di_desktop.records.errors import ConnectionLostError
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.claims import Claimant, ClaimedError, open_elsewhere, take_over
from di_desktop.workflow.studies.drafts import Drafts
from di_desktop.workflow.studies.editing import choose_frame, delete, load
from di_desktop.workflow.studies.follow_up import link
from di_desktop.workflow.studies.review import return_to_writer
from di_desktop.workflow.studies.scoring import rescore
from di_desktop.workflow.studies.signing import amend, discard_amendment, withdraw
from tests.reports.readings import unscored
from tests.workflow.day import Networks, draft, edit, score_all, signed
from tests.workflow.department import let_claims_lapse, submitted, trail


@pytest.fixture
def rao(department):
    return department.open("rao")


@pytest.fixture
def li(department):
    return department.open("li")


def test_nothing_of_a_study_that_is_open_elsewhere_can_be_changed(department, rao, li):
    record_id, other = draft(rao), draft(rao)
    signed(rao, record_id)
    before = amend(rao, record_id, "A typing error")
    assert (Claimant(rao).hold(record_id), Claimant(li).hold(record_id)) == (record_id, None)
    assert (case_of(li, record_id).claim.name, case_of(rao, record_id).claim) == ("Dr Rao", None)
    assert (open_elsewhere(li), open_elsewhere(rao)) == ({record_id: "Dr Rao"}, {})
    for attempt in (
        lambda: edit(li, record_id, findings="Mine"),
        lambda: edit(department.open("rao"), record_id, findings="From my other window"),
        lambda: choose_frame(li, record_id, 0),
        lambda: rescore(li, record_id, Networks()),
        lambda: link(li, record_id, other, is_same_child=False),
        lambda: signed(li, record_id),
        lambda: submitted(li, record_id),
        lambda: discard_amendment(li, record_id),
        lambda: withdraw(li, record_id, "", "Wrong"),
    ):
        with pytest.raises(ClaimedError, match="Dr Rao"):
            attempt()
    with pytest.raises(ProductError, match="Dr Rao has one of these studies open"):
        delete(department.open("admin"), [other, record_id])
    assert (load(li, record_id), load(li, other).id) == (before, other)


def test_a_claim_does_not_hold_up_the_scoring(department, rao):
    Claimant(rao).hold(record_id := draft(rao, unscored()))
    assert score_all(department.open("service")) == [record_id]
    assert load(rao, record_id).reading.assessment


def test_a_claim_ends_when_its_window_moves_on_or_stops_renewing_it(department, rao, li):
    first, second, window = draft(rao), draft(rao), Claimant(rao)
    window.hold(first)
    window.hold(second)
    assert open_elsewhere(li) == {second: "Dr Rao"}
    let_claims_lapse(department)
    assert (Claimant(li).hold(second), window.hold(second)) == (second, None)


def test_after_a_long_outage_an_onlooker_lets_the_holder_come_back(department, rao, li):
    record_id, holder, onlooker = draft(rao), Claimant(rao), Claimant(li)
    assert (holder.hold(record_id), onlooker.hold(record_id)) == (record_id, None)
    let_claims_lapse(department)
    department.server.stop()
    with pytest.raises(ConnectionLostError):
        onlooker.hold(record_id)
    department.server.start()
    assert (onlooker.hold(record_id), holder.hold(record_id)) == (None, record_id)


def test_writer_and_reviewer_hand_a_report_to_each_other_with_their_windows_open(department, rao, li):
    record_id, writer, reviewer = draft(rao), Claimant(rao), Claimant(li)
    writer.hold(record_id)
    shown = submitted(rao, record_id)
    windows = writer, Claimant(department.open("chen")), reviewer
    assert [window.hold(record_id) for window in windows] == [None, None, record_id]
    return_to_writer(li, record_id, shown, "Say more")
    assert [window.hold(record_id) for window in (reviewer, writer)] == [None, record_id]


def test_an_edit_that_comes_after_a_take_over_waits_for_its_author(rao, li):
    record_id, drafts, theirs = draft(rao), Drafts(rao), Claimant(li)
    Claimant(rao).hold(record_id)
    before = load(rao, record_id).reading
    drafts.note(record_id, before, replace(before, findings="Late"))
    take_over(li, record_id)
    edit(li, record_id, impression="Theirs")
    assert isinstance(drafts.store()[record_id], ClaimedError)
    theirs.hold(None)
    assert (list(drafts.store()), load(li, record_id).reading.findings) == ([record_id], "")
    drafts.take_over(record_id)
    stored = drafts.store(), load(li, record_id).reading.findings, load(li, record_id).reading.impression
    assert stored == ({}, "Late", "Theirs")
    assert trail(li, record_id)[0] == ("li", "taken_over rao")

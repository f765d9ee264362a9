"""Signing under a login, and required review."""

from datetime import date

import pytest

from di_desktop.domain.errors import NeedsInputError, ProductError
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.records.errors import NotAllowedError
from di_desktop.records.health import Health
from di_desktop.records.record import State
from di_desktop.settings.pacs import DimseServer, PacsSettings
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import ConflictError, delete, load, worklist_rows
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.review import approve, return_to_writer, take_back
from di_desktop.workflow.studies.sending import outbox_items, send
from di_desktop.workflow.studies.signing import amend, discard_amendment, history, withdraw
from tests.reports.readings import reading
from tests.workflow.day import correct, draft, edit, pdf_text, signed, state
from tests.workflow.department import approved, require_review, submitted, trail

WITH_PACS = Settings(pacs=PacsSettings(DimseServer("127.0.0.1", 11112, "PACS")))
"""These tests fill the outbox, and nothing empties it."""
LAST_YEAR = date(2025, 3, 14)


@pytest.fixture
def rao(department):
    require_review(department)
    return department.open("rao")


@pytest.fixture
def li(department):
    return department.open("li")


def test_the_login_signs_whatever_names_are_typed(department):
    chen = department.open("chen")
    signature = signed(chen, record_id := draft(chen)).signature
    assert (signature.signer, signature.login, signature.reviewer, signature.is_typed) == ("陈医生", "chen", "", False)
    assert "typed" not in history(chen, record_id)[0].text
    withdraw(department.open("li"), record_id, "Somebody else", "Wrong child")
    withdrawal = load(chen, record_id).signature.withdrawal
    assert (withdrawal.by, withdrawal.login) == ("Dr Li", "li")


def test_an_approved_report_has_both_names_and_times_and_is_sent_only_then(rao, li):
    record_id = draft(rao)
    with pytest.raises(NotAllowedError, match="requires review"):
        signed(rao, record_id, WITH_PACS)
    submission = submitted(rao, record_id, WITH_PACS).submission
    assert (state(li, record_id), history(li, record_id), outbox_items(li, record_id)) == (State.SUBMITTED, [], [])
    assert document_of(li, record_id, WITH_PACS).report.signature is None
    with pytest.raises(ProductError, match="Only a signed report"):
        send(rao, record_id, WITH_PACS)

    signature = approved(li, record_id, WITH_PACS).signature
    assert (signature.signer, signature.signed_at, signature.reviewer) == ("Dr Rao", submission.at, "Dr Li")
    assert signature.reviewed_at >= submission.at
    text = pdf_text(document_of(rao, record_id, WITH_PACS).pdf)
    assert [part for part in ("Dr Rao", "Dr Li", f"{signature.reviewed_at:%Y-%m-%d %H:%M}") if part not in text] == []
    assert (state(rao, record_id), len(outbox_items(rao, record_id))) == (State.SIGNED, 3)
    assert trail(rao, record_id) == [("rao", "submitted"), ("li", "signed version 1, approved")]


def test_only_another_person_with_the_role_reviews(department, rao, li):
    submitted(li, record_id := draft(li))
    for archive, cause in ((li, "another person"), (rao, "Only a reviewer"), (department.open("admin"), "reviewer")):
        with pytest.raises(NotAllowedError, match=cause):
            approved(archive, record_id)
        with pytest.raises(NotAllowedError, match=cause):
            return_to_writer(archive, record_id, load(li, record_id), "No")
    with pytest.raises(NotAllowedError, match="Only its writer"):
        take_back(rao, record_id, load(li, record_id))
    assert take_back(li, record_id, load(li, record_id)).submission is None


@pytest.mark.parametrize("editor", ["rao", "li"])
def test_an_edit_voids_the_submission_and_what_was_shown_is_never_approved(department, rao, li, editor):
    shown = submitted(rao, record_id := draft(rao))
    edit(department.open(editor), record_id, findings="Changed afterwards")
    assert state(li, record_id) is State.DRAFT
    assert trail(li, record_id)[1:] == [(editor, "changed findings"), (editor, "voided")]
    with pytest.raises(ProductError, match="does not await review"):
        approved(li, record_id)
    submitted(rao, record_id)
    with pytest.raises(ConflictError):
        approve(li, record_id, shown, Settings())
    with pytest.raises(ConflictError):
        return_to_writer(li, record_id, shown, "Too short")
    assert history(li, record_id) == []


def test_a_returned_report_keeps_the_reason_until_it_is_submitted_again(rao, li):
    shown = submitted(rao, record_id := draft(rao))
    with pytest.raises(ProductError, match="what to change"):
        return_to_writer(li, record_id, shown, " ")
    return_to_writer(li, record_id, shown, "Look at Daniel's radius")
    returned = edit(rao, record_id, findings="The radius is fused.").returned
    assert (returned.by, returned.reason) == ("Dr Li", "Look at Daniel's radius")
    assert worklist_rows(rao, [record_id])[0].is_returned
    assert submitted(rao, record_id).returned is None
    approved(li, record_id)
    assert "Daniel's radius" not in history(li, record_id)[0].text + str(trail(li, record_id))


def test_an_amendment_needs_review_and_the_signed_version_stands_meanwhile(rao, li):
    submitted(rao, record_id := draft(rao))
    approved(li, record_id)
    amend(rao, record_id, "A typing error")
    with pytest.raises(NotAllowedError):
        signed(rao, record_id)
    submitted(rao, record_id)
    assert discard_amendment(rao, record_id).submission is None
    amend(rao, record_id, "Another")
    edit(rao, record_id, findings="Corrected")
    submitted(rao, record_id)
    assert [each.reading.findings for each in history(li, record_id)] == [""]
    signature = approved(li, record_id).signature
    assert (signature.version, signature.reason, signature.reviewer) == (2, "Another", "Dr Li")


@pytest.mark.parametrize("reopen", [amend, lambda archive, record_id, reason: withdraw(archive, record_id, "", reason)])
def test_a_reviewed_report_is_reopened_by_its_writer_or_a_reviewer_alone(department, rao, li, reopen):
    chen, reviewer = department.open("chen"), department.open("solo")
    record_id = approved(li, submitted(rao, draft(rao)).id).id
    with pytest.raises(NotAllowedError, match="its writer or a reviewer"):
        reopen(chen, record_id, "Not mine")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(NotAllowedError, match="its writer or a reviewer"):
        patch.setattr("di_desktop.workflow.studies.signing.may_reopen", lambda *arguments: True)
        reopen(chen, record_id, "The server refuses it too")
    assert state(rao, record_id) is State.SIGNED
    reopen(reviewer, record_id, "Wrong child")
    assert state(rao, record_id) is not State.SIGNED


def test_a_window_without_a_pacs_queues_where_the_department_sends(department):
    rao, service = department.open("rao"), department.open("service")

    def queued():
        return outbox_items(rao, signed(rao, draft(rao)).id)

    service.write(lambda store: store.services.beat("one", Health("server")))
    assert queued() == []
    service.write(lambda store: store.services.beat("one", Health("server", has_pacs=True)))
    items = queued()
    assert len(items) == 3
    service.write(lambda store: (store.outbox.mark_sent(items[0]), store.services.leave("one")))
    assert len(queued()) == 3


def test_withdrawing_needs_no_review_and_voids_a_submitted_amendment(rao, li):
    submitted(rao, record_id := draft(rao))
    approved(li, record_id)
    amend(rao, record_id, "A typing error")
    submitted(rao, record_id)
    withdraw(rao, record_id, "", "Wrong child")
    assert load(li, record_id).submission is None


def test_writer_and_reviewer_each_confirm_an_unlikely_age(rao, li):
    record_id = draft(rao, unlikely := reading(66, 72, final=FinalChoice(Origin.READER, months=186.0)))
    for step, archive in ((submitted, rao), (approved, li)):
        with pytest.raises(NeedsInputError):
            step(archive, record_id)
        step(archive, record_id, confirmed=doubts(unlikely))
    assert state(li, record_id) is State.SIGNED


@pytest.mark.parametrize("is_accepted", [False, True])
def test_the_reviewer_sees_and_signs_the_earlier_results_that_the_writer_chose(rao, li, is_accepted):
    draft(rao, reading(114), exposure_date=LAST_YEAR)
    record_id = draft(rao)
    offered = case_of(rao, record_id).cited
    chosen = offered if is_accepted else ()
    submitted(rao, record_id, accepted=chosen)
    assert (len(offered), case_of(li, record_id).cited) == (1, chosen)
    approved(li, record_id)
    assert history(li, record_id)[0].earlier == chosen


def test_a_report_whose_earlier_result_has_changed_is_not_approved(rao, li):
    earlier, record_id = draft(rao, reading(114), exposure_date=LAST_YEAR), draft(rao)
    submitted(rao, record_id, accepted=case_of(rao, record_id).cited)
    correct(rao, earlier, id="Another child", name="Cole^Ann")
    with pytest.raises(ProductError, match="Return the report"):
        approved(li, record_id)


def test_a_report_that_was_taken_back_is_not_approved(rao, li):
    real = submitted(rao, record_id := draft(rao))
    take_back(rao, record_id, real)
    with pytest.raises(ProductError, match="does not await review"):
        approve(li, record_id, real, Settings())


def test_roles_are_enforced_below_the_window(department, rao):
    admin, record_id = department.open("admin"), draft(rao)
    for attempt in (lambda: edit(admin, record_id, findings="x"), lambda: submitted(admin, record_id)):
        with pytest.raises(NotAllowedError, match="only a reader"):
            attempt()
    with pytest.raises(NotAllowedError, match="administrator"):
        delete(rao, [record_id])
    delete(admin, [record_id])
    assert worklist_rows(rao, [record_id]) == []

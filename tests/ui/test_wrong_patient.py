"""What the window says and refuses where a report may be of the wrong child, or is not the one that was read."""

from dataclasses import replace
from datetime import date

import pytest
from PySide6.QtCore import Qt

from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.ui.dialogs.export import ExportDialog
from di_desktop.workflow.studies.signing import amend, history, withdraw
from tests.reports import readings
from tests.workflow.day import arrive, correct, edit, signed
from tests.workflow.test_sending import server

__all__ = ["server"]
LAST_YEAR = date(2025, 3, 14)


def catch_up(reader):
    reader.session.saving.sync()
    reader.settle()


def test_every_versions_true_state_is_shown_after_the_patient_was_corrected(start, networks, server):
    reader = start(networks, server.settings)
    reader.go_to(reader.add())
    reader.sign()
    reader.wait_until(lambda: reader.footer.endswith("3 of 3"))
    reader.command("amend")
    reader.fill_in(reason="Wrong child")
    assert reader.footer.endswith("Version 1 · Objects in the PACS: 3 of 3")
    reader.editor.edit(patient=replace(reader.reading.patient, name="Other^Child"))
    reader.command("sign")
    reader.dialog().ok.click()
    reader.wait_until(lambda: "administrator" in reader.texts(reader.dialog()))
    reader.click_button("Close")
    assert reader.footer.endswith("Version 2 · Not sent to the PACS\nVersion 1 · Remove it from the PACS")
    reader.wait_until(lambda: reader.window.status.outbox.text() == "To remove from the PACS: 3")
    reader.command("outbox")
    reader.settle()
    assert "Filed in the PACS under Okafor Daniel" in reader.dialog().detail.text()
    reader.click_button("This version has been removed")
    reader.wait_until(lambda: not reader.window.status.outbox.isVisible())
    reader.settle()
    assert (reader.dialog().table.topLevelItem(0).text(3), len(server.stored)) == ("Removed from the PACS", 3)


def test_the_same_image_under_two_patients_is_asked_about_before_signing(empty):
    first, _ = arrive(empty.session.archive, 1), arrive(empty.session.archive, 1, PatientName="Roe^Kim", PatientID="P2")
    empty.session.worklist.refresh()
    empty.go_to(first)
    empty.wait_until(lambda: "Roe Kim" in empty.alert and all("Check" in card for card in empty.cards))
    empty.command("sign")
    assert not empty.dialog().ok.isEnabled()
    empty.dialog().reject()
    empty.command("hide_identity")
    assert [part for part in ("Roe", "P2", "2014", "2025") if part in empty.alert] == []
    empty.window.alerts.answers["This patient’s"].click()
    empty.wait_until(lambda: not empty.alert)
    empty.sign()
    assert empty.stored().signature


def test_withdrawing_flags_the_reports_that_cite_it(empty):
    first, later = empty.add(readings.reading(110), exposure_date=LAST_YEAR), empty.add()
    for record_id in (first, later):
        signed(empty.session.archive, record_id)
    empty.go_to(first)
    empty.command("withdraw")
    empty.fill_in(signer="Dr Rao", reason="Wrong child")
    empty.wait_until(lambda: "cite the old result: 1" in empty.alert and "Check" in empty.cards[1])
    empty.window.alerts.answers["Dismiss"].click()
    empty.go_to(later)
    assert "2025-03-14 · 9 y 2 m" in empty.alert


@pytest.mark.parametrize("accepts", [False, True])
def test_signing_asks_before_it_cites_a_draft(reader, accepts):
    reader.add(readings.reading(110), exposure_date=LAST_YEAR)
    catch_up(reader)
    reader.command("sign")
    assert "2025-03-14 · 9 y 2 m" in reader.dialog().drafts.text()
    if accepts:
        reader.dialog().cites_drafts.click()
    reader.fill_in(signer="Dr Rao")
    assert bool(reader.editor.report.follow_up) is accepts


def test_enter_does_not_sign_an_unlikely_age(empty):
    empty.go_to(empty.add(readings.reading(66, 72, final=FinalChoice(Origin.READER, months=186.0))))
    empty.command("sign")
    dialog = empty.dialog()
    empty.type(dialog.signer, "Dr Rao")
    empty.qtbot.keyClick(dialog.signer, Qt.Key.Key_Return)
    assert (dialog.is_busy, "15 y 6 m, is far from the AI’s 5 y 6 m" in dialog.doubts.text()) == (False, True)
    dialog.is_checked.click()
    empty.fill_in(signer="Dr Rao")
    assert empty.stored().signature


def test_an_open_signing_dialog_does_not_sign_what_another_window_wrote(reader):
    reader.command("sign")
    dialog = reader.dialog()
    reader.type(dialog.signer, "Dr Rao")
    edit(reader.session.archive, reader.editor.record_id, findings="Theirs")
    catch_up(reader)
    dialog.accept()
    assert (dialog.is_busy, "has changed" in dialog.problem.text()) == (False, True)
    dialog.reject()
    reader.command("sign")
    assert "Theirs" in reader.dialog().free_text.toPlainText()


def test_an_open_withdrawal_does_not_take_a_version_signed_meanwhile(reader):
    archive, record_id = reader.session.archive, reader.editor.record_id
    reader.sign()
    reader.command("withdraw")
    dialog = reader.dialog()
    reader.type(dialog.reason, "Wrong age")
    amend(archive, record_id, "Mended")
    signed(archive, record_id)
    catch_up(reader)
    dialog.ok.click()
    reader.wait_until(lambda: "changed in the meantime" in dialog.problem.text())
    assert [each.signature.withdrawal for each in history(archive, record_id)] == [None, None]


@pytest.mark.parametrize("is_noticed", [True, False])
def test_the_patient_dialog_writes_only_what_was_changed_in_it(reader, is_noticed):
    reader.command("patient")
    dialog = reader.dialog()
    assert not dialog.dates_confirmed.isVisible()
    reader.type(dialog.accession, "NEW")
    reader.type(dialog.name, "Okafor^Danielle")
    correct(reader.session.archive, reader.editor.record_id, sex=Sex.FEMALE)
    if is_noticed:
        catch_up(reader)
        assert (dialog.sex.value, dialog.notice.isVisible()) == (Sex.FEMALE, True)
    dialog.accept()
    reader.settle()
    stored = reader.stored().reading
    assert (stored.patient.sex, stored.patient.name, stored.study.accession_number, reader.alert) == (
        Sex.FEMALE,
        "Okafor^Danielle",
        "NEW",
        "",
    )


def test_modified_dates_give_a_gain_once_the_reader_confirms_them(empty):
    shifted, typed = replace(readings.reading().study, dates_modified=True), (EarlierResult(LAST_YEAR, 114),)
    empty.go_to(empty.add(readings.reading(study=shifted, header_study=shifted, typed_earlier=typed)))
    for confirms in (False, True):
        empty.command("patient")
        dialog = empty.dialog()
        assert dialog.dates_confirmed.isVisible()
        if confirms:
            dialog.dates_confirmed.click()
        dialog.accept()
        empty.settle()
        assert empty.stored().reading.study.dates_modified is not confirms
        assert bool(empty.editor.report.follow_up.visits[-1].gain) is confirms


def test_signed_versions_show_no_date_or_description_of_a_hidden_child(reader):
    reader.editor.edit(typed_earlier=(EarlierResult(LAST_YEAR, 114),), findings="Daniel’s left hand")
    reader.sign()
    reader.command("hide_identity")
    reader.command("versions")
    shown = " ".join([reader.texts(reader.dialog()), reader.dialog().text.toPlainText(), reader.footer])
    assert "10 y 0 m" in shown
    assert [part for part in ("2025", "2026", str(date.today()), "Left hand PA", "Daniel") if part in shown] == []


def test_a_look_at_dicom_does_not_bring_the_identity_back_into_a_pdf(empty):
    dialog = ExportDialog(1, True, empty.window)
    for kind in ("dicom", "pdf"):
        dialog.kind.put(kind)
    assert dialog.anonymous.isChecked()


def test_two_names_of_one_child_are_settled_with_one_answer(empty):
    first, _ = arrive(empty.session.archive, 1), arrive(empty.session.archive, 1, PatientName="Doe^Samuel")
    empty.session.worklist.refresh()
    empty.go_to(first)
    empty.wait_until(lambda: "Doe Samuel" in empty.alert)
    empty.window.alerts.answers["Same child"].click()
    empty.wait_until(lambda: not empty.alert and not any("Check" in card for card in empty.cards))


def test_a_report_whose_prior_was_withdrawn_is_sent_only_after_a_question(start, networks, server):
    reader = start(networks, server.settings)
    first, later = reader.add(readings.reading(110), exposure_date=LAST_YEAR), reader.add()
    for record_id in (first, later):
        signed(reader.session.archive, record_id)
    withdraw(reader.session.archive, first, "Dr Rao", "Wrong child")
    reader.go_to(later)
    reader.command("send")
    reader.wait_until(lambda: "no longer stands" in reader.texts(reader.dialog()))
    assert server.stored == []
    reader.click_button("Send")
    reader.wait_until(lambda: reader.footer.endswith("3 of 3"))


def test_accepting_a_draft_asks_about_the_fall_since_then(reader):
    reader.add(readings.reading(170), exposure_date=LAST_YEAR)
    catch_up(reader)
    reader.command("sign")
    dialog = reader.dialog()
    assert dialog.ok.isEnabled()
    dialog.cites_drafts.click()
    assert ("has fallen from 14 y 2 m" in dialog.doubts.text(), dialog.ok.isEnabled()) == (True, False)
    dialog.is_checked.click()
    reader.fill_in(signer="Dr Rao")
    assert reader.stored().signature


def test_only_a_dicom_export_offers_to_include_corrected_identities(empty):
    dialog = ExportDialog(1, False, empty.window)
    assert dialog.despite_correction.isHidden()
    dialog.kind.put("dicom")
    assert (dialog.despite_correction.isHidden(), dialog.despite_correction.isChecked()) == (False, False)

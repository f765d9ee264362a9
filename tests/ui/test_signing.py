"""Signing, amending and withdrawing in the window, and a child's earlier studies."""

from dataclasses import replace
from datetime import date

from msgspec.structs import replace as with_settings
from PySide6.QtGui import QGuiApplication

from di_desktop.clinical.standards.chn import CHN
from di_desktop.networks.description import shipped_version
from di_desktop.workflow.exports.documents import document_of
from tests.reports import readings
from tests.workflow.day import pdf_text

LAST_YEAR = date(2025, 3, 14)


def test_signing_waits_for_the_rescore_and_needs_a_name(reader, networks):
    networks.may_answer.clear()
    reader.drag(reader.spot_of("pip3"), 60, 0)
    reader.command("sign")
    dialog = reader.dialog()
    assert (dialog.ok.isEnabled(), "still being scored" in dialog.problem.text()) == (False, True)
    networks.may_answer.set()
    reader.wait_until(dialog.ok.isEnabled)
    assert dialog.figure.text() == reader.headline != "10 y 0 m"
    dialog.ok.click()
    reader.wait_until(lambda: dialog.problem.text() == "Type your name.")
    reader.fill_in(signer="Dr Rao")
    assert (reader.stored().signature.signer, reader.editor.can_undo) == ("Dr Rao", False)


def test_signing_is_blocked_without_a_sex(empty):
    unsexed = replace(readings.reading().patient, sex=None)
    empty.show(readings.unscored(patient=unsexed))
    empty.settle()
    empty.command("sign")
    assert not empty.dialog().ok.isEnabled()


def test_a_signed_report_is_locked_and_exports_the_very_pdf_with_ordinary_permissions(reader, tmp_path):
    reader.sign()
    session = reader.session
    reader.editor.edit(findings="Too late")
    session.preferences.adopt(with_settings(session.preferences.settings, department="Renamed since"))
    reader.export(path := tmp_path / "signed.pdf")
    assert (
        path.read_bytes()
        == document_of(session.archive, reader.editor.record_id, session.preferences.settings).signed_pdf
    )
    assert reader.reading.findings == ""
    (tmp_path / "usual").touch()
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_an_amendment_can_be_discarded_and_each_version_read(reader):
    reader.sign()
    for findings in ("Discarded", "Kept"):
        reader.command("amend")
        reader.fill_in(reason="Typo")
        assert (reader.footer, reader.reading.findings) == ("Draft of version 2 · Saved", "")
        reader.editor.edit(findings=findings)
        if findings == "Discarded":
            reader.command("discard_amendment")
            reader.click_button("Discard")
            reader.wait_until(lambda: "Version 1" in reader.footer)
    reader.sign()
    reader.command("versions")
    dialog = reader.dialog()
    assert "Kept" in dialog.text.toPlainText()
    dialog.version.put(1)
    assert "Kept" not in dialog.text.toPlainText()


def test_a_withdrawn_report_says_so_everywhere(reader, tmp_path):
    reader.sign()
    reader.command("withdraw")
    reader.fill_in(reason="Wrong child")
    reader.command("copy")
    reader.export(tmp_path / "a.pdf")
    assert (reader.footer, "Withdrawn" in reader.cards[0]) == ("Withdrawn by Dr Rao", True)
    assert "Wrong child" in QGuiApplication.clipboard().text()
    assert "Wrong child" in pdf_text((tmp_path / "a.pdf").read_bytes())


def test_new_weights_change_a_reading_only_when_the_reader_asks(empty):
    empty.go_to(empty.add(readings.reading(126, findings="Mine")))
    assert empty.headline == "10 y 6 m"
    empty.command("rescore")
    empty.click_button("Score again")
    empty.wait_until(lambda: empty.headline == "10 y 0 m")
    empty.settle()
    stored = empty.stored().reading
    assert (stored.assessment.model_version, stored.findings) == (shipped_version(), "Mine")


def test_a_doubtful_earlier_study_is_cited_only_once_confirmed(reader):
    reader.add(readings.reading(108), exposure_date=LAST_YEAR, issuer="Elsewhere")
    reader.session.saving.sync()
    reader.settle()
    assert reader.editor.report.follow_up is None
    reader.answer("Compare")
    page = reader.window.panel.follow_up
    reader.wait_until(lambda: "Elsewhere" in reader.texts(page.questions))
    reader.click_button("Same child", page)
    reader.wait_until(lambda: "since 2025-03-14 (across model versions)" in reader.texts(page.visits))
    assert "1.0 ± 1.4 years" in reader.texts(reader.window.panel.summary)
    reader.command("hide_identity")
    reader.wait_until(lambda: "Linked" in reader.texts(page))
    assert [part for part in ("2025", "2026", "Okafor", "Elsewhere") if part in reader.texts(page)] == []
    reader.click_button("Another child", page)
    reader.wait_until(lambda: reader.editor.report.follow_up is None)


def test_a_typed_result_needs_its_standard_and_gives_no_gain_across_standards(reader):
    reader.command("page_follow_up")
    page = reader.window.panel.follow_up
    page.add.click()
    dialog = reader.dialog()
    for day, standard, problem in (("2026-03-14", None, "The date must"), ("2025-03-14", None, "Choose the standard")):
        reader.type(dialog.date, day)
        reader.type(dialog.years, "9")
        dialog.standard.put(standard)
        dialog.accept()
        assert dialog.problem.text().startswith(problem)
    dialog.standard.put(CHN.key)
    dialog.accept()
    reader.settle()
    assert [visit.gain for visit in reader.editor.report.follow_up.visits] == [None, None]
    assert [result.months for result in reader.stored().reading.typed_earlier] == [108]
    reader.click_button("Remove", page)
    assert reader.editor.report.follow_up is None


def test_an_own_age_that_is_incomplete_is_not_signed_as_the_networks(reader):
    reader.command("page_conclusion")
    reader.type(reader.window.panel.conclusion.years, "10.6")
    reader.command("sign")
    assert (reader.dialog().ok.isEnabled(), "incomplete" in reader.dialog().problem.text()) == (False, True)


def test_signing_says_that_a_report_names_nobody(empty):
    empty.go_to(empty.add(name="", id=""))
    empty.command("sign")
    assert [part in empty.texts(empty.dialog()) for part in ("IM1", "names no patient")] == [True, True]


def test_the_signed_versions_close_when_another_study_opens(reader):
    reader.sign()
    reader.command("versions")
    reader.dialog()
    reader.go_to(reader.add(name="Other^Child"))
    assert QGuiApplication.modalWindow() is None


def test_a_report_signed_while_the_identity_is_hidden_bears_it(reader):
    reader.command("hide_identity")
    reader.sign()
    assert "Okafor" in pdf_text(
        document_of(reader.session.archive, reader.editor.record_id, reader.session.preferences.settings).pdf
    )

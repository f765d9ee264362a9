"""Two real windows on one PostgreSQL."""

from contextlib import closing

import pytest
from PySide6.QtGui import QGuiApplication

from di_desktop.records.health import Health
from di_desktop.records.record import State
from di_desktop.settings.preferences import Settings, load_settings
from di_desktop.workflow.studies.claims import open_elsewhere, take_over
from di_desktop.workflow.studies.editing import load
from tests.relay import Relay
from tests.reports import readings
from tests.ui.department import Workstation, workstation  # noqa: F401
from tests.ui.driver import StandIn
from tests.workflow.day import draft, edit
from tests.workflow.department import let_claims_lapse, require_review, submitted


@pytest.fixture
def study(department):
    return draft(department.open("service"))


@pytest.fixture
def on_study(workstation, study):  # noqa: F811
    """Starts a window on the study. It does not poll, so only the server's notifications bring it news."""

    def started(login, **settings):
        window = workstation(login, **settings)
        window.session._polling.setInterval(3_600_000)
        window.go_to(study)
        return window

    return started


def test_a_report_is_written_returned_submitted_again_and_approved(department, on_study):
    require_review(department)
    writer = on_study("rao")
    writer.write("Too short")
    writer.submit()
    assert (writer.footer, writer.enabled("sign", "return_report")) == ("Awaiting review · Dr Rao", ["return_report"])

    reviewer = on_study("li")
    pane = reviewer.window.worklist
    reviewer.add(name="Cole^Ann", id="Another")
    reviewer.wait_until(lambda: len(reviewer.cards) == 2)
    assert pane.to_review.text() == "Awaiting review: 1"
    pane.to_review.click()
    reviewer.settle()
    assert (len(reviewer.cards), "Dr Rao has submitted" in reviewer.notice) == (1, True)
    writer.wait_until(lambda: "open elsewhere (Dr Li" in writer.notice)
    reviewer.hand_back("Describe the radius")

    writer.wait_until(lambda: writer.notice == "Returned by Dr Li: Describe the radius")
    writer.wait_until(lambda: "Returned" in writer.cards[0])
    writer.write(", now longer")
    writer.submit()
    reviewer.approve()
    writer.wait_until(lambda: writer.footer.startswith("✓ Version 1 · Dr Rao · Dr Li"))
    assert (writer.stored().reading.findings, writer.alert, reviewer.alert) == ("Too short, now longer", "", "")
    assert [(who, what) for who, _, what in writer.trail()] == [
        ("Dr Rao · rao", "Opened"),
        ("Dr Rao · rao", "Changed: Findings"),
        ("Dr Rao · rao", "Submitted for review"),
        ("Dr Li · li", "Opened"),
        ("Dr Li · li", "Returned to the writer"),
        ("Dr Rao · rao", "Changed: Findings"),
        ("Dr Rao · rao", "Submitted for review"),
        ("Dr Li · li", "Signed: Version 1, Approved as reviewer"),
    ]


def test_an_edit_after_submitting_is_said_to_void_it_and_can_be_undone(department, on_study):
    require_review(department)
    writer = on_study("rao")
    writer.submit()
    writer.write("x")
    writer.settle()
    assert ("out of review" in writer.alert, writer.stored().submission, writer.editor.can_undo) == (True, None, True)


def test_a_report_that_changes_under_the_open_dialog_is_not_approved(department, study, on_study):
    require_review(department)
    submitted(rao := department.open("rao"), study)
    reviewer = on_study("li")
    reviewer.command("sign")
    dialog = reviewer.dialog()
    assert dialog.ok.isEnabled()
    take_over(rao, study)
    edit(rao, study, findings="Unseen")
    submitted(rao, study)
    reviewer.wait_until(lambda: reviewer.reading.findings == "Unseen" and reviewer.editor.record.submission)
    assert (dialog.ok.isEnabled(), "has changed" in dialog.problem.text()) == (False, True)


def test_a_study_that_is_open_elsewhere_is_read_only_until_taken_over(department, on_study):
    first, second = on_study("rao"), on_study("chen")
    assert ("open elsewhere (Dr Rao" in second.notice, "Open: Dr Rao" in second.cards[0]) == (True, True)
    assert (second.editor.is_editable, second.enabled("sign", "patient", "rescore")) == (False, [])
    first.write("Mine")
    second.wait_until(lambda: second.reading.findings == "Mine")
    second.take_over()
    first.wait_until(lambda: "has been taken over (陈医生" in first.notice)
    assert (first.editor.is_editable, first.alert, second.notice) == (False, "", "")
    second.quit()
    first.wait_until(lambda: "has left it again" in first.notice)
    assert first.editor.is_editable


def test_a_crashed_windows_claim_lapses(department, study, on_study):
    take_over(department.open("chen"), study)
    reader = on_study("rao")
    assert not reader.editor.is_editable
    let_claims_lapse(department)
    reader.session._polling.setInterval(100)
    reader.wait_until(lambda: reader.editor.is_editable)
    reader.settle()
    assert open_elsewhere(department.open("li")) == {study: "Dr Rao"}


@pytest.mark.parametrize("crash", [False, True])
def test_edits_made_while_the_server_is_away_are_saved_when_it_returns(department, study, on_study, crash):
    writer, onlooker = on_study("rao"), on_study("li")
    department.server.stop(crash)
    writer.wait_until(lambda: "out of reach" in writer.notice)
    writer.write("Written offline")
    writer.wait_until(lambda: writer.footer == "Not saved yet")
    writer.command("copy")
    assert "Written offline" in QGuiApplication.clipboard().text()
    writer.settle()
    assert (writer.alert, onlooker.alert, len(writer.cards), writer.editor.is_editable) == ("", "", 1, True)
    department.server.start()
    onlooker.wait_until(lambda: onlooker.reading.findings == "Written offline")
    writer.wait_until(lambda: (writer.notice, writer.footer) == ("", "Draft · Saved"))
    assert {"Changed: Findings", "Exported: Copied text"} <= {what for _, _, what in writer.trail()}


@pytest.mark.parametrize(("answer", "kept"), [("Take it back and save them", "Late"), ("Discard the edits…", "")])
def test_edits_that_missed_a_take_over_wait_for_their_author(department, study, on_study, answer, kept):
    writer = on_study("rao")
    take_over(li := department.open("li"), study)
    writer.editor.edit(findings="Late")  # The window has not heard of it yet.
    writer.wait_until(lambda: "Dr Li took this study over" in writer.alert and not writer.editor.is_editable)
    assert (writer.reading.findings, load(li, study).reading.findings, writer.footer) == ("Late", "", "Not saved")
    writer.click_button(answer, writer.window.alerts)
    if not kept:
        writer.click_button("Discard")
    writer.wait_until(lambda: not writer.alert)
    writer.settle()
    assert (writer.reading.findings, load(li, study).reading.findings) == (kept, kept)
    assert writer.editor.is_editable == bool(kept)


def test_a_silent_network_is_told_loses_no_edit_and_lets_the_window_quit(department, study, start, monkeypatch):
    with closing(Relay(department.server.port)) as relay:
        monkeypatch.setenv("PGPASSWORD", department.password)
        window = start(StandIn(), Settings(database=relay.url(department, "rao")))
        writer = Workstation(window.qtbot, window.shell)
        writer.settle()
        writer.go_to(study)
        relay.cut()
        writer.write("Written offline")
        writer.wait_until(lambda: "out of reach" in writer.notice)
        relay.mend()
        writer.wait_until(lambda: (writer.notice, writer.footer) == ("", "Draft · Saved"))
        assert (load(department.open("li"), study).reading.findings, writer.alert) == ("Written offline", "")
        relay.cut()
        writer.wait_until(lambda: "out of reach" in writer.notice)
        writer.quit()


def test_a_workstation_needs_no_pacs_of_its_own_and_reopens_only_its_own_reports(department, study, on_study):
    require_review(department)
    department.open("service").write(lambda store: store.services.beat("one", Health("server", has_pacs=True)))
    submitted(department.open("rao"), study)
    reviewer, other = on_study("li"), on_study("chen")
    reviewer.approve()
    other.wait_until(lambda: other.footer.startswith("✓"))
    reviewer.wait_until(lambda: reviewer.window.panel.footer.delivery.text() == "Objects in the PACS: 0 of 3")
    names = ["amend", "withdraw", "send"]
    assert (reviewer.enabled(*names), other.enabled(*names)) == (names, ["send"])


def test_roles_show_and_an_administrators_rules_reach_the_other_window(department, study, on_study):
    reader, admin = on_study("rao", standard="chn"), on_study("admin")
    names = "sign", "patient", "delete", "whole_trail", "trail", "take_over"
    assert (reader.enabled(*names), admin.enabled(*names)) == (["sign", "patient", "trail"], list(names[2:5]))
    assert admin.window.status.user.text() == "Ms Okafor · Administrator"
    reader.command("department")
    assert not reader.dialog().ok.isEnabled()
    reader.dialog().reject()
    admin.command("department")
    (dialog := admin.dialog()).requires_review.setChecked(True)
    dialog.standard.put("rus_chn")
    dialog.ok.click()
    reader.wait_until(lambda: reader.window.panel.footer.sign.text() == "Submit for review…")
    assert (reader.session.preferences.settings.standard, load_settings().standard) == ("rus_chn", "greulich_pyle")

    reader.quit()
    admin.command("delete")
    admin.click_button("Delete")
    admin.wait_until(lambda: not admin.cards)
    assert admin.trail("whole_trail")[-1] == ("Ms Okafor · admin", f"Study {study}, deleted", "Deleted")


def test_an_arrival_is_listed_and_scored_without_a_key(department, workstation):  # noqa: F811
    reader = workstation("rao")
    reader.session._polling.setInterval(3_600_000)
    draft(department.open("service"), readings.unscored(fits=None))
    reader.wait_until(lambda: reader.cards and reader.session.worklist.entry(0).state is State.DRAFT)


def test_one_reader_sees_nothing_of_all_this_but_has_a_trail(reader):
    window = reader.window
    widgets = window.department, window.status.user, window.worklist.to_review, window.panel.footer.hand_back
    commands = [window.commands[name] for name in ("take_over", "department", "return_report")]
    assert [each for each in (*widgets, *commands) if each.isVisible()] == []
    assert window.worklist.states.findText("Awaiting review") == -1
    reader.sign()
    trail = Workstation(reader.qtbot, reader.shell).trail("whole_trail")
    assert [what for _, _, what in trail] == ["Opened", "Signed: Version 1"]

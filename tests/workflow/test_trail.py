"""The audit trail, on both engines."""

import getpass
from datetime import timedelta

import pytest

from di_desktop.records.errors import NotAllowedError
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.from_archive import export_csv, export_dicom, export_pdfs
from di_desktop.workflow.studies import trail as module
from di_desktop.workflow.studies.editing import delete
from di_desktop.workflow.studies.signing import amend, discard_amendment, withdraw
from di_desktop.workflow.studies.trail import Output, note_export, note_opened, trail_page
from tests.records.builders import archive_on_both_engines  # noqa: F401
from tests.reports.readings import unscored
from tests.workflow.day import correct, draft, edit, signed
from tests.workflow.department import trail


def actions(archive, record_id=None):
    return [action for _, action in trail(archive, record_id)]


def test_a_studys_whole_life_is_recorded_and_outlives_it_without_the_patient(archive, tmp_path):
    record_id, settings = draft(archive), Settings()
    note_opened(archive, record_id)
    edit(archive, record_id, findings="Daniel's hand")
    signed(archive, record_id)
    for steps in (
        export_pdfs(archive, [record_id], tmp_path, settings),
        export_dicom(archive, [record_id], tmp_path, settings),
        export_csv(archive, [record_id], tmp_path / "ages.csv", settings),
    ):
        assert [step.failure for step in steps] == [None]
    amend(archive, record_id, "Okafor is misspelt")
    correct(archive, record_id, name="Okafor^David")
    discard_amendment(archive, record_id)
    withdraw(archive, record_id, "Dr Rao", "Not Daniel")
    delete(archive, [record_id])
    assert actions(archive) == [
        *("opened", "changed findings", "signed version 1", "exported pdf", "exported dicom", "exported csv"),
        *("amended version 1", "changed patient", "discarded", "withdrawn", "deleted"),
    ]
    page = trail_page(archive, record_id)
    assert page.rows == {}
    assert {entry.name for entry in page.entries} == {"Dr Rao" if archive.user else getpass.getuser()}


def test_typing_makes_one_entry_for_each_field_in_a_sitting(archive, monkeypatch):
    record_id = draft(archive)
    for _ in range(3):
        note_opened(archive, record_id)
    for length in range(1, 6):
        edit(archive, record_id, findings="x" * length)
        edit(archive, record_id, impression="x" * length)
    assert actions(archive, record_id) == ["opened", "changed findings", "changed impression"]
    note_export(archive, record_id, Output.COPY)
    edit(archive, record_id, findings="After the copy")
    monkeypatch.setattr(module, "_ONE_SITTING", timedelta(seconds=-1))
    edit(archive, record_id, findings="Much later")
    assert actions(archive, record_id)[3:] == ["exported copy", "changed findings", "changed findings"]


def test_only_what_was_exported_is_recorded_also_when_the_export_is_stopped(archive, tmp_path):
    ids = [draft(archive), draft(archive), draft(archive, unscored())]
    steps = export_csv(archive, ids, tmp_path / "ages.csv", Settings())
    next(steps)
    steps.close()
    assert [step.record_id for step in export_pdfs(archive, ids[2:], tmp_path, Settings()) if step.failure] == ids[2:]
    assert [actions(archive, each) for each in ids] == [["exported csv"], [], []]


def test_the_trail_is_read_page_by_page(archive, monkeypatch):
    monkeypatch.setattr(module, "PAGE", 2)
    record_id = draft(archive)
    for output in (Output.PDF, Output.PRINT, Output.FAMILY_PAGE):
        note_export(archive, record_id, output)
    first = trail_page(archive, record_id).entries
    rest = trail_page(archive, record_id, first[-1].id).entries
    assert [[entry.detail for entry in page] for page in (first, rest)] == [["family_page", "print"], ["pdf"]]


def test_an_export_during_an_outage_is_recorded_afterwards(department, monkeypatch):
    rao = department.open("rao")
    record_id = draft(rao)
    department.server.stop()
    note_export(rao, record_id, Output.PRINT)
    department.server.start()
    monkeypatch.setattr(module, "_LATE", timedelta(0))
    ((login, action),) = trail(rao, record_id)
    assert (login, action.startswith("exported print, at 20")) == ("rao", True)


def test_two_users_are_told_apart_and_only_an_administrator_sees_the_whole(department):
    rao, li = department.open("rao"), department.open("li")
    record_id = draft(rao)
    for archive in (rao, li, rao):
        edit(archive, record_id, findings=str(len(trail(archive, record_id))))
    assert trail(department.open("admin")) == [(login, "changed findings") for login in ("rao", "li", "rao")]
    with pytest.raises(NotAllowedError):
        trail_page(li, None)

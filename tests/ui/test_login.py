"""Choosing a shared archive, and logging in to it. Nothing falls back to this computer's archive unasked."""

import pytest
from PySide6.QtWidgets import QApplication

from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import load_settings, save_settings
from di_desktop.ui.dialogs.login import LoginDialog


@pytest.fixture
def log_in(qtbot, themed, department):
    def shown(settings):
        save_settings(settings)
        qtbot.addWidget(dialog := LoginDialog(settings))
        dialog.show()
        answered(dialog)
        dialogs.append(dialog)
        return dialog

    def answered(dialog):
        qtbot.waitUntil(lambda: dialog.ok.isEnabled() or dialog.archive is not None, timeout=60_000)

    dialogs, shown.answered = [], answered
    yield shown
    for dialog in dialogs:
        if dialog.archive:
            dialog.archive.close()
    assert not archive_folder().exists()


def test_a_password_file_needs_no_typing(department, log_in):
    dialog = log_in(department.settings("li"))
    assert (dialog.isVisible(), dialog.archive.user.name) == (False, "Dr Li")


def test_a_password_is_asked_for_refused_if_wrong_and_never_stored(department, log_in, monkeypatch, home):
    monkeypatch.setenv("PGPASSFILE", str(home / "none"))
    dialog = log_in(department.settings())
    assert "Enter your login and password" in dialog.problem.text()
    dialog.login.setText("rao")
    for password in ("wrong", department.password):
        assert dialog.archive is None
        dialog.password.setText(password)
        dialog.ok.click()
        log_in.answered(dialog)
        assert dialog.archive or "refused the login rao" in dialog.problem.text()
    assert (dialog.archive.user.login, load_settings()) == ("rao", department.settings())


def test_a_server_that_is_away_can_be_tried_again(department, log_in):
    department.server.stop()
    dialog = log_in(department.settings("rao"))
    assert (dialog.archive, dialog.isVisible(), "cannot be reached" in dialog.problem.text()) == (None, True, True)
    department.server.start()
    dialog.ok.click()
    log_in.answered(dialog)
    assert dialog.archive.user.login == "rao"


def test_another_schema_version_is_refused_and_leaving_needs_consent(department, log_in):
    department.sql("SET ROLE boneage_owner; UPDATE about SET format = format + 1")
    dialog = log_in(settings := department.settings("rao"))
    assert (dialog.archive, "release" in dialog.problem.text()) == (None, True)
    dialog.leave.click()
    assert (dialog.isVisible(), load_settings()) == (True, settings)
    (leave,) = (each for each in QApplication.activeModalWidget().buttons() if each.text() == "Leave")
    leave.click()
    assert (dialog.isVisible(), dialog.settings.database, load_settings().database) == (False, None, None)


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        (" postgresql://localhost/ages ", "postgresql://localhost/ages"),
        ("postgresql://rao:secret@localhost/ages", None),
        ("localhost", None),
    ],
)
def test_the_settings_take_an_address_but_no_password(empty, typed, saved):
    empty.command("settings")
    (dialog := empty.dialog()).pages[0].database.setText(typed)
    dialog.accept()
    assert load_settings().database == saved
    assert saved or "without a password" in dialog.problem.text()

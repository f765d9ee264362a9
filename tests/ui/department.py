"""Windows on a shared archive, worked as a writer and a reviewer work them."""

import pytest

from tests.ui.driver import Driver, StandIn


class Workstation(Driver):
    """Several can be open at once. A dialog is modal to all of them, so finish one before you open the next."""

    @property
    def notice(self):
        return self.window.department.text.text()

    @property
    def findings(self):
        return self.window.panel.conclusion.texts["findings"]

    def enabled(self, *names):
        return [name for name in names if self.window.commands[name].isEnabled()]

    def write(self, text):
        """Types on in the findings, and does not wait for the archive."""
        self.focus()
        self.command("page_conclusion")
        self.qtbot.keyClicks(self.findings, text)

    def submit(self):
        self._finish("Submit for review…")

    def approve(self):
        self._finish("Approve…")

    def hand_back(self, reason):
        self.focus()
        self.command("return_report")
        self.fill_in(reason=reason)

    def take_over(self):
        self.focus()
        self.click_button("Take over…", self.window.department)
        self.click_button("Take over")
        self.wait_until(lambda: self.editor.is_editable)
        self.settle()

    def trail(self, command="trail"):
        """Opens the audit trail, and returns each entry's user, study and action, oldest first."""
        self.command(command)
        entries = (dialog := self.dialog()).entries
        self.wait_until(entries.topLevelItemCount)
        items = [entries.topLevelItem(row) for row in reversed(range(entries.topLevelItemCount()))]
        lines = [(item.text(1), item.text(3), item.text(4)) for item in items]
        dialog.reject()
        return lines

    def _finish(self, step):
        """Presses F9 once it takes this step, and confirms whatever the dialog doubts."""
        sign = self.window.commands["sign"]
        self.wait_until(lambda: sign.isEnabled() and sign.text() == step)
        self.focus()
        self.command("sign")
        dialog = self.dialog()
        self.wait_until(lambda: dialog.ok.isEnabled() or dialog.is_checked.isVisible())
        dialog.is_checked.setChecked(True)
        dialog.ok.setFocus()
        self.fill_in()


@pytest.fixture
def workstation(department, start):
    """Starts a window for one of the department's logins. The keywords are its other settings."""

    def started(login, analyser=None, **settings):
        window = start(analyser or StandIn(), department.settings(login, **settings))
        window.settle()
        return Workstation(window.qtbot, window.shell)

    return started

"""Shows the rules that a shared archive sets for every workstation. An administrator changes them here."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.records.department import Role
from di_desktop.reports.wording import STANDARD_NAMES
from di_desktop.ui.common.fields import Choice
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, column, form, ok_and_cancel
from di_desktop.ui.state.department import Department
from di_desktop.workflow.site.rules import Rules


class RulesDialog(Dialog):
    def __init__(self, department: Department, shown: Rules, parent: QWidget) -> None:
        super().__init__(parent, tr("The department’s rules"), least_width=520)
        self._department, self._shown = department, shown
        self.requires_review = QCheckBox(tr("Every report needs a reviewer’s approval"))
        self.requires_review.setChecked(shown.requires_review)
        self.standard = Choice({each: say(name) for each, name in STANDARD_NAMES.items()}, shown.standard)
        self.problem, buttons = Text(tone="muted"), ok_and_cancel(self)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        scope = Text(tr("These hold for every window and service that uses the department’s archive."), "muted")
        fields = form((tr("Review"), self.requires_review), (tr("The site’s standard"), self.standard))
        self.setLayout(column(scope, fields, self.problem, None, buttons, margin=14, spacing=10))
        may_change = department.has_role(Role.ADMINISTRATOR)
        for widget in (self.requires_review, self.standard, self.ok):
            widget.setEnabled(may_change)
        self.problem.put("" if may_change else tr("Only an administrator can change them."))

    def accept(self) -> None:
        self.ok.setEnabled(False)
        rules = Rules(self.requires_review.isChecked(), self.standard.value)
        done = partial(self.done, self.DialogCode.Accepted)
        task = self._department.set_rules(rules, self._shown, done, self._failed)
        self.finished.connect(lambda: task.cancel())

    def _failed(self, error: ProductError) -> None:
        self.ok.setEnabled(True)
        self.problem.put(say(error.message), "warning")

"""Shows a job's progress, in a dialog or in the status bar."""

from PySide6.QtWidgets import QProgressBar, QWidget

from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, link_button, row
from di_desktop.ui.state.jobs import Jobs


class JobProgress(QWidget):
    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.text, self._bar, self.stop = Text(wrap=False), QProgressBar(textVisible=False), link_button(tr("Stop"))
        self._bar.setFixedWidth(120)
        self.stop.clicked.connect(jobs.stop)
        self.setLayout(row(self.text, self._bar, self.stop))
        jobs.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        job = self._jobs.current
        self.setVisible(job is not None)
        if job:
            self.text.setText(f"{say(job.label)}  {job.done} / {job.total}" if job.total else say(job.label))
            self._bar.setRange(0, job.total)
            self._bar.setValue(job.done)
            self.stop.setEnabled(not job.stop.is_set())

"""The row for stepping through the atlas. Run alone, it prints the figures of the real window."""

import json
import time
from contextlib import closing
from statistics import median

from PySide6.QtWidgets import QApplication

from di_desktop.settings.folders import SAMPLE
from di_desktop.settings.preferences import Settings
from di_desktop.ui.app import Shell
from di_desktop.ui.common.theme import apply_theme
from di_desktop.ui.shell.session import Session
from tests.benchmarks.figures import figures_of, ms, row, seconds

TARGET = 0.05


def rows(effort):
    figures = figures_of("atlas")
    measured = f"whole hand {ms(figures['whole'])}, all 17 joints {ms(figures['joints'])}"
    row("Stepping through the atlas, to the painted picture", measured, "50 ms", max(figures.values()) <= TARGET)


def run_for(duration):
    end = time.perf_counter() + duration
    while time.perf_counter() < end:
        QApplication.processEvents()
        time.sleep(0.005)


def step(window):
    """Returns the median step from the youngest picture to the oldest. Each is read from its file."""
    times = []
    while window.comparison.can_step(-1):
        window.commands["younger"].trigger()
    run_for(0.3)
    while window.comparison.can_step(1):
        times.append(seconds(lambda: (window.commands["older"].trigger(), QApplication.processEvents())))
    return median(times)


def measure():
    apply_theme(QApplication([]))
    with closing(Session(Settings(device="cpu"))) as session:
        window, deadline = Shell(session).window, time.perf_counter() + 120
        window.resize(1600, 1000)
        session.start([SAMPLE])
        while not (session.editor.report and session.editor.report.final):
            assert time.perf_counter() < deadline, "the sample was not scored"
            run_for(0.1)
        run_for(2)  # The PDF writer is imported meanwhile.
        for name in ("compare_atlas", "next_roi"):
            window.commands[name].trigger()
        whole = step(window)
        window.commands["all_joints"].trigger()
        return {"whole": whole, "joints": step(window)}


if __name__ == "__main__":
    print(json.dumps(measure()))

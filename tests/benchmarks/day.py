"""Works the real window through a long day, in a process of its own, and prints its figures."""

import json
import os
import shutil
import sys
import time
import traceback
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from di_desktop.records.record import State
from di_desktop.settings.folders import HOME_VARIABLE
from di_desktop.settings.preferences import Settings, save_settings
from di_desktop.ui import app
from di_desktop.workflow.studies.editing import worklist_rows
from tests.benchmarks.figures import FULL, QUICK, seconds
from tests.benchmarks.radiographs import TEN_MEGAPIXEL_ROWS, studies
from tests.ui.driver import Driver

EFFORT = {"full": FULL, "quick": QUICK}[sys.argv[1]]
HOME = Path(os.environ[HOME_VARIABLE])
FOLDERS = 5
LEFT = Qt.MouseButton.LeftButton


class Bot:
    """Stands in for pytest-qt, which looks too seldom to time anything."""

    mousePress, mouseMove, mouseRelease = map(staticmethod, (QTest.mousePress, QTest.mouseMove, QTest.mouseRelease))

    def waitUntil(self, condition, timeout):
        loop, looking = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        looking.timeout.connect(lambda: condition() and loop.quit())
        looking.start()
        QTimer.singleShot(5 * timeout, loop, lambda: loop.exit(1))
        assert loop.exec() == 0, "the window did not get there"


def pause(reader, duration):
    end = time.perf_counter() + duration
    reader.wait_until(lambda: time.perf_counter() > end)


def until_shown(reader, act):
    """Returns the time from an act to the painted result."""

    def work():
        act()
        reader.wait_until(lambda: not (reader.session.opening.is_busy or reader.session.scoring.is_busy))
        QApplication.processEvents()

    duration = seconds(work)
    assert reader.editor.report.final
    return duration


@contextmanager
def watching_for(stalls):
    beats, heart = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    yield
    heart.stop()
    stalls.append(max(later - earlier for earlier, later in pairwise([*beats, time.perf_counter()])))


def frame(reader, start, tool="window"):
    viewer, times = reader.window.viewer, []
    viewer.tool = tool
    QTest.mousePress(viewer, LEFT, pos=start)
    for step in range(10 * EFFORT.repeats):
        spot = start + QPoint(8 + step, -8 - step)
        times.append(seconds(lambda spot=spot: (QTest.mouseMove(viewer, spot), viewer.repaint())))
    QTest.mouseRelease(viewer, LEFT, pos=spot)
    reader.settle()
    viewer.reset_view()
    return median(times)


def drop(reader, step):
    viewer, start, before = reader.window.viewer, reader.spot_of("wrist"), reader.reading.assessment
    QTest.mousePress(viewer, LEFT, pos=start)
    QTest.mouseMove(viewer, end := start + QPoint(step, step))
    duration = until_shown(reader, lambda: QTest.mouseRelease(viewer, LEFT, pos=end))
    assert reader.reading.assessment != before
    reader.settle()
    return duration


def on_a_large_image(reader):
    reader.open(*studies(HOME / "large", 1, TEN_MEGAPIXEL_ROWS))
    reader.wait_until(lambda: "di_desktop.reports.pdf" in sys.modules)  # the last of the imports in the background
    pause(reader, 1)
    drops = [drop(reader, step) for step in (6, -6) * EFFORT.repeats]
    frames = {tool: frame(reader, QPoint(30, 200), tool) for tool in ("window", "zoom", "pan")}
    return {"drop": median(drops), "frames": frames | {"ROI": frame(reader, reader.spot_of("wrist"))}}


def through_the_worklist(reader):
    session, stalls, steps, memory = reader.session, [], [], []
    for number in range(FOLDERS):
        known, folder = set(session.worklist.ids), HOME / f"day{number}"
        count = len(studies(folder, EFFORT.studies // FOLDERS))
        with watching_for(stalls):
            reader.open(folder)
        shutil.rmtree(folder)
        new = [record_id for record_id in session.worklist.ids if record_id not in known]
        assert [line.state for line in worklist_rows(session.archive, new)] == [State.DRAFT] * count
        reader.go_to(new[0])
        for place, record_id in enumerate(new[1:]):
            pause(reader, 0.3 if place < 2 else 0)
            duration = until_shown(reader, lambda: reader.command("next_record"))
            assert reader.editor.record_id == record_id
            steps += [duration] * (place < 2)
        memory.append(psutil.Process().memory_info().rss)
    return {"importing": max(stalls), "next": median(steps), "memory": memory}


def exporting(reader):
    stalls = []
    for kind in ("pdf", "dicom"):
        (folder := HOME / kind).mkdir()
        reader.command("export_records")
        dialog = reader.dialog()
        dialog.kind.put(kind)
        dialog.accept()
        reader.save_as(folder)
        with watching_for(stalls):
            reader.settle()
        assert any(folder.iterdir())
    return {"exporting": max(stalls)}


class Worked(app.Shell):
    def __init__(self, session):
        super().__init__(session)
        self.window.resize(1600, 1000)
        QTimer.singleShot(100, self.work)

    def work(self):
        reader = Driver(Bot(), self)
        try:
            print(json.dumps(on_a_large_image(reader) | through_the_worklist(reader) | exporting(reader)))
        except Exception:  # The window would put it in a dialog, and wait.
            traceback.print_exc()
            QApplication.exit(1)
        else:
            QApplication.exit(0)


save_settings(Settings(device="cpu"))
app.Shell = Worked
sys.exit(app.run([]))

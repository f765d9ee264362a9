import pytest
from PySide6.QtWidgets import QApplication

from di_desktop.settings.preferences import Settings
from di_desktop.ui.app import Shell
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import set_language
from di_desktop.ui.theme import apply_theme
from tests.pacs.servers import isolated_network, orthanc, ring, start_orthanc  # noqa: F401
from tests.reports import readings
from tests.ui.driver import Driver, StandIn


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)


@pytest.fixture
def start(qtbot, themed):
    drivers = []

    def started(analyser, settings=None):
        shell = Shell(Desk(settings or Settings(), lambda device: analyser))
        if not shell.desk.memory.contains("worklist"):  # the offscreen platform's screen is too narrow for it
            shell.window.commands["worklist"].setChecked(True)
        shell.window.resize(1350, 700)
        with qtbot.waitActive(shell.window):
            shell.window.activateWindow()
        shell.desk.start([])
        drivers.append(Driver(qtbot, shell))
        return drivers[-1]

    yield started
    for driver in drivers:
        while dialog := QApplication.activeModalWidget():
            dialog.done(0)  # one that is saving would refuse to close
        driver.desk.close()
        driver.window.hide()
        driver.window.deleteLater()
    set_language("en")


@pytest.fixture
def networks():
    return StandIn()


@pytest.fixture
def empty(start, networks):
    """A window with no study."""
    yield start(networks)
    networks.may_answer.set()


@pytest.fixture
def reader(empty):
    """A window on a boy of 10 years, scored at 10 years."""
    empty.show(readings.unscored(fits=None))
    empty.settle()
    return empty

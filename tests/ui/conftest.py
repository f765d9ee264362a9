import pytest
from PySide6.QtWidgets import QApplication

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.domain.staging import StageProposal
from di_desktop.settings.preferences import Settings, save_settings
from di_desktop.ui.app import Shell
from di_desktop.ui.common.language import set_language
from di_desktop.ui.common.theme import apply_theme
from di_desktop.ui.shell.session import Session
from tests.pacs.servers import isolated_network, orthanc, ring, start_orthanc  # noqa: F401
from tests.reports import readings
from tests.ui.archive_watch import watch
from tests.ui.driver import Driver, StandIn


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)


@pytest.fixture
def start(qtbot, themed):
    """Starts a window. The test fails if the window uses the archive on the GUI thread."""
    drivers = []

    def started(analyser, settings=None):
        save_settings(settings := settings or Settings())
        shell = Shell(Session(settings, lambda device: analyser))
        if not shell.session.window_state.contains("worklist"):  # the offscreen platform's screen is too narrow for it
            shell.window.commands["worklist"].setChecked(True)
        shell.window.resize(1350, 700)
        with qtbot.waitActive(shell.window):
            shell.window.activateWindow()
        drivers.append(Driver(qtbot, shell))
        drivers[-1].queries_on_gui_thread = watch(shell.session.archive)
        shell.session.start([])
        return drivers[-1]

    yield started
    for driver in drivers:
        while dialog := QApplication.activeModalWidget():
            dialog.done(0)  # one that is saving would refuse to close
        driver.session.close()
        driver.window.hide()
        driver.window.deleteLater()
    set_language("en")
    assert [place for driver in drivers for place in driver.queries_on_gui_thread] == []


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


@pytest.fixture
def staged(networks):
    """Networks that propose each bone's seventh RUS-CHN stage, and doubt it for metacarpal I and distal phalanx V."""

    def odds(bone):
        near = (0.3, 0.4, 0.3) if bone in ("metacarpal_1", "distal_phalanx_5") else (0.15, 0.8, 0.05)
        return (0,) * 5 + near + (0,) * (len(RUS_CHN.stage_labels(bone)) - 8)

    networks.proposal = StageProposal({bone: odds(bone) for bone in RUS_CHN.bones}, dict.fromkeys(STAGING, 8.0))
    return networks

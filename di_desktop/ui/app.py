"""Starts the window, and ends it cleanly."""

import ctypes
import platform
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from traceback import walk_tb
from types import TracebackType

from PySide6.QtCore import QLocale, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from di_desktop.domain.errors import ProductError
from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.service.threads import explained
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.logs import start_logging
from di_desktop.settings.preferences import Settings, load_settings, save_settings, settings_path
from di_desktop.ui.common.language import set_language
from di_desktop.ui.common.theme import apply_theme
from di_desktop.ui.common.widgets import show_error
from di_desktop.ui.shell.main_window import MainWindow
from di_desktop.ui.shell.session import Session

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class Shell(QObject):
    """Holds the window, and builds it anew around the same session when its language changes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._reported: set[object] = set()
        self.window = self._built()
        self.window.show()
        session.preferences.language_changed.connect(self._rebuild, Qt.ConnectionType.QueuedConnection)

    def report_uncaught(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Shows an error in a dialog once and then in the bar, since one in painting would open many dialogs."""
        explanation, place = explained(error), tuple((frame.f_code, line) for frame, line in walk_tb(trace))[-1:]
        if (kind, place) in self._reported:
            self.session.notifications.fail(explanation)
        else:
            self._reported.add((kind, place))
            QTimer.singleShot(0, self, lambda: show_error(self.window, explanation))
            self.session.saving.sync()

    def _built(self) -> MainWindow:
        set_language(self.session.preferences.settings.window_language)
        return MainWindow(self.session)

    def _rebuild(self) -> None:
        self.window.remember_layout()
        old, self.window = self.window, self._built()
        self.window.show()
        old.hide()
        old.deleteLater()


def _return_freed_images() -> None:
    """Has glibc give freed images back. It would keep them in a heap for each thread: 200 MB after a few dozen."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 8 << 20)
        mallopt(_M_TRIM_THRESHOLD, 32 << 20)


def starting_settings(locale: QLocale) -> Settings:
    """Loads the settings. The very first start on a Chinese system makes Chinese the language."""
    if locale.language() == QLocale.Language.Chinese and not (settings_path().exists() or archive_folder().exists()):
        save_settings(Settings(window_language="zh_CN", report_language="zh_CN"))
    return load_settings()


def _open_session(settings: Settings) -> Session | None:
    """Opens the archive that the settings name, and no other. Returns None if the reader gives up logging in."""
    if settings.database is None:
        return Session(settings)
    from di_desktop.ui.dialogs.login import LoginDialog

    set_language(settings.window_language)
    dialog = LoginDialog(settings)
    return Session(dialog.settings, archive=dialog.archive) if dialog.exec() else None


def run(paths: Sequence[Path]) -> int:
    start_logging()
    _return_freed_images()
    sys.setswitchinterval(0.001)  # Each of Qt's calls into Python waits this long for a busy worker.
    if sys.platform == "win32":  # The colours are our own, and Qt aborts if a system cannot say what its are.
        QApplication.setDesktopSettingsAware(False)
    application = QApplication(["di-desktop"])
    application.setApplicationName(PRODUCT_NAME)
    application.setDesktopFileName("di-desktop")
    apply_theme(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler never runs inside Qt's loop.
    try:
        session = _open_session(starting_settings(QLocale.system()))
    except ProductError as error:
        show_error(None, error).exec()
        return 1
    if session is None:
        return 1
    shell = Shell(session)
    sys.excepthook = shell.report_uncaught
    QTimer.singleShot(0, lambda: session.start([Path(path) for path in paths]))
    try:
        return application.exec()
    finally:
        session.close()

"""Notices where the window's code uses the archive on the GUI thread."""

import sys
import threading
from traceback import walk_stack


def watch(archive):
    """Returns a set that gathers those places. A test's own use of the archive does not count, nor does closing it."""
    places = set()

    class Watched(type(archive)):
        def __getattribute__(self, name):
            if threading.current_thread() is threading.main_thread():
                places.update(_place_in_window(sys._getframe(1)))
            return super().__getattribute__(name)

    archive.__class__ = Watched
    return places


def _place_in_window(innermost):
    for frame, _ in walk_stack(innermost):
        module = frame.f_globals.get("__name__", "")
        if module.startswith("di_desktop.ui."):
            return {f"{module}.{frame.f_code.co_qualname}"} - {"di_desktop.ui.shell.session.Session.close"}
        if module.startswith("tests."):
            break
    return set()

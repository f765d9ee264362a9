"""Runs `di-desktop [PATH...]`, which opens the window."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from di_desktop.cli.language import worded
from di_desktop.cli.patterns import expanded
from di_desktop.domain.errors import ProductError
from di_desktop.domain.identity import PRODUCT_NAME, product_version
from di_desktop.domain.messages import msg


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help=worded(msg("an image, folder, DICOMDIR or zip file")))
    add("--version", action="store_true", help=worded(msg("show the version and exit")))


def run(arguments: Namespace) -> int:
    if arguments.version:
        print(PRODUCT_NAME, product_version())
        return 0
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        # Qt would abort, and advise installing the program again.
        raise ProductError(msg("There is no display for the window. di-desktop assess reads images without one."))
    from di_desktop.ui import app

    return app.run(expanded(arguments.paths))

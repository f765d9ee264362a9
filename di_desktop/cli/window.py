"""`di-desktop [PATH...]`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from di_desktop.domain.identity import PRODUCT_NAME, product_version


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="an image, folder, DICOMDIR or zip file")
    parser.add_argument("--version", action="store_true", help="show the version and exit")


def run(arguments: Namespace) -> int:
    if arguments.version:
        print(PRODUCT_NAME, product_version())
        return 0
    from di_desktop.ui import app

    return app.run(arguments.paths)

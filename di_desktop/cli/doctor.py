"""`di-desktop doctor`."""

import platform
from argparse import ArgumentParser, Namespace
from importlib import import_module
from itertools import chain
from pkgutil import walk_packages

import di_desktop
from di_desktop.cli.language import worded
from di_desktop.domain.identity import PRODUCT_NAME, product_version
from di_desktop.domain.messages import Message, msg


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = worded(
        msg(
            "It prints nothing about a patient, and connects only to the department's database if one is set. "
            "Exits 0 if all is well, 1 if not."
        )
    )


def run(arguments: Namespace) -> int:
    from di_desktop.cli.terminal import output
    from di_desktop.workflow.site.doctor import finding, findings

    output(f"{PRODUCT_NAME} {product_version()}, Python {platform.python_version()}, {platform.platform()}")
    is_well = True
    for each in chain([finding(msg("Libraries"), _libraries)], findings()):
        mark = msg("ok") if each.is_well else msg("FAULT")
        output(worded(msg("[{mark}] {part}: {text}", mark=mark, part=each.part, text=each.text)))
        is_well &= each.is_well
    return 0 if is_well else 1


def _libraries() -> Message:
    """Imports every module. Most load on first use, so a missing library would otherwise show during work."""
    lacks_torch = False
    for module in walk_packages(di_desktop.__path__, "di_desktop."):
        if not module.name.startswith("di_desktop.training"):
            try:
                import_module(module.name)
            except ModuleNotFoundError as error:
                if error.name != "torch":
                    raise
                lacks_torch = True
    if lacks_torch:
        return msg("All load, those of the window and for the PACS too. Torch, which only a GPU needs, is left out.")
    return msg("All load, those of the window and for the PACS too.")

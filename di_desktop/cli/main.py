"""`di-desktop`: the window, or one of the commands.

A command is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`. It imports what is
slow inside `run`, so that help shows at once.
"""

import os
import sys
from argparse import ArgumentError, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from io import TextIOWrapper
from os.path import lexists

from di_desktop.cli.language import translate_argparse, worded
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg

COMMANDS = {
    "assess": msg("read bone ages without the window"),
    "audit": msg("compare the automatic ages with the signed ones"),
    "backup": msg("copy the archive into one file"),
    "database": msg("set up a department's shared archive"),
    "doctor": msg("check the installation, and say how to mend it"),
    "restore": msg("bring the archive back from a backup"),
    "serve": msg("receive, score and send without the window"),
    "status": msg("show the service's health and counts"),
}
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    translate_argparse()
    name = words.pop(0) if words and words[0] in COMMANDS else "window"
    command, parser = import_module(f"di_desktop.cli.{name}"), _parser(name)
    command.add_arguments(parser)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console's code page may lack a patient's name.
    try:
        if name == "window" and words:
            _check_spelling(words[0])
        return int(command.run(parser.parse_intermixed_args(words)))
    except ArgumentError as error:
        parser.error(str(error))
    except ProductError as error:
        from di_desktop.cli.terminal import tell

        tell(error.message)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # Whoever read the output has left, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        _tell_unexpected(error)
        return 1


def _check_spelling(word: str) -> None:
    """Refuses a mistyped command, which would open the window and import the paths after it."""
    close = get_close_matches(word.lower(), [*COMMANDS, "--help"], cutoff=0.75)
    if close and word.isalpha() and not lexists(word):
        question = msg("there is no command {word}; did you mean {close}?", word=word, close=close[0])
        raise ArgumentError(None, worded(question))


def _tell_unexpected(error: Exception) -> None:
    """Logs and tells of an unexpected error, without its own text, which may name a child."""
    import logging

    from di_desktop.cli.terminal import tell
    from di_desktop.settings.folders import log_folder
    from di_desktop.settings.logs import start_logging

    start_logging()
    logging.getLogger(__name__).error("unexpected", exc_info=error)
    tell(
        msg(
            "An unexpected error ({kind}) stopped the command. Run di-desktop doctor; the log is in {path}.",
            kind=type(error).__name__,
            path=log_folder(),
        )
    )


def _parser(name: str) -> ArgumentParser:
    if name in COMMANDS:
        return ArgumentParser(prog=f"di-desktop {name}", description=worded(COMMANDS[name]).capitalize())
    commands = (f"  {command:<11} {worded(purpose)}" for command, purpose in COMMANDS.items())
    return ArgumentParser(
        prog="di-desktop",
        usage="di-desktop [PATH ...] | COMMAND [--help] ...",
        description=worded(
            msg("Doctor Imitator reads bone age from hand radiographs.\nWithout a command it opens its window.")
        ),
        epilog="\n".join([worded(msg("commands:")), *commands]),
        formatter_class=RawDescriptionHelpFormatter,
    )

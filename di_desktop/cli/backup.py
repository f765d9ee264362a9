"""`di-desktop backup FILE`."""

from argparse import ArgumentParser, Namespace
from datetime import datetime
from pathlib import Path

from di_desktop.cli.interruption import interruptible
from di_desktop.cli.language import worded
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.settings.preferences import load_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = worded(msg("The window may stay open. The backup holds patient data and is not encrypted."))
    parser.add_argument(
        "file", type=Path, metavar="FILE", help=worded(msg("a new file, or a folder to put a dated one in"))
    )


def refuse_if_shared() -> None:
    """Refuses to go on with the file that this computer used before, which would pass for the department's archive."""
    if load_settings().database:
        raise ProductError(
            msg(
                "This computer uses a department's shared archive. Its administrator backs that up with PostgreSQL's "
                "pg_dump, and restores it with pg_restore. Nothing was changed."
            )
        )


def run(arguments: Namespace) -> int:
    from di_desktop.cli.terminal import tell
    from di_desktop.records.backup import back_up
    from di_desktop.settings.folders import archive_folder

    refuse_if_shared()
    target = arguments.file
    if target.is_dir():
        target /= f"di-desktop-{datetime.now():%Y%m%d-%H%M%S}.sqlite"
    with interruptible():
        back_up(archive_folder(), target)
    tell(msg("The archive has been copied to {path} and the copy checked.", path=target))
    return 0

"""`di-desktop restore FILE`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from di_desktop.cli.backup import refuse_if_shared
from di_desktop.cli.interruption import interruptible
from di_desktop.cli.language import worded
from di_desktop.domain.messages import msg


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = worded(msg("Close the window first. The present archive is moved aside, not deleted."))
    parser.add_argument("file", type=Path, metavar="FILE", help=worded(msg("a file that `di-desktop backup` wrote")))


def run(arguments: Namespace) -> int:
    from di_desktop.cli.terminal import tell
    from di_desktop.records.archive import Archive
    from di_desktop.records.backup import restore
    from di_desktop.settings.folders import archive_folder

    refuse_if_shared()
    with interruptible():
        former = restore(arguments.file, archive_folder())
    tell(msg("The archive has been restored from {path}.", path=arguments.file))
    if former:
        tell(msg("The one that it replaces is kept in {path}. Delete that once you no longer need it.", path=former))
    with closing(Archive(archive_folder())) as archive:
        archive.check()  # A damaged image is told of, but is no reason to withhold the other records.
    return 0

"""`di-desktop serve`."""

import os
import signal
from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from pathlib import Path
from time import sleep

from di_desktop.cli.language import worded
from di_desktop.domain.messages import Message, msg

_ENDINGS = ("SIGTERM", "SIGINT", "SIGBREAK")
_PAUSE_SECONDS = 0.2


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = worded(msg("It runs until Ctrl+C or SIGTERM, and prints nothing about a patient."))
    parser.add_argument(
        "--watch", type=Path, metavar="DIR", help=worded(msg("also take the files that appear in this folder"))
    )


def run(arguments: Namespace) -> int:
    endings: list[int] = []
    for each in signal.Signals:
        if each.name in _ENDINGS:  # The imports take a second, in which the service may be stopped already.
            signal.signal(each, lambda number, frame: endings.append(number))

    from di_desktop.records.archive import open_archive
    from di_desktop.service.unattended import UnattendedService
    from di_desktop.settings.logs import start_logging
    from di_desktop.settings.preferences import load_settings
    from di_desktop.workflow.site.serving import check_setup

    start_logging()
    settings = load_settings()
    remarks = check_setup(settings, arguments.watch)
    with (
        closing(open_archive(settings)) as archive,
        closing(UnattendedService(archive, settings, arguments.watch)) as service,
    ):
        service.told.subscribe(_tell)
        for remark in (msg("The service has started."), *remarks):
            _tell(remark)
        service.start()
        while not endings:
            if service.is_stuck:
                _tell(msg("One image has held up the scoring for ten minutes. The service ends, to be started again."))
                os._exit(1)  # A thread cannot be stopped. The next start counts this against the image.
            sleep(_PAUSE_SECONDS)
    _tell(msg("The service has stopped."))
    return 0


def _tell(message: Message) -> None:
    from di_desktop.cli.terminal import tell

    with suppress(OSError):  # A log on a full disk, or a closed terminal, must not stop the work.
        tell(message)

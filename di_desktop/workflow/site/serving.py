"""Checks a service's set-up before it starts, for the faults that waiting cannot mend."""

import os
from pathlib import Path

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.imaging.reader import check_encoding
from di_desktop.pacs.interface import PacsError
from di_desktop.pacs.network import tls_context
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.pacs import WebServer
from di_desktop.settings.preferences import Settings
from di_desktop.settings.secret_files import require_private


def check_setup(settings: Settings, folder: Path | None) -> list[Message]:
    """Raises ProductError if the service cannot work. Returns remarks on a set-up that may not be meant."""
    pacs, server = settings.pacs, settings.pacs.server
    check_encoding(settings.undeclared_encoding)
    if folder:
        _check_folder(folder)
    for tls in (server.tls if server else None, pacs.listener.tls if pacs.listener.enabled else None):
        if tls:
            tls_context(tls)
            if tls.certificate:
                require_private(Path(tls.key or tls.certificate))
    if isinstance(server, WebServer) and server.authentication != "none":
        _check_secret(server)
    remarks = {
        msg("The listener is off and no folder is watched, so nothing is received."): not (
            folder or pacs.listener.enabled
        ),
        msg("No PACS is set up, so no preliminary result is sent."): pacs.send_preliminary and server is None,
    }
    return [remark for remark, holds in remarks.items() if holds]


def _check_folder(folder: Path) -> None:
    try:
        os.scandir(folder).close()
    except OSError as error:
        raise ProductError(
            msg("The folder {path} cannot be watched ({cause}).", path=folder, cause=error.strerror)
        ) from error
    if archive_folder().resolve().is_relative_to(folder.resolve()):
        raise ProductError(msg("The folder {path} holds the archive itself. Watch another one.", path=folder))


def _check_secret(server: WebServer) -> None:
    from di_desktop.pacs.secrets import load_secret  # keyring is slow to import.

    missing = ProductError(
        msg("The service has no secret for the PACS. Put it in a file, and name that in secret_file.")
    )
    try:
        if not load_secret(server):
            raise missing
    except PacsError as error:
        raise (error if server.secret_file else missing) from None

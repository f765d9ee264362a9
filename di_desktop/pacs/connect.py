"""From the settings to a PACS. The network libraries load on first use."""

from typing import TYPE_CHECKING

from di_desktop.domain.messages import msg
from di_desktop.pacs.interface import Pacs, PacsError
from di_desktop.settings.pacs import DimseServer, PacsSettings

if TYPE_CHECKING:
    from di_desktop.pacs.dimse.listener import Listener


def connect(settings: PacsSettings, listener: "Listener | None" = None, secret: str | None = None) -> Pacs:
    """Opens no connection yet: each call makes its own.

    Pass the listener if there is one, because a C-MOVE arrives on its port. `secret` stands in for the keyring's
    password or token, to test one before it is saved.
    """
    if settings.server is None:
        raise PacsError(msg("No PACS is set up. Enter its address in the settings."))
    if isinstance(settings.server, DimseServer):
        from di_desktop.pacs.dimse.client import DimsePacs

        return DimsePacs(settings, settings.server, listener)
    from di_desktop.pacs.web.client import WebPacs

    return WebPacs(settings.server, settings.timeout_seconds, secret)

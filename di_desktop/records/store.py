"""The queries that a piece of work in the archive can make."""

from datetime import datetime
from typing import TYPE_CHECKING

from di_desktop.records.department import User

if TYPE_CHECKING:
    from sqlalchemy import Connection


class Store:
    """Gives access to the archive for the length of one call of `Archive.read` or `Archive.write`."""

    def __init__(self, connection: "Connection", user: User | None = None, window: str = "") -> None:
        from di_desktop.records.queries import (  # slow to import
            arrivals,
            audit,
            claims,
            links,
            outbox,
            pixels,
            records,
            site,
            trail,
            unattended,
            versions,
            worklist,
        )

        self._connection = connection
        self.user, self.window = user, window
        self.records = records.Records(connection)
        self.worklist = worklist.Worklist(connection)
        self.versions = versions.Versions(connection)
        self.outbox = outbox.Outbox(connection)
        self.links = links.Links(connection)
        self.pixels = pixels.Pixels(connection)
        self.unread_headers = pixels.UnreadHeaders(connection)
        self.arrivals = arrivals.Arrivals(connection)
        self.audit = audit.Audit(connection)
        self.site = site.Site(connection)
        self.trail = trail.Trail(connection, user)
        self.claims = claims.Claims(connection, user)
        self.preliminaries = unattended.Preliminaries(connection)
        self.attempts = unattended.Attempts(connection)
        self.watched = unattended.Watched(connection)
        self.services = unattended.Services(connection)

    def now(self) -> datetime:
        """Returns the database's time. A shared archive refuses a signature that is dated by another clock."""
        from di_desktop.records.queries.clock import now  # slow to import

        return now(self._connection)

"""The queries that a piece of work in the archive can make."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlalchemy import Connection


class Store:
    """Gives access to the archive for the length of one call of `Archive.read` or `Archive.write`."""

    def __init__(self, connection: "Connection") -> None:
        from di_desktop.records.queries import links, outbox, pixels, records, versions, worklist  # slow to import

        self.records = records.Records(connection)
        self.worklist = worklist.Worklist(connection)
        self.versions = versions.Versions(connection)
        self.outbox = outbox.Outbox(connection)
        self.links = links.Links(connection)
        self.pixels = pixels.Pixels(connection)
        self.unread_headers = pixels.UnreadHeaders(connection)

"""Brings an older archive up to date with the Alembic scripts in `migrations/`."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

MIGRATIONS = Path(__file__).with_name("migrations")
"""Alembic reads the scripts as files, so this folder is no package, and a bundle holds it as data."""


def upgrade(connection: Connection, stored_format: int) -> None:
    """Runs the missing migrations in the caller's transaction, so that a failure leaves the old format whole."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.stamp(config, str(stored_format), purge=True)  # Formats 1 and 2 have no Alembic revision in them.
    command.upgrade(config, "head")

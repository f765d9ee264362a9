"""Format 1 is the first that was released."""

revision = "1"
down_revision = None


def upgrade() -> None:
    """Does nothing, because no archive is older and a new one is created in the latest format."""

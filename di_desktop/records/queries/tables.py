"""The archive's tables in the latest format. `line`, `record`, `signed`, `patients` and `outcome` hold JSON."""

from sqlalchemy import (
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_name)s"})


def _record_id(name: str = "record_id", primary_key: bool = True, index: bool = False) -> Column[int]:
    """Makes a column that names a record. Its row is deleted with that record."""
    reference = ForeignKey("files.record_id", ondelete="CASCADE")
    return Column(name, Integer, reference, primary_key=primary_key, nullable=False, index=index)


files = Table(
    "files",
    metadata,
    Column("record_id", Integer, primary_key=True),
    Column("identity", Text, nullable=False, unique=True),
    Column("digest", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

records = Table(
    "records",
    metadata,
    _record_id(),
    Column("line", Text, nullable=False),
    Column("record", Text, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    _record_id(),
    Column("number", Integer, primary_key=True),
    Column("signed", Text, nullable=False),
    Column("pdf", LargeBinary, nullable=False),
)

worklist = Table(
    "worklist",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("state", Text, index=True),
    Column("search", Text),
    Column("name", Text, index=True),
    Column("patient_id", Text, index=True),
    Column("birth_date", Date),
    Column("sex", Text, index=True),
    Column("exposure_date", Date, index=True),
    Column("calendar_months", Double, index=True),
    Column("bone_months", Double, index=True),
    Column("z", Double, index=True),
    Column("verdict", Text),
    Column("confirmed_fitted_bones", Integer),
    Column("child", Text, index=True),
    Column("study_uid", Text, index=True),
    Column("instance_uid", Text),
)
"""What records are searched, sorted and linked by. Its `id` is the record's."""

answers = Table(
    "answers",
    metadata,
    _record_id(),
    _record_id("other_id", index=True),
    Column("is_same_child", Boolean, nullable=False),
)
"""The reader's answers on whether two records are of one child. Each is stored in both directions."""

pixels = Table(
    "pixels",
    metadata,
    _record_id(),
    Column("digest", Text, index=True),
    Column("image", Integer, nullable=False, index=True),
)
"""Records that hold the same image have the same `image`."""

rulings = Table("rulings", metadata, _record_id(), Column("patients", Text, nullable=False))
"""The patients whose hand the reader said that a record's image is not."""

unread_headers = Table("unread_headers", metadata, _record_id())

waivers = Table(
    "waivers",
    metadata,
    _record_id(),
    Column("version", Integer, primary_key=True),
    Column("citation", Integer, primary_key=True),
)
"""The lapsed earlier results, by their place in a signed version, despite which the reader sent that version."""

outbox = Table(
    "outbox",
    metadata,
    Column("id", Integer, primary_key=True),
    _record_id(primary_key=False),
    Column("version", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False, server_default="queued", index=True),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("due", Double, nullable=False, server_default="0"),
    Column("uid", Text, nullable=False),
    Column("outcome", Text),
    Column("content", LargeBinary),
    UniqueConstraint("record_id", "version", "kind"),
)

removals = Table(
    "removals",
    metadata,
    Column("item_id", Integer, ForeignKey("outbox.id", ondelete="CASCADE"), primary_key=True),
    Column("is_done", Boolean, nullable=False, server_default=false()),
)


def _who() -> tuple[Column[str], Column[str]]:
    """Makes the columns that name a person. The login is empty where the name was not authenticated."""
    return Column("login", Text, nullable=False), Column("name", Text, nullable=False)


arrivals = Table("arrivals", metadata, _record_id(), Column("at", Double), Column("unit", Text))

claims = Table(
    "claims",
    metadata,
    _record_id(),
    Column("token", Text, nullable=False),
    *_who(),
    Column("computer", Text, nullable=False),
    Column("renewed_at", Double, nullable=False),
)

preliminaries = Table("preliminaries", metadata, _record_id())
"""The records whose preliminary result is still to be queued."""

attempts = Table(
    "attempts",
    metadata,
    _record_id(),
    Column("holder", Text, nullable=False),
    Column("count", Integer, nullable=False),
)
"""How often a service began on a record, so that one which crashes it is given up."""

services = Table(
    "services",
    metadata,
    Column("id", Text, primary_key=True),
    Column("seen_at", Double, nullable=False),
    Column("health", Text, nullable=False),
)

watched = Table(
    "watched",
    metadata,
    Column("key", Text, primary_key=True),
    Column("attempts", Integer, nullable=False),
    Column("is_done", Boolean, nullable=False),
)
"""The digests of files in a watched folder. They outlive their records, so that a deleted one does not return."""

strays = Table(
    "strays",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("uid", Text, nullable=False),
    Column("study_uid", Text, nullable=False),
)
"""The objects of deleted records that are yet to be removed from the PACS."""

site = Table("site", metadata, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))

trail = Table(
    "trail",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    *_who(),
    Column("computer", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("record_id", Integer, index=True),
    Column("detail", Text, nullable=False),
)
"""It outlives the records, so it names them by their ids alone."""

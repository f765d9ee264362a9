"""Each record and its image file."""

from hashlib import sha256

from sqlalchemy import bindparam, select

from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature, Submission
from di_desktop.records.errors import DamagedRecordError, DeletedError
from di_desktop.records.queries.clock import Now
from di_desktop.records.queries.links import Links
from di_desktop.records.queries.outbox import Outbox
from di_desktop.records.queries.parts import RECORD_ID, Queries
from di_desktop.records.queries.tables import arrivals, files, pixels, records, versions, worklist
from di_desktop.records.queries.values import from_json, keeping, to_json
from di_desktop.records.queries.worklist import indexed_values
from di_desktop.records.record import Record, State
from di_desktop.records.worklist import row_of

_RECORD = select(records.c.record).where(records.c.record_id == RECORD_ID)
_LATEST = select(versions.c.signed).where(versions.c.record_id == RECORD_ID).order_by(versions.c.number.desc()).limit(1)
_PATIENT = select(*worklist.c["name", "patient_id", "birth_date"]).where(worklist.c.id == RECORD_ID)
_WITH_IDENTITY = select(files.c.record_id).where(files.c.identity == bindparam("identity"))
_FILE = (
    select(*files.c["digest", "content"]).where(files.c.record_id == RECORD_ID).execution_options(returns_files=True)
)
_INSERT_FILE = files.insert().returning(files.c.record_id)
_INSERT_ARRIVAL = arrivals.insert().values(at=Now())
_UPDATE_WORKLIST = worklist.update().where(worklist.c.id == RECORD_ID)
_UPDATE_RECORD = records.update().where(records.c.record_id == bindparam("id"))


class Records(Queries):
    def with_identity(self, identity: str) -> int | None:
        """Returns the record whose file has this identity, if there is one."""
        return self._connection.scalar(_WITH_IDENTITY, {"identity": identity})

    def add_file(self, content: bytes, identity: str, unit: str | None = None) -> int:
        """Stores an image file and returns a new record id. `put` must store that record in the same transaction."""
        values = {"identity": identity, "digest": sha256(content).hexdigest(), "content": content}
        record_id = self._connection.execute(_INSERT_FILE, values).scalar_one()
        self._connection.execute(pixels.insert(), {"record_id": record_id, "image": record_id})
        self._connection.execute(_INSERT_ARRIVAL, {"record_id": record_id, "unit": unit})
        return record_id

    def file(self, record_id: int) -> bytes:
        """Returns a record's image file, once its checksum has been verified."""
        if (found := self._connection.execute(_FILE, {"record_id": record_id}).first()) is None:
            raise DeletedError
        if sha256(found.content).hexdigest() != found.digest:
            raise DamagedRecordError
        return found.content

    def get(self, record_id: int) -> Record:
        if (found := self._connection.scalar(_RECORD, {"record_id": record_id})) is None:
            raise DeletedError
        return from_json(found, Record)

    def put(self, record: Record, state: State) -> None:
        """Stores a record with its worklist row. Links that were confirmed for its former patient lapse."""
        key, row = {"record_id": record.id}, row_of(record, state)
        values, stored = indexed_values(row, record.reading), {"line": to_json(row), "record": self._encoded(record)}
        if (former := self._connection.execute(_PATIENT, key).first()) is None:
            self._connection.execute(worklist.insert(), values | {"id": record.id})
            self._connection.execute(records.insert(), stored | key)
            return
        self._connection.execute(_UPDATE_WORKLIST, values | key)
        self._connection.execute(_UPDATE_RECORD, stored | {"id": record.id})
        if any(value != values[column] for column, value in former._asdict().items()):
            Links(self._connection).forget_confirmations(record.id)

    def delete(self, record_id: int) -> None:
        """Deletes a record with its file, versions, links and outbox items. `Archive.scrub` clears the last traces."""
        Outbox(self._connection).keep_strays(record_id)
        self._connection.execute(files.delete().where(files.c.record_id == record_id))
        self._connection.execute(worklist.delete().where(worklist.c.id == record_id))

    def _encoded(self, record: Record) -> str:
        """Returns a record's JSON, in which what was submitted or signed keeps its text."""
        content, key = to_json(record), {"record_id": record.id}
        stored = record.submission and self._connection.scalar(_RECORD, key)
        if stored and from_json(stored, Record).submission == record.submission:
            content = keeping(content, stored, reading=Reading, submission=Submission | None)
        if record.signature and (signed := self._connection.scalar(_LATEST, key)):
            content = keeping(content, signed, signature=Signature)
            return keeping(content, signed, reading=Reading) if record.standing_signature else content
        return content

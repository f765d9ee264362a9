"""Signed reports. Nothing here changes one, except to mark it as withdrawn."""

from typing import Any

from sqlalchemy import Select, bindparam, func, select

from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Withdrawal
from di_desktop.records.errors import DeletedError
from di_desktop.records.queries.parts import RECORD_ID, Queries
from di_desktop.records.queries.tables import records, versions
from di_desktop.records.queries.values import from_json, keeping, to_json
from di_desktop.records.record import SignedVersion

_HISTORY = select(versions.c.signed).where(versions.c.record_id == RECORD_ID).order_by(versions.c.number)
_SIGNED = _HISTORY.where(versions.c.number == bindparam("number"))
_PDF = _SIGNED.with_only_columns(versions.c.pdf)


class Versions(Queries):
    def add(self, record_id: int, signed: SignedVersion, pdf: bytes) -> None:
        content = to_json(signed)
        if signed.signature.reviewed_at:
            submitted = self._connection.scalar(select(records.c.record).filter_by(record_id=record_id))
            content = keeping(content, submitted or "{}", reading=Reading)
        values = {"record_id": record_id, "number": signed.signature.version, "signed": content, "pdf": pdf}
        self._connection.execute(versions.insert(), values)

    def history(self, record_id: int) -> list[SignedVersion]:
        """Returns a record's signed versions, oldest first."""
        found = self._connection.scalars(_HISTORY, {"record_id": record_id}).all()
        return [from_json(signed, SignedVersion) for signed in found]

    def get(self, record_id: int, number: int) -> SignedVersion:
        return from_json(self._value(_SIGNED, record_id, number), SignedVersion)

    def pdf(self, record_id: int, number: int) -> bytes:
        return self._value(_PDF, record_id, number)

    def withdraw(self, record_id: int, withdrawal: Withdrawal) -> None:
        """Marks every version as withdrawn, because one that was amended is no less wrong.

        The rest of each text stays as it is, to the letter. No string can hold the key, because its quotes are escaped.
        """
        marked = func.replace(versions.c.signed, '"withdrawal":null', f'"withdrawal":{to_json(withdrawal)}')
        standing = [each.signature.version for each in self.history(record_id) if not each.signature.withdrawal]
        update = versions.update().where(versions.c.record_id == record_id, versions.c.number.in_(standing))
        self._connection.execute(update.values(signed=marked))

    def _value(self, query: Select[Any], record_id: int, number: int) -> Any:
        if (found := self._connection.scalar(query, {"record_id": record_id, "number": number})) is None:
            raise DeletedError
        return found

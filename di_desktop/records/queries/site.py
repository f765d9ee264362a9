"""What holds for every workstation. In a shared archive only an administrator changes it."""

from sqlalchemy import select

from di_desktop.domain.fits import Fits
from di_desktop.domain.standards import Standard
from di_desktop.records.queries.parts import Queries
from di_desktop.records.queries.tables import site
from di_desktop.records.queries.values import from_json, to_json


class Site(Queries):
    def requires_review(self) -> bool:
        return from_json(self._get("requires_review") or "false", bool)

    def standard(self) -> Standard | None:
        return from_json(stored, Standard) if (stored := self._get("standard")) else None

    def fits(self) -> Fits | None:
        return from_json(stored, Fits) if (stored := self._get("fits")) else None

    def set_requires_review(self, is_required: bool) -> None:
        self._set("requires_review", is_required)

    def set_standard(self, standard: Standard | None) -> None:
        self._set("standard", standard)

    def set_fits(self, fits: Fits | None) -> None:
        self._set("fits", fits)

    def _get(self, name: str) -> str | None:
        return self._connection.scalar(select(site.c.value).filter_by(name=name))

    def _set(self, name: str, value: object) -> None:
        self._connection.execute(site.delete().filter_by(name=name))
        if value is not None:
            self._connection.execute(site.insert().values(name=name, value=to_json(value)))

"""In a shared archive, one window at a time works on a draft. The others see who has it, and may take it over."""

import time

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.records.archive import Archive
from di_desktop.records.department import CLAIM_LAPSE_SECONDS, Claim, Role, User
from di_desktop.records.errors import ConnectionLostError
from di_desktop.records.record import Record
from di_desktop.records.store import Store
from di_desktop.workflow.studies.roles import has_role, require_role
from di_desktop.workflow.studies.trail import Action, note

_RENEWAL_SECONDS = CLAIM_LAPSE_SECONDS / 6
_GRACE_SECONDS = CLAIM_LAPSE_SECONDS / 2
"""All claims lapse in a long outage. An onlooker leaves the former holder this long to come back and save."""


class ClaimedError(ProductError):
    def __init__(self, claim: Claim) -> None:
        super().__init__(msg("Not saved: {name} has this study open.", name=claim.name))
        self.holder = claim.name


def claim_elsewhere(store: Store, record_id: int) -> Claim | None:
    """Returns another window's claim on the record, also where that window is the same user's."""
    claim = store.claims.of(record_id) if store.user else None
    return claim if claim and claim.window != store.window else None


def require_right_to_edit(store: Store, record_id: int) -> None:
    """Raises unless the user is a reader, and no other window has the record."""
    require_role(store.user, Role.READER)
    if claim := claim_elsewhere(store, record_id):
        raise ClaimedError(claim)


def open_elsewhere(archive: Archive) -> dict[int, str]:
    """Returns who has each of the records that are open in other windows."""
    live = archive.read(lambda store: store.claims.live()) if archive.user else {}
    return {record_id: claim.name for record_id, claim in live.items() if claim.window != archive.window}


def take_over(archive: Archive, record_id: int) -> None:
    def take(store: Store) -> None:
        require_role(store.user, Role.READER)
        if former := claim_elsewhere(store, record_id):
            note(store, record_id, Action.TAKEN_OVER, former.login)
        store.claims.take(record_id, store.window, take_over=True)

    archive.write(take)


def release(store: Store, record_id: int) -> None:
    if store.user:
        store.claims.release(store.window, record_id)


class Claimant:
    """Keeps one window's claim on the record that it shows. One thread uses it."""

    def __init__(self, archive: Archive) -> None:
        self._archive, self._renewed = archive, 0.0
        self._onlooking: int | None = None
        """This record was on screen, but another window's, at the last look."""
        self._patient_until = 0.0

    def hold(self, record_id: int | None) -> int | None:
        """Claims the record if it is free and has work for this user, and lets go of any other. Returns what it has.

        Call it every few seconds, or the claim lapses.
        """
        if self._archive.user is None:
            return None
        is_deferring = record_id == self._onlooking and time.monotonic() < self._patient_until
        try:
            wanted, held = self._archive.read(_wanted_and_held, record_id)
            if is_deferring and not held:
                return None
            if held != {wanted} - {None} or (held and time.monotonic() - self._renewed > _RENEWAL_SECONDS):
                wanted, self._renewed = self._archive.write(_hold, record_id), time.monotonic()
        except ConnectionLostError:
            self._patient_until = time.monotonic() + _GRACE_SECONDS
            raise
        self._onlooking = None if wanted else record_id
        return wanted


def _hold(store: Store, record_id: int | None) -> int | None:
    wanted, held = _wanted_and_held(store, record_id)
    for other in held - {wanted}:
        release(store, other)
    if wanted in held:
        store.claims.renew(store.window)
    elif wanted:
        store.claims.take(wanted, store.window)
    return wanted


def _wanted_and_held(store: Store, record_id: int | None) -> tuple[int | None, set[int]]:
    assert store.user is not None
    live = store.claims.live()
    held = {each for each, claim in live.items() if claim.window == store.window}
    if record_id is None or record_id in held:
        return record_id, held
    is_wanted = record_id not in live and _has_work_for(store.records.get(record_id), store.user)
    return record_id if is_wanted else None, held


def _has_work_for(record: Record, user: User) -> bool:
    """A writer who has submitted must not stand in her reviewer's way, nor he in hers once he has returned it."""
    if record.standing_signature or not has_role(user, Role.READER):
        return False
    if record.submission:
        return has_role(user, Role.REVIEWER) and record.submission.login != user.login
    return not (record.returned and record.returned.by == user.name)

"""Required review in a shared archive: the writer submits, and another person approves the report or returns it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum, auto

from di_desktop.domain.errors import ProductError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Returned, Submission
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role, User
from di_desktop.records.errors import NotAllowedError
from di_desktop.records.record import Record
from di_desktop.records.store import Store
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.claims import release, require_right_to_edit
from di_desktop.workflow.studies.editing import ConflictError
from di_desktop.workflow.studies.roles import has_role, require_role
from di_desktop.workflow.studies.signing import checked, freeze, next_signature, require_unchanged
from di_desktop.workflow.studies.storing import put, stored_record
from di_desktop.workflow.studies.trail import Action, note

_NOT_SUBMITTED = msg("This report does not await review. Its writer has changed it or taken it back.")


class Step(Enum):
    SIGN = auto()
    SUBMIT = auto()
    APPROVE = auto()
    TAKE_BACK = auto()


def next_step(record: Record, user: User | None, requires_review: bool) -> Step | None:
    """Returns what this user can do to finish a draft, if anything."""
    if record.standing_signature or not has_role(user, Role.READER):
        return None
    if not (user and record.submission):
        return Step.SUBMIT if requires_review else Step.SIGN
    if record.submission.login == user.login:
        return Step.TAKE_BACK
    return Step.APPROVE if has_role(user, Role.REVIEWER) else None


def approval_obstacle(case: Case) -> Message | None:
    """Says why the report cannot be approved, beside what keeps any report from being signed."""
    if case.record.submission is None:
        return _NOT_SUBMITTED
    if case.follow_up.lacking(case.cited, case.record.reading.final.standard):
        return msg("An earlier result that this report cites has changed since it was submitted. Return the report.")
    return None


def submit(
    archive: Archive,
    record_id: int,
    shown: Reading,
    settings: Settings,
    send: bool = True,
    *,
    cited: Sequence[EarlierResult] | None = None,
    accepted: Collection[EarlierResult] = (),
    confirmed: Collection[Message] = (),
) -> Record:
    """Hands in what the writer sees, after the very checks of `sign`. Nothing is signed or sent yet."""
    user = _logged_in(archive)
    case, earlier = checked(archive, record_id, shown, settings, cited, accepted, confirmed)
    if case.record.submission:
        raise ProductError(msg("This report already awaits review."))

    def keep(store: Store) -> Record:
        require_unchanged(store, case.record, earlier)
        submission = Submission(user.name, user.login, store.now(), earlier, send)
        note(store, record_id, Action.SUBMITTED)
        release(store, record_id)
        return put(store, replace(case.record, submission=submission, returned=None))

    return archive.write(keep)


def approve(
    archive: Archive,
    record_id: int,
    shown: Record,
    settings: Settings,
    send: bool = True,
    *,
    confirmed: Collection[Message] = (),
    despite_correction: bool = False,
) -> Record:
    """Signs the submitted report that the reviewer sees, in both names, or nothing. She confirms its doubts too."""
    user = _logged_in(archive)
    submission = _for_reviewer(shown, user)
    case, earlier = checked(archive, record_id, shown.reading, settings, submission.earlier, (), confirmed)
    if cause := approval_obstacle(case):
        raise ProductError(cause)
    if case.record != shown:
        raise ConflictError
    signature = replace(
        next_signature(shown, submission.writer, submission.at),
        is_typed=False,
        login=submission.login,
        reviewer=user.name,
        reviewer_login=user.login,
        reviewed_at=archive.read(Store.now),
    )
    return freeze(archive, shown, earlier, signature, settings, send, despite_correction)


def return_to_writer(archive: Archive, record_id: int, shown: Record, reason: str) -> Record:
    """Makes the report a draft again. The reason stays beside it until it is submitted anew, and is never printed."""
    user = _logged_in(archive)
    _for_reviewer(shown, user)
    if not reason.strip():
        raise ProductError(msg("Tell the writer what to change."))

    def hand_back(store: Store) -> Record:
        record = _as_shown(store, record_id, shown)
        note(store, record_id, Action.RETURNED)
        release(store, record_id)
        return put(store, replace(record, submission=None, returned=Returned(user.name, store.now(), reason.strip())))

    return archive.write(hand_back)


def take_back(archive: Archive, record_id: int, shown: Record) -> Record:
    """Ends the writer's own submission without an edit."""
    if shown.submission is None or shown.submission.login != _logged_in(archive).login:
        raise NotAllowedError(msg("Only its writer may take a submitted report back."))

    def end(store: Store) -> Record:
        record = _as_shown(store, record_id, shown)
        note(store, record_id, Action.VOIDED)
        return put(store, replace(record, submission=None))

    return archive.write(end)


def _as_shown(store: Store, record_id: int, shown: Record) -> Record:
    require_right_to_edit(store, record_id)
    if (record := stored_record(store, record_id)) != shown:
        raise ConflictError
    return record


def _for_reviewer(shown: Record, user: User) -> Submission:
    require_role(user, Role.REVIEWER)
    if shown.submission is None:
        raise ProductError(_NOT_SUBMITTED)
    if shown.submission.login == user.login:
        raise NotAllowedError(msg("You wrote this report, so another person must review it."))
    return shown.submission


def _logged_in(archive: Archive) -> User:
    if archive.user is None:
        raise ProductError(msg("Review needs a shared archive, in which each reader has a login."))
    return archive.user

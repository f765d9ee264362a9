"""Signing, amending and withdrawing."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from di_desktop.clinical.final_age import final_age, is_choice_incomplete
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.errors import NeedsInputError, ProductError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.identity import SAMPLE_PATIENT_ID
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import EDITION, Signature, Withdrawal, is_first_edition
from di_desktop.domain.standards import Origin
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.records.errors import NOT_OWN_REPORT, NotAllowedError
from di_desktop.records.outbox import OutboxItem, Removal
from di_desktop.records.record import Record, SignedVersion, State
from di_desktop.records.store import Store
from di_desktop.reports.build import build_report
from di_desktop.reports.text import report_text
from di_desktop.reports.wording import bone_name, listed
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import Document, decoded
from di_desktop.workflow.studies.case import Case, case_in, case_of
from di_desktop.workflow.studies.claims import release, require_right_to_edit
from di_desktop.workflow.studies.editing import ConflictError, LockedError, is_only_scored
from di_desktop.workflow.studies.filing import review_removals
from di_desktop.workflow.studies.fingerprints import catch_up
from di_desktop.workflow.studies.follow_up import follow_up
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.roles import may_reopen, require_role
from di_desktop.workflow.studies.sending import enqueue, is_identity_corrected
from di_desktop.workflow.studies.states import state_of, why_no_age
from di_desktop.workflow.studies.storing import put, stored_record
from di_desktop.workflow.studies.trail import Action, note


def obstacle(record: Record) -> Message | None:
    """Says why the record cannot be signed now, if it cannot."""
    if record.standing_signature:
        return LockedError().message
    if state_of(record) not in (State.DRAFT, State.SUBMITTED):
        return why_no_age(record)
    if record.reading.sex is None:
        return msg("Give the sex before signing.")
    if (final := final_age(record.reading)) and is_choice_incomplete(record.reading, final):
        return msg("The final age that you chose is incomplete. Complete it, or choose the AI bone age.")
    return None


def reminders(reading: Reading) -> tuple[Message, ...]:
    """Names the doubtful, unconfirmed bones of the age that is about to be signed. They need no answer."""
    reading = reportable(reading)
    final = final_age(reading)
    if final is None or final.origin is not Origin.NETWORKS or final.standard not in STAGING:
        return ()
    bones = [bone_name(row.bone) for row in worksheet(reading, final.standard).rows if row.is_doubtful]
    return (
        (msg("These automatic stages are doubtful and not confirmed: {bones}.", bones=listed(bones)),) if bones else ()
    )


def can_be_sent(reading: Reading, has_pacs: bool) -> bool:
    """Returns whether signing may send the report unasked. A picture or the sample has no study in the PACS."""
    return bool(has_pacs and reading.header_study.study_uid and reading.header_patient.id != SAMPLE_PATIENT_ID)


def sign(
    archive: Archive,
    record_id: int,
    shown: Reading,
    settings: Settings,
    signer: str = "",
    reviewer: str = "",
    send: bool = True,
    *,
    cited: Sequence[EarlierResult] | None = None,
    accepted: Collection[EarlierResult] = (),
    confirmed: Collection[Message] = (),
    despite_correction: bool = False,
) -> Record:
    """Signs what the reader sees, `shown` and the earlier results `cited`, or nothing.

    Each of the age's `doubts` must be `confirmed`, and an unsigned earlier result is left out unless it is `accepted`.
    With `send`, its objects join the outbox if it `can_be_sent`, but under a corrected name or ID only
    `despite_correction`. What was unsent of an earlier version never goes.
    In a shared archive the login signs, and typed names count for nothing.
    """
    case, earlier = checked(archive, record_id, shown, settings, cited, accepted, confirmed)
    now = archive.read(Store.now)
    if user := archive.user:
        signature = replace(next_signature(case.record, user.name, now), is_typed=False, login=user.login)
    else:
        signature = replace(next_signature(case.record, _name(signer), now), reviewer=reviewer.strip())
    return freeze(archive, case.record, earlier, signature, settings, send, despite_correction)


def checked(
    archive: Archive,
    record_id: int,
    shown: Reading,
    settings: Settings,
    cited: Sequence[EarlierResult] | None,
    accepted: Collection[EarlierResult],
    confirmed: Collection[Message],
) -> tuple[Case, tuple[EarlierResult, ...]]:
    """Makes the checks that come before any signature, and returns the case with the results that it will cite."""
    require_role(archive.user, Role.READER)
    priors = [each.row.id for each in follow_up(archive, record_id).earlier]
    catch_up(archive, [record_id, *priors], encoding=settings.undeclared_encoding)
    case = case_of(archive, record_id)
    if cause := obstacle(case.record) or case.filing.objection:
        raise ProductError(cause)
    if case.record.reading != shown or (cited is not None and tuple(cited) != case.cited):
        raise ConflictError
    earlier = case.citing(accepted)
    if unconfirmed := [doubt for doubt in doubts(shown, earlier) if doubt not in confirmed]:
        raise NeedsInputError(msg("{doubt} Check it, and confirm it to sign.", doubt=unconfirmed[0]))
    return case, earlier


def next_signature(record: Record, signer: str, at: datetime) -> Signature:
    amends = record.signature.version if record.signature else None
    return Signature(signer, at, "", (amends or 0) + 1, amends, record.amendment_reason, edition=EDITION)


def require_unchanged(store: Store, record: Record, earlier: Sequence[EarlierResult]) -> None:
    """Raises unless all that was `checked` still holds, and this window may change the record."""
    require_right_to_edit(store, record.id)
    now = case_in(store, record.id)
    if now.record != record or now.filing.objection or now.follow_up.lacking(earlier, record.reading.final.standard):
        raise ConflictError


def freeze(
    archive: Archive,
    record: Record,
    earlier: tuple[EarlierResult, ...],
    signature: Signature,
    settings: Settings,
    send: bool,
    despite_correction: bool,
) -> Record:
    """Stores a `checked` record as a signed version, with its PDF and the objects to send."""
    from di_desktop.workflow.exports.object_texts import object_texts  # slow to import

    reading = record.reading
    report = build_report(reading, earlier=earlier, signature=signature)
    text = report_text(report, settings.report_language)
    reported = reportable(reading)
    signed = SignedVersion(signature, reading, record.frame, earlier, text, None if reported == reading else reported)
    signed = replace(signed, object_texts=object_texts(report, settings))

    # All that is slow comes before the transaction, so that other edits do not wait for it.
    is_cited = archive.read(lambda store: store.outbox.has_tried_preliminary(record.id))
    source, radiograph = decoded(archive, record)
    document = Document(reported, report, source, radiograph, settings, record.signature, cites_preliminary=is_cited)
    pdf = document.pdf
    has_pacs = bool(settings.pacs.server or (archive.user and archive.read(lambda store: store.services.have_pacs())))
    is_sent = send and can_be_sent(reading, has_pacs) and (despite_correction or not is_identity_corrected(reading))
    objects = document.dicom_objects() if is_sent else None

    def keep(store: Store) -> Record:
        if store.user and store.site.requires_review() and not signature.reviewed_at:
            raise NotAllowedError(msg("This department requires review. Submit the report instead of signing it."))
        require_unchanged(store, record, earlier)
        detail = f"version {signature.version}" + (", approved" if signature.reviewed_at else "")
        note(store, record.id, Action.SIGNED, detail)
        store.versions.add(record.id, signed, pdf)
        store.outbox.cancel(record.id)
        review_removals(store, record.id)
        if objects:
            enqueue(store, record.id, signature.version, objects)
        release(store, record.id)
        return put(store, replace(record, signature=signature, amendment_reason="", submission=None, returned=None))

    return archive.write(keep)


def is_as_read(read: Case, now: Case) -> bool:
    """Returns whether a reader who read `read` knows `now`. An awaited score may have come, and drafts may differ."""
    before, after = read.record, now.record
    is_awaited = state_of(before) is State.WAITING and is_only_scored(before.reading, after.reading)
    if after != (replace(before, reading=after.reading) if is_awaited else before):
        return False
    return set(read.cited) - set(read.unaccepted) == set(now.cited) - set(now.unaccepted)


def amend(archive: Archive, record_id: int, reason: str, shown: Record | None = None) -> Record:
    """Opens the next version as a draft. The signed one stands until that is signed.

    Here and below, `shown` is the record as the reader saw it. Raises ConflictError where that is out of date.
    """

    def begin(store: Store) -> Record:
        require_right_to_edit(store, record_id)
        record = stored_record(store, record_id)
        signature = _signature(record)
        _require_right_to_reopen(store, record)
        if record.amendment_reason or shown not in (None, record):
            raise ConflictError
        if is_first_edition(signature):
            store.unread_headers.add(record_id)
        note(store, record_id, Action.AMENDED, f"version {signature.version}")
        return put(store, replace(record, amendment_reason=_reason(reason)))

    return archive.write(begin)


def discard_amendment(archive: Archive, record_id: int, shown: Record | None = None) -> Record:
    """Returns the record to its latest signed version."""

    def discard(store: Store) -> Record:
        require_right_to_edit(store, record_id)
        record = stored_record(store, record_id)
        if shown and not (shown.signature == record.signature and is_only_scored(shown.reading, record.reading)):
            raise ConflictError
        signed = store.versions.get(record_id, _signature(record).version)
        note(store, record_id, Action.DISCARDED)
        release(store, record_id)
        restored = replace(record, reading=signed.reading, frame=signed.frame, amendment_reason="")
        return put(store, replace(restored, submission=None, returned=None))

    return archive.write(discard)


def withdraw(archive: Archive, record_id: int, by: str, reason: str, shown: Record | None = None) -> list[OutboxItem]:
    """Withdraws every version and cancels the unsent objects. Returns those to remove from the PACS.

    In a shared archive the login withdraws, and `by` counts for nothing.
    """
    name, login = (archive.user.name, archive.user.login) if archive.user else (_name(by), "")
    reason = _reason(reason)

    def mark(store: Store) -> list[OutboxItem]:
        require_right_to_edit(store, record_id)
        record = stored_record(store, record_id)
        signature = _signature(record)
        _require_right_to_reopen(store, record)
        if shown and shown.signature != signature:
            raise ConflictError
        withdrawal = Withdrawal(name, store.now(), reason, login)
        note(store, record_id, Action.WITHDRAWN)
        store.versions.withdraw(record_id, withdrawal)
        store.outbox.cancel(record_id)
        review_removals(store, record_id)
        put(store, replace(record, signature=replace(signature, withdrawal=signature.withdrawal or withdrawal)))
        return [item for item in store.outbox.of_record(record_id) if item.removal is Removal.DUE]

    return archive.write(mark)


def history(archive: Archive, record_id: int) -> list[SignedVersion]:
    """Returns the signed versions, oldest first, each with its text as it was signed."""
    return archive.read(lambda store: store.versions.history(record_id))


def _require_right_to_reopen(store: Store, record: Record) -> None:
    if not may_reopen(record, store.user, store.site.requires_review()):
        raise NotAllowedError(NOT_OWN_REPORT)


def _signature(record: Record) -> Signature:
    if record.signature is None:
        raise ProductError(msg("This report has not been signed."))
    return record.signature


def _name(typed: str) -> str:
    if not typed.strip():
        raise ProductError(msg("Type your name."))
    return typed.strip()


def _reason(typed: str) -> str:
    if not typed.strip():
        raise ProductError(msg("Give a reason. It is printed on the report."))
    return typed.strip()

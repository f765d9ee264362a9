"""What each record counts for in an audit."""

from di_desktop.clinical.agreement import Pair
from di_desktop.clinical.before_edits import automatic_age, edits
from di_desktop.clinical.calendar_age import calendar_age
from di_desktop.clinical.final_age import final_age
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import Standard
from di_desktop.records.audit import Stored
from di_desktop.records.record import State
from di_desktop.reports.audit.findings import AuditedImage, Comparison, LeftOut, Signing
from di_desktop.workflow.audit.scan import Scanned
from di_desktop.workflow.studies.filing import is_other_patient
from di_desktop.workflow.studies.states import state_of


def judged(scanned: Scanned) -> AuditedImage:
    if (stored := scanned.stored) is None:
        return AuditedImage(LeftOut.DAMAGED)
    reading, latest, signing = counted_reading(stored), stored.latest, None
    final = final_age(reading) if latest else None
    outcome: Comparison | LeftOut
    if scanned.is_copy:
        outcome = LeftOut.COPY
    elif latest is None or final is None:
        outcome = LeftOut.UNSIGNED
    else:
        outcome = compared(scanned, final.standard, final.months, final.is_lower_limit)
        if outcome is not LeftOut.WITHDRAWN:
            first = stored.first_signature or latest.signature
            is_amended, made = latest.signature.version > 1, tuple(edits(reading, final))
            signing = Signing(first.signer, first.reviewer, first.is_typed, hours_to_signing(stored), is_amended, made)
    calendar, study, scored = calendar_age(reading.patient, reading.study), reading.study, reading.found
    return AuditedImage(
        left_out=outcome if isinstance(outcome, LeftOut) else None,
        comparison=outcome if isinstance(outcome, Comparison) else None,
        signing=signing,
        sex=reading.sex,
        calendar_months=calendar.months if calendar else None,
        month=study.exposure_date.replace(day=1) if study.exposure_date and not study.dates_modified else None,
        unit=stored.unit or "",
        model_version=scored.model_version if scored else "",
        is_waiting=state_of(stored.record) is State.WAITING and not (reading.location or reading.refusal),
        refusal=reading.refusal,
        is_unchecked=scanned.row.is_unchecked,
    )


def counted_reading(stored: Stored) -> Reading:
    """Returns the latest signed reading, which stands while an amendment is open, or else the draft."""
    return stored.latest.reported if stored.latest else reportable(stored.record.reading)


def compared(scanned: Scanned, standard: Standard, months: float, is_lower_limit: bool = False) -> Comparison | LeftOut:
    """Sets a reader's age beside the automatic one in the same standard, or says why that would mislead."""
    if (stored := scanned.stored) is None:
        return LeftOut.DAMAGED
    if stored.latest and stored.latest.signature.withdrawal:
        return LeftOut.WITHDRAWN
    if is_patient_in_doubt(scanned):
        return LeftOut.PATIENT_IN_DOUBT
    if (automatic := automatic_age(counted_reading(stored), standard)) is None:
        return LeftOut.NO_AUTOMATIC_AGE
    if is_lower_limit or automatic.is_lower_limit:
        return LeftOut.AT_LEAST
    return Comparison(standard, Pair(automatic.months, months))


def is_patient_in_doubt(scanned: Scanned) -> bool:
    """Says whether the image is also filed under another child, or an open amendment corrects the patient."""
    stored = scanned.stored
    if stored and stored.latest and is_other_patient(stored.latest.reading.patient, stored.record.reading.patient):
        return True
    return scanned.filing.objection is not None


def hours_to_signing(stored: Stored) -> float | None:
    if stored.first_signature is None or stored.arrived_at is None:
        return None
    done = stored.first_signature.reviewed_at or stored.first_signature.signed_at
    seconds = done.timestamp() - stored.arrived_at.timestamp()
    return seconds / 3600 if seconds >= 0 else None  # A clock that was set back gives no time.

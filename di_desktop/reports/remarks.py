"""A report's warnings, the reader's changes, the standing notes and the signature."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import reduce

from di_desktop.clinical.calendar_age import CalendarAge, is_born_after_exposure, is_born_on_exposure
from di_desktop.clinical.final_age import FinalAge, is_atlas_age_lapsed, is_choice_incomplete
from di_desktop.clinical.lower_limit import is_lower_limit
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.registry import FINEST, STAGING
from di_desktop.clinical.verdict import YOUNGEST_MONTHS, Verdict
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.quality import fault_names
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.domain.standards import GREULICH_PYLE, Origin, Standard
from di_desktop.reports.report import RoiRow
from di_desktop.reports.wording import SEX_NAMES, STANDARD_NAMES, calendar_age_text, listed, roi_names

NOT_A_DEVICE = msg("Doctor Imitator is not a certified medical device. A physician must check this result.")
_NOT_A_DEVICE_SIGNED = msg("Doctor Imitator is not a certified medical device.")


def disclaimer(signature: Signature | None) -> Message:
    return _NOT_A_DEVICE_SIGNED if signature else NOT_A_DEVICE


def input_warnings(reading: Reading, calendar: CalendarAge | None) -> Iterator[Message]:
    yield from reading.image_warnings
    if reading.placement:
        yield from reading.placement.warnings
        if reading.placement.by_reader:
            yield msg("The AI found no readable hand, and the reader placed the ROIs.")
    if calendar and calendar.is_from_modified_dates:
        yield msg("The header says that its dates were modified. Confirm or correct them to get a verdict.")
    if is_born_after_exposure(reading.patient, reading.study):
        yield msg("The date of birth is after the exposure, so the dates give no chronological age.")
    if is_born_on_exposure(reading.patient, reading.study):
        yield msg("The date of birth is the day of the exposure, so it is taken for a placeholder. Check it.")
    if calendar and (stated := calendar.conflicts_with):
        yield msg(
            "The header gives an age of {stated}, but the dates give {age}, which is used. Check the dates.",
            stated=calendar_age_text(CalendarAge(stated.months, is_exact=not stated.in_whole_years)),
            age=calendar_age_text(calendar),
        )


def result_warnings(reading: Reading, final: FinalAge | None, rois: tuple[RoiRow, ...]) -> Iterator[Message]:
    if final is None:
        return
    if reading.refusal:
        yield msg("The AI could not read this image: {cause}", cause=reading.refusal)
    if reading.needs_scoring and reading.current_assessment:
        yield msg("A rescore is pending: the AI's figures are those from before the last edit.")
    if is_atlas_age_lapsed(reading):
        yield msg("The age taken from the computed atlas was read against the other sex’s pictures, and is not used.")
    elif is_choice_incomplete(reading, final):
        yield msg("The age that the reader chose is incomplete or out of range, so the AI bone age is reported.")
    if final.is_lower_limit and final.standard != GREULICH_PYLE:
        yield msg(
            "The {standard} scale ends here, before the hand has matured, so this age is only a lower limit.",
            standard=STANDARD_NAMES[final.standard],
        )
    if round(final.months) < YOUNGEST_MONTHS:
        yield msg("The bone age is under 2 years, where a hand shows few centres and is a poor guide to maturity.")
    yield from _roi_warnings(reading, rois)


def _roi_warnings(reading: Reading, rois: tuple[RoiRow, ...]) -> Iterator[Message]:
    assessment = reading.current_assessment
    if assessment and assessment.faults:
        yield msg(
            "The image appears to show {faults}. The age is less sure, and its interval is wider.",
            faults=fault_names(assessment.faults),
        )
    if assessment and (outside := _names(row for row in rois if row.is_outside)):
        yield msg("Outside the image and left out, so the interval is wider: {rois}.", rois=outside)
    if assessment and is_lower_limit(assessment):
        yield msg("The fingers have fused and there is no radius to judge, so the AI bone age is only a lower limit.")
    off_joint = _names(row for row in rois if row.is_off_joint)
    if off_joint and assessment is None:
        yield msg("Most ROIs are off their joints, so the AI's figures are left out.")
    elif off_joint:
        yield msg("Off its joint, so its score is unreliable: {rois}. Move or exclude it.", rois=off_joint)
    if disagreeing := _names(row for row in rois if row.is_disagreeing):
        yield msg("Scored far from the other joints: {rois}. Check the image there.", rois=disagreeing)


def changes(reading: Reading, rois: tuple[RoiRow, ...]) -> Iterator[Message]:
    if moved := _names(row for row in rois if row.is_moved):
        yield msg("Moved by the reader: {rois}.", rois=moved)
    if excluded := _names(row for row in rois if row.is_excluded and not row.is_outside):
        yield msg("Excluded by the reader: {rois}. The AI bone age rests on the other joints.", rois=excluded)
    patient, header = reading.patient, reading.header_patient
    pairs = (
        (msg("name"), patient.name, header.name),
        (msg("ID"), (patient.id, patient.issuer), (header.id, header.issuer)),
        (msg("sex"), patient.sex, header.sex),
        (msg("date of birth"), patient.birth_date, header.birth_date),
        (msg("age"), patient.stated_age, header.stated_age),
        (msg("date of exposure"), reading.study.exposure_date, reading.header_study.exposure_date),
        (msg("dates confirmed"), reading.study.dates_modified, reading.header_study.dates_modified),
        (msg("accession number"), reading.study.accession_number, reading.header_study.accession_number),
    )
    if corrected := [name for name, now, before in pairs if now != before]:
        yield msg("Entered or corrected by the reader, not taken from the file: {items}.", items=listed(corrected))
    if reading.sex != patient.sex:
        yield msg(
            "The reader chose the standard of another sex ({standard}) than the one on record ({sex}).",
            standard=SEX_NAMES[reading.sex],
            sex=SEX_NAMES[patient.sex],
        )


def notes(
    reading: Reading, final: FinalAge | None, verdict: Verdict | None, named: Collection[Standard]
) -> Iterator[Message]:
    """Gives the standing caveats. `named` are the standards of the report's worksheets and earlier results."""
    if verdict and verdict.z is not None:
        yield msg(
            "The z-score is taken against the Brush Foundation's mean and SD for this chronological age. "
            "Normal is within 2 SD; 1.8 to 2.2 SD is borderline."
        )
    elif verdict:
        yield msg(
            "The verdict is a clinical convention, not part of the standard: within 1 year of the chronological age "
            "is normal, 1 to 2 years is early or late, and more is abnormal. Borderline means that the 90% interval "
            "crosses one of these limits."
        )
    if final and final.origin is Origin.NETWORKS and final.standard in STAGING:
        yield msg("Automatic stages are derived from the ROIs' scores, and are not a second opinion.")
    if final and final.is_by_atlas:
        yield msg("The computed atlas shows averages of labelled hands. It is not the Greulich-Pyle atlas.")
    usual = {GREULICH_PYLE, CHN.key, FINEST.key, reading.final.standard}
    *others, last = (name for standard, name in STANDARD_NAMES.items() if standard in usual or standard in named)
    yield msg(
        "{standards} and {last} ages are different quantities and cannot be compared with each other.",
        standards=reduce(lambda names, name: msg("{names}, {name}", names=names, name=name), others),
        last=last,
    )
    if assessment := reading.current_assessment:
        yield msg(
            "The AI bone age is the weighted sum of the joints' scores. Model: {version}.",
            version=assessment.model_version,
        )
        if (fits := reading.current_fits) is None and reading.fits and reading.fits.is_site:
            yield msg(
                "This site's CHN fits belong to an earlier model. No CHN scores are estimated until they are refitted."
            )
        elif fits is None:
            yield msg("There are no CHN fits for this model, so no CHN scores are estimated.")
        elif fits.is_site:
            yield msg("CHN scores are estimated by fits to this site's own graded hands ({name}).", name=fits.name)
        else:
            yield msg("CHN scores are estimated by fits to publicly graded hands ({name}).", name=fits.name)


def stamp(signature: Signature | None) -> Message:
    if signature is None:
        return msg("Draft")
    return msg("Withdrawn") if signature.withdrawal else msg("Signed")


def signing(signature: Signature | None) -> Iterator[Message]:
    if signature is None:
        yield msg("This is a draft: it has not been signed.")
        return
    if withdrawal := signature.withdrawal:
        yield msg(
            "Withdrawn by {name} on {time}. Do not use this report. Reason: {reason}",
            name=withdrawal.by,
            time=_time(withdrawal.at),
            reason=withdrawal.reason,
        )
    name, time = signature.signer, _time(signature.signed_at)
    if signature.reviewed_at:
        yield msg("Written by {name} on {time}. Version {version}.", name=name, time=time, version=signature.version)
        yield msg("Reviewed by {name} on {time}.", name=signature.reviewer, time=_time(signature.reviewed_at))
    else:
        yield msg("Signed by {name} on {time}. Version {version}.", name=name, time=time, version=signature.version)
    if signature.reviewer and not signature.reviewed_at:
        yield msg("Reviewed by {name}.", name=signature.reviewer)
    if signature.amends is not None:
        yield msg("It replaces version {version}. Reason: {reason}", version=signature.amends, reason=signature.reason)


def _time(moment: datetime) -> str:
    """Returns the time as the clock showed it where the report was signed."""
    return f"{moment:%Y-%m-%d %H:%M}"


def _names(rows: Iterable[RoiRow]) -> Message | None:
    rois = [row.roi for row in rows]
    return roi_names(rois) if rois else None

"""From a `Reading` to its `Report`."""

from collections.abc import Iterable

from di_desktop.clinical.calendar_age import calendar_age
from di_desktop.clinical.final_age import final_age
from di_desktop.clinical.follow_up import result_of, visits
from di_desktop.clinical.growth.figures import growth
from di_desktop.clinical.lower_limit import reported_interval
from di_desktop.clinical.maturity import is_mature
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.clinical.verdict import judgement, verdict
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.domain.standards import Origin
from di_desktop.reports import identity, joints, remarks, result
from di_desktop.reports.follow_up import follow_up_section
from di_desktop.reports.growth import growth_notes, growth_section
from di_desktop.reports.report import Field, Report
from di_desktop.reports.wording import interval_text


def build_report(
    reading: Reading,
    *,
    earlier: Iterable[EarlierResult] = (),
    signature: Signature | None = None,
    anonymous: bool = False,
    reported: Reading | None = None,
) -> Report:
    """Works out every figure and sentence of a reading's report.

    `earlier` are the archive's results for this child; those typed in are in the reading. `reported` is the reading
    with the figures to give, where a signature has fixed those.
    """
    scored, is_pending = reading.current_assessment, reading.needs_scoring
    placement = scored.placement if scored else reading.placement
    reading = reported or reportable(reading)
    sex, assessment = reading.sex, reading.current_assessment
    calendar, final = calendar_age(reading.patient, reading.study), final_age(reading)
    judged = verdict(final, calendar, sex, signature)
    mature = bool(final and not final.is_lower_limit and sex and is_mature(sex, final.months))
    sheets = {standard: worksheet(reading, standard) for standard in STAGING}
    fitted = next(sheet for standard, sheet in sheets.items() if STAGING[standard].has_fits)
    rois = tuple(joints.roi_rows(reading, placement, fitted, scored)) if placement else ()
    heights = growth(reading, calendar, final)
    current = result_of(reading)
    history = visits(current, calendar, (*earlier, *reading.typed_earlier)) if current else ()

    results = [*result.age_fields(final, calendar, judged), *result.network_fields(reading)]
    if assessment and final and final.origin is not Origin.NETWORKS:
        results.append(Field(msg("Networks' 90% interval"), interval_text(reported_interval(assessment))))
    results += joints.carpus_fields(assessment)
    results += [
        result.worksheet_field(sheet, calendar)
        for standard, sheet in sheets.items()
        if sheet.confirmed_count or (assessment and STAGING[standard].has_fits)
    ]

    warnings = (
        *remarks.input_warnings(reading, calendar),
        *remarks.result_warnings(reading, final, rois),
        *(heights.warnings if heights else ()),
    )
    patient, study = reading.patient, reading.study
    report = Report(
        patient=patient,
        study=study,
        is_anonymous=anonymous,
        identity=identity.identity_fields(patient, study, anonymous),
        sex=sex,
        calendar_age=calendar,
        placement=placement,
        is_pending=is_pending,
        bone_age_months=round(assessment.bone_age_months, 1) if assessment else None,
        interval_months=reported_interval(assessment) if assessment else None,
        final=final,
        verdict=judged,
        is_mature=mature,
        headline=result.headline(final),
        basis=result.OFF_JOINTS if scored and final is None else result.basis(reading, final),
        difference=result.final_difference(final, calendar),
        conclusion=result.conclusion(judgement(final, calendar, sex, signature), mature) if final else None,
        results=tuple(results),
        rois=rois,
        worksheets=sheets,
        fit_plots=tuple(joints.fit_plots(reading)),
        growth=growth_section(heights, sex, calendar, final, anonymous) if heights and sex else None,
        follow_up=follow_up_section(history, sex, anonymous) if len(history) > 1 else None,
        free_text=identity.free_text(reading),
        warnings=tuple(dict.fromkeys(warnings)),
        changes=tuple(remarks.changes(reading, rois)),
        notes=(*(growth_notes(heights) if heights else ()), *remarks.notes(reading, judged is not None)),
        signature=signature,
        stamp=remarks.stamp(signature),
        signing=tuple(remarks.signing(signature)),
    )
    return identity.without_identity(report, reading) if anonymous else report

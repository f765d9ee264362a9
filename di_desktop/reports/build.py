"""From a `Reading` to its `Report`."""

from collections.abc import Iterable
from dataclasses import replace

from di_desktop.clinical.calendar_age import calendar_age
from di_desktop.clinical.final_age import final_age, networks_age
from di_desktop.clinical.follow_up import result_of, visits
from di_desktop.clinical.growth.figures import growth
from di_desktop.clinical.lower_limit import is_lower_limit, reported_interval
from di_desktop.clinical.maturity import is_mature
from di_desktop.clinical.standards.confirming import worked_on
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.clinical.verdict import judgement, verdict
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature, is_first_edition
from di_desktop.domain.standards import GREULICH_PYLE, Origin
from di_desktop.reports import identity, impression, joints, overview, remarks, result, stages
from di_desktop.reports.follow_up import follow_up_section
from di_desktop.reports.growth import growth_notes, growth_section
from di_desktop.reports.orders import without_orders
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
    earlier = tuple(earlier)
    heights = growth(reading, calendar, final, earlier, signature)
    is_first = is_first_edition(signature)
    current = result_of(reading)
    if current and is_first:
        current = replace(current, other_ages=(), sex=None, is_by_other_sex=False)
    history = visits(current, calendar, (*earlier, *reading.typed_earlier)) if current else ()
    leading = sheets.get(final.standard) if final and final.origin is not Origin.READER else None
    printed = [sheets[key] for key in (STAGING if is_first else worked_on(reading))]
    printed = [sheet for sheet in printed if sheet is leading or sheet.confirmed_count]

    main = list(result.age_fields(final, calendar, judged, with_range=not is_first))
    results = list(result.network_fields(reading, None if is_first else calendar))
    if assessment and final != networks_age(reading):
        main.append(results.pop(0))  # The referrer sees it wherever the report ends on another age.
        results.append(Field(msg("AI 90% interval"), interval_text(reported_interval(assessment))))
    results += joints.carpus_fields(assessment)
    # The fits' estimate stands beside a Greulich-Pyle reading, and would only crowd another standard's result.
    has_estimate = assessment is not None and (is_first or reading.final.standard == GREULICH_PYLE)
    results += [
        result.worksheet_field(sheet, calendar)
        for sheet in sheets.values()
        if (sheet in printed or (has_estimate and sheet is fitted)) and (is_first or sheet is not leading)
    ]

    is_fallback = final and reading.final.origin is Origin.NETWORKS and final.standard != reading.final.standard
    warnings = (
        *remarks.input_warnings(reading, calendar),
        *([stages.fallback_warning(sheets[reading.final.standard])] if is_fallback else []),
        *remarks.result_warnings(reading, final, rois),
        *(heights.warnings if heights else ()),
    )
    if signature:
        warnings = tuple(map(without_orders, warnings))
    named = {*(sheet.standard for sheet in printed), *(visit.result.standard for visit in history)}
    patient, study = reading.patient, reading.study
    report = Report(
        patient=patient,
        study=study,
        is_anonymous=anonymous,
        identity=identity.identity_fields(patient, study, anonymous),
        examination=None if is_first else overview.examination(reading),
        sex=sex,
        calendar_age=calendar,
        placement=placement,
        is_pending=is_pending,
        bone_age_months=round(assessment.bone_age_months, 1) if assessment else None,
        interval_months=reported_interval(assessment) if assessment else None,
        is_lower_limit=bool(assessment and is_lower_limit(assessment)),
        final=final,
        verdict=judged,
        scale=result.age_scale(final, calendar, judged),
        is_mature=mature,
        headline=result.headline(final),
        basis=result.OFF_JOINTS if scored and final is None else result.basis(reading, final),
        difference=result.final_difference(final, calendar),
        conclusion=result.conclusion(judgement(final, calendar, sex, signature), mature) if final else None,
        main_results=tuple(main),
        further_results=tuple(results),
        comparison=() if is_first else tuple(overview.comparison(history, anonymous)),
        rois=rois,
        worksheets=sheets,
        leading_sheet=leading,
        other_sheets=tuple(sheet for sheet in printed if sheet is not leading),
        stages=() if is_first else tuple(stages.stage_fields(printed)),
        fit_plots=tuple(joints.fit_plots(reading)),
        growth=growth_section(heights, sex, calendar, final, anonymous) if heights and sex else None,
        follow_up=follow_up_section(history, sex, anonymous, not is_first) if len(history) > 1 else None,
        free_text=identity.free_text(reading),
        next_check_months=reading.conclusion.next_check_months,
        adds_adult_height=reading.conclusion.adds_adult_height,
        warnings=tuple(dict.fromkeys(warnings)),
        changes=tuple(remarks.changes(reading, rois)),
        growth_notes=tuple(growth_notes(heights)) if heights else (),
        method=tuple(remarks.notes(reading, final, judged, named)),
        disclaimer=remarks.disclaimer(signature),
        signature=signature,
        stamp=remarks.stamp(signature),
        signing=tuple(remarks.signing(signature)),
    )
    if signature is None and impression.is_stale(reading, report):
        report = replace(report, is_impression_stale=True, warnings=(*report.warnings, impression.STALE))
    return identity.without_identity(report, reading) if anonymous else report

"""A report's rows for the 17 ROIs, their changes, and the plots of the 11 fits."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from di_desktop.clinical.chn_fits import scale
from di_desktop.clinical.chn_fits.estimates import maturities_on_fits
from di_desktop.clinical.joints import departures, disagreeing
from di_desktop.clinical.lower_limit import is_lower_limit
from di_desktop.clinical.standards.staging import FULL_TOTAL
from di_desktop.clinical.standards.worksheet import Worksheet
from di_desktop.domain.anatomy import CHN_ROIS, INDEX, ROIS
from di_desktop.domain.assessment import Assessment, Placement
from di_desktop.domain.fits import Line
from di_desktop.domain.geometry import Point
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import Reading
from di_desktop.reports.report import Field, FitPlot, RoiRow
from di_desktop.reports.wording import age_text, months_text, roi_name

NOTABLE_MONTHS = 3
"""Moving one ROI shifts the others' scores a little. Less than this is not worth a reader's glance."""


def roi_rows(reading: Reading, placement: Placement, sheet: Worksheet, scored: Assessment | None) -> Iterator[RoiRow]:
    """`scored` marks the ROIs that are off their joints, also where `reading` withholds it."""
    assessment, found, moved = reading.current_assessment, reading.found, placement.moved
    far = disagreeing(assessment) if assessment else frozenset()
    for index, (roi, patch) in enumerate(zip(ROIS, placement.patches, strict=True)):
        is_excluded = roi.name in placement.excluded
        is_outside = is_excluded and roi.name in placement.outside
        score = assessment.scores[index] if assessment else None
        # A fault of the whole image throws single scores off, and is not those joints' doing.
        is_judged = not is_excluded and (roi.name in moved or not (assessment and assessment.faults))
        is_off_joint, is_far = (
            bool(is_judged and scored and scored.scores[index].is_off_joint),
            is_judged and roi.name in far,
        )
        bone_scores = [row.score for row in sheet.rows if row.roi == roi and row.score is not None]
        flags = (
            (roi.name in moved, msg("moved")),
            (is_excluded, msg("outside the image") if is_outside else msg("excluded")),
            (is_off_joint, msg("off its joint")),
            (is_far, msg("far from the rest")),
        )
        yield RoiRow(
            roi,
            roi_name(roi),
            patch,
            months=score.months if score and not is_excluded else None,
            weight=score.weight if score else None,
            chn_score=round(sum(bone_scores), 1) if bone_scores and len(bone_scores) == len(roi.chn_bones) else None,
            found_months=found.scores[index].months if found and found.sex == reading.sex else None,
            is_moved=roi.name in moved,
            is_excluded=is_excluded,
            is_outside=is_outside,
            is_off_joint=is_off_joint,
            is_disagreeing=is_far,
            marks=tuple(word for applies, word in flags if applies),
        )


def notable_former_months(row: RoiRow) -> float | None:
    """Returns the ROI's age before the reader's edits, where it has changed enough to matter."""
    if row.found_months is None or row.months is None:
        return row.found_months
    change = abs(round(row.months) - round(row.found_months))
    return row.found_months if change >= (1 if row.is_moved else NOTABLE_MONTHS) else None


def joint_changes(earlier: Reading, later: Reading) -> dict[str, tuple[float | None, int | None]]:
    """Returns each ROI's earlier age, and its change in whole months where both are sure and by one sex's standard."""
    changes, unsure = {}, unsure_joints(earlier) | unsure_joints(later)
    for roi, then, now in zip(ROIS, _joint_months(earlier), _joint_months(later), strict=True):
        is_known = then is not None and now is not None and earlier.sex is later.sex and roi.name not in unsure
        changes[roi.name] = then, round(now or 0) - round(then or 0) if is_known else None
    return changes


def unsure_joints(reading: Reading) -> set[str]:
    """Names the ROIs that are off their joints, or all of them where the ages are only lower limits."""
    if (assessment := reading.current_assessment) is None:
        return set()
    pairs, is_limit = zip(ROIS, assessment.scores, strict=True), is_lower_limit(assessment)
    return {roi.name for roi, score in pairs if is_limit or score.is_off_joint}


def joint_change_caution(earlier: Reading, later: Reading) -> Message | None:
    then, now = earlier.current_assessment, later.current_assessment
    if then and now and then.sex is not now.sex:
        return msg("Results by the boys’ and by the girls’ standard are not compared.")
    if then and now and then.model_version != now.model_version:
        return msg("The studies were scored by different model versions, which may explain part of a change.")
    if unsure_joints(earlier) or unsure_joints(later):
        return msg("No change is given where an ROI is off its joint, or an age is only a lower limit.")
    return None


def _joint_months(reading: Reading) -> list[float | None]:
    if (assessment := reading.current_assessment) is None:
        return [None] * len(ROIS)
    pairs = zip(ROIS, assessment.scores, strict=True)
    return [None if roi.name in assessment.placement.excluded else score.months for roi, score in pairs]


def carpus_fields(assessment: Assessment | None) -> Iterator[Field]:
    """The carpus often runs ahead of the tubular bones or behind them, so it is shown apart."""
    if assessment and "carpus" not in assessment.placement.excluded:
        yield Field(
            msg("Carpus"),
            msg(
                "{age}, Greulich-Pyle; {months} from the other joints",
                age=age_text(assessment.scores[INDEX["carpus"]].months),
                months=months_text(round(departures(assessment)["carpus"])),
            ),
        )


def fit_plots(reading: Reading) -> Iterator[FitPlot]:
    assessment, fits = reading.current_assessment, reading.current_fits
    if assessment is None or fits is None:
        return
    maturities, by_roi = maturities_on_fits(assessment, fits), fits.for_sex(assessment.sex)
    for roi in CHN_ROIS:
        if fit := by_roi.get(roi.name):
            s = maturities.get(roi.name)
            point = None if s is None else Point(s, scale.roi_score(fit.bones, fit.sex, s))
            yield FitPlot(roi, fit, _curve(tuple(fit.bones.items()), fit.sex), point)


@lru_cache(maxsize=256)
def _curve(lines: tuple[tuple[str, Line], ...], sex: Sex) -> tuple[Point, ...]:
    """Kept, because a report is built at every keystroke."""
    return tuple(Point(s, scale.roi_score(dict(lines), sex, s)) for s in np.linspace(0, FULL_TOTAL, 41).tolist())

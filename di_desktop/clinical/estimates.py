"""From the ROIs' scores through the fits to the bones' estimated CHN scores. docs/standards.md gives the reasons."""

from math import fsum

from di_desktop.clinical import chn
from di_desktop.clinical.joints import disagreeing
from di_desktop.domain.anatomy import CHN_ROIS, INDEX
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.fits import Fits
from di_desktop.domain.standards import Standard

WIDEST_GAP_MONTHS = 17
"""Between the bone age and the CHN age that the shipped fits estimate from the same scores."""
OLDEST_BOUNDED_MONTHS = 192


def roi_maturities(assessment: Assessment, shift_months: float = 0) -> dict[str, float]:
    """The score of each CHN ROI that is not excluded, on the maturity scale."""
    return {
        roi.name: chn.maturity(assessment.sex, assessment.scores[INDEX[roi.name]].months + shift_months)
        for roi in CHN_ROIS
        if roi.name not in assessment.placement.excluded
    }


def maturities_on_fits(assessment: Assessment, fits: Fits) -> dict[str, float]:
    """The s at which each line is read: `roi_maturities`, but for a fused hand and for one whose total strays."""
    sex, months, maturities = assessment.sex, assessment.bone_age_months, roi_maturities(assessment)
    if chn.is_mature(sex, months) or months >= fits.fused_months.get(sex, chn.MATURE_MONTHS[sex]):
        # A fused joint looks the same at any age, so the scatter of its score is no sign of an open plate.
        far = disagreeing(assessment)
        maturities = {roi: s if roi in far else chn.FULL_TOTAL for roi, s in maturities.items()}
    if fits.is_site or len(maturities) < len(CHN_ROIS) or months > OLDEST_BOUNDED_MONTHS:
        return maturities
    # Where the table is flat, one stray joint would move the CHN age by years: shift all alike until it is near.
    shift = 0
    for _ in range(OLDEST_BOUNDED_MONTHS):
        total = round(fsum(_bone_scores(maturities, assessment, fits).values()))
        gap = chn.age_months(Standard.CHN, sex, total) - months
        if abs(gap) <= WIDEST_GAP_MONTHS:
            break
        shift += -1 if gap > 0 else 1
        maturities = roi_maturities(assessment, shift)
    return maturities


def estimates(assessment: Assessment | None, fits: Fits | None) -> dict[str, float]:
    """By bone. Fits of other weights give none."""
    if assessment is None or fits is None or fits.model_version != assessment.model_version:
        return {}
    return _bone_scores(maturities_on_fits(assessment, fits), assessment, fits)


def _bone_scores(maturities: dict[str, float], assessment: Assessment, fits: Fits) -> dict[str, float]:
    return {
        bone: round(chn.fitted_score(line, assessment.sex, bone, maturities[roi]), 1)
        for roi, fit in fits.for_sex(assessment.sex).items()
        if roi in maturities
        for bone, line in fit.bones.items()
    }

"""Estimates the bones' CHN scores from the ROIs' scores. docs/reference/standards.md gives the reasons."""

from di_desktop.clinical.chn_fits import scale
from di_desktop.clinical.joints import disagreeing
from di_desktop.clinical.maturity import MATURE_MONTHS, is_mature
from di_desktop.clinical.standards.staging import FULL_TOTAL
from di_desktop.domain.anatomy import CHN_ROIS, INDEX
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Sex


def roi_maturities(assessment: Assessment, shift_months: float = 0) -> dict[str, float]:
    """The score of each CHN ROI that is not excluded, on the maturity scale."""
    return {
        roi.name: scale.maturity(assessment.sex, assessment.scores[INDEX[roi.name]].months + shift_months)
        for roi in CHN_ROIS
        if roi.name not in assessment.placement.excluded
    }


def maturities_on_fits(assessment: Assessment, fits: Fits) -> dict[str, float]:
    """The s at which each line is read: `roi_maturities`, but for a fused hand."""
    if fits.as_signed:
        return fits.as_signed.maturities
    sex, months, maturities = assessment.sex, assessment.bone_age_months, roi_maturities(assessment)
    if is_mature(sex, months) or months >= fits.fused_months.get(sex, MATURE_MONTHS[sex]):
        # A fused joint looks the same at any age, so the scatter of its score is no sign of an open plate.
        far = disagreeing(assessment)
        return {roi: s if roi in far else FULL_TOTAL for roi, s in maturities.items()}
    return maturities


def estimates(assessment: Assessment | None, fits: Fits | None) -> dict[str, float]:
    """Each bone's estimated CHN score. Fits of another scorer give none."""
    if assessment is None or fits is None or fits.model_version != assessment.model_version:
        return {}
    if fits.as_signed:
        return fits.as_signed.scores
    return bone_scores(maturities_on_fits(assessment, fits), assessment.sex, fits)


def bone_scores(maturities: dict[str, float], sex: Sex, fits: Fits) -> dict[str, float]:
    return {
        bone: round(scale.fitted_score(line, sex, bone, maturities[roi]), 1)
        for roi, fit in fits.for_sex(sex).items()
        if roi in maturities
        for bone, line in fit.bones.items()
    }

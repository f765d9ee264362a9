"""What the networks found, and what the reader changed and added."""

from dataclasses import dataclass, field

from di_desktop.domain.assessment import Assessment, Location, Placement
from di_desktop.domain.conclusion import Conclusion
from di_desktop.domain.fits import Fits
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import GrowthInputs
from di_desktop.domain.measurement import Measurement
from di_desktop.domain.messages import Message
from di_desktop.domain.patient import Patient, Sex, Study
from di_desktop.domain.standards import GREULICH_PYLE
from di_desktop.domain.standards import Origin as Origin
from di_desktop.domain.standards import Standard as Standard


@dataclass(frozen=True)
class FinalChoice:
    """Which age the report ends on.

    With the origin `NETWORKS`, it is the automatic age in the standard, with whichever stages the reader has confirmed.
    """

    origin: Origin = Origin.NETWORKS
    standard: Standard = GREULICH_PYLE
    months: float | None = None
    """Only where the reader typed it, or took it from the computed atlas."""
    atlas_sex: Sex | None = None
    """Set where she took it from the computed atlas: whose pictures she compared, the boys' or the girls'."""


@dataclass(frozen=True)
class Reading:
    header_patient: Patient
    header_study: Study
    patient: Patient
    """The header's, with the reader's corrections."""
    study: Study
    image_warnings: tuple[Message, ...] = ()
    location: Location | None = None
    refusal: Message | None = None
    placement: Placement | None = None
    """As the reader wants it; `assessment` lags behind it while a rescore is pending."""
    found: Assessment | None = None
    """The networks' own reading of this hand, before any ROI was moved or excluded."""
    assessment: Assessment | None = None
    fits: Fits | None = None
    """Kept here, so that newer fits never alter this reading."""
    standard_sex: Sex | None = None
    """Set where the reader chose a standard other than the patient's sex."""
    stages: dict[Standard, dict[str, int]] = field(default_factory=dict)
    """By standard and bone, only those that the reader confirmed."""
    final: FinalChoice = field(default_factory=FinalChoice)
    indication: str = ""
    findings: str = ""
    impression: str = ""
    growth: GrowthInputs = field(default_factory=GrowthInputs)
    typed_earlier: tuple[EarlierResult, ...] = ()
    """Earlier results that are not in the archive."""
    frame_changes: int = 0
    """How often another frame was chosen. An edit that was made on a former frame is known by it."""
    conclusion: Conclusion = field(default_factory=Conclusion)
    measurements: tuple[Measurement, ...] = ()

    @property
    def sex(self) -> Sex | None:
        """The standard to score by."""
        return self.standard_sex or self.patient.sex

    @property
    def needs_scoring(self) -> bool:
        if self.placement is None or self.sex is None:
            return False
        return self.assessment is None or (self.assessment.placement, self.assessment.sex) != (self.placement, self.sex)

    @property
    def current_assessment(self) -> Assessment | None:
        """`assessment`, unless it is of another hand or by another sex's standard."""
        if self.assessment is None or self.placement is None:
            return None
        is_same = (self.assessment.sex, self.assessment.placement.hand) == (self.sex, self.placement.hand)
        return self.assessment if is_same else None

    @property
    def current_fits(self) -> Fits | None:
        """`fits`, unless they belong to other weights than those of `current_assessment`."""
        assessment = self.current_assessment
        return self.fits if assessment and self.fits and self.fits.model_version == assessment.model_version else None

"""The lines from the ROIs' scores to CHN standard scores."""

from dataclasses import dataclass, field

from di_desktop.domain.patient import Sex


@dataclass(frozen=True)
class Line:
    """S = w s + b, where s is an ROI's score on the maturity scale (0 to 1000) and S a CHN standard score."""

    w: float
    b: float


@dataclass(frozen=True)
class RoiFit:
    sex: Sex
    roi: str
    bones: dict[str, Line]
    n: int
    p: float | None = None
    """Of the F-test. This and the next two are None in stored fits whose carpals were not graded."""
    adjusted_r2: float | None = None
    cross_validated_error: float | None = None
    """The mean absolute error in CHN points, each hand left out in turn."""

    @property
    def line(self) -> Line:
        return Line(sum(line.w for line in self.bones.values()), sum(line.b for line in self.bones.values()))


@dataclass(frozen=True)
class SignedEstimates:
    """What a release up to 0.3.0 estimated for one hand, by rules that no longer apply."""

    maturities: dict[str, float]
    """By ROI, the s at which its line was read."""
    scores: dict[str, float]
    """By bone."""


@dataclass(frozen=True)
class Fits:
    name: str
    model_version: str
    """Of the scorer whose scores they were fitted on."""
    rois: tuple[RoiFit, ...] = ()
    """11 for each sex."""
    is_site: bool = False
    """A department's own, and not the shipped ones."""
    fused_months: dict[Sex, float] = field(default_factory=dict)
    """The bone age from which a hand is taken as fused, and totals 1000."""
    as_signed: SignedEstimates | None = None
    """Only a signed reading's fits have it. It stands in place of what the lines give."""

    def for_sex(self, sex: Sex) -> dict[str, RoiFit]:
        return {fit.roi: fit for fit in self.rois if fit.sex == sex}

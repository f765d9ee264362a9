"""Every figure and sentence of a reading, worked out once so that no two outputs can differ.

Sentences are untranslated `Message`s. The figures beside them are for plots, sorting and JSON.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge
from di_desktop.clinical.follow_up import Visit
from di_desktop.clinical.growth.figures import Growth
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.worksheet import Worksheet
from di_desktop.clinical.verdict import Verdict
from di_desktop.domain.anatomy import Roi
from di_desktop.domain.assessment import Placement
from di_desktop.domain.fits import RoiFit
from di_desktop.domain.geometry import Frame, Point
from di_desktop.domain.messages import Message
from di_desktop.domain.patient import Patient, Sex, Study
from di_desktop.domain.signature import Signature
from di_desktop.domain.standards import Standard


class Field(NamedTuple):
    label: Message
    value: Message


class Caution(NamedTuple):
    """Why a report must not be used, though it has not been withdrawn."""

    stamp: Message
    warning: Message


@dataclass(frozen=True)
class Table:
    headings: tuple[Message, ...]
    rows: tuple[tuple[Message, ...], ...]


@dataclass(frozen=True)
class Series:
    """A `guide` is a thin reference curve, named at its end; the other kinds are named in a legend."""

    name: Message
    kind: Literal["guide", "line", "point", "ring", "arrows", "range", "event", "note"]
    """`line` joins its points and marks them; `point` and `ring` only mark them.

    `arrows` run from each odd point to the next. A `range` is a bar between two points, an `event` a dashed line
    between two, and a `note` its name beside a point.
    """
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Chart:
    title: Message
    x_label: Message
    y_label: Message
    series: tuple[Series, ...]


@dataclass(frozen=True)
class AgeScale:
    """Sets the bone age beside the chronological age."""

    bone_months: float
    calendar_months: float
    usual_months: tuple[float, float] | None
    """The bone ages that the verdict counts as normal."""
    bone_label: Message
    calendar_label: Message


@dataclass(frozen=True)
class RoiRow:
    roi: Roi
    name: Message
    patch: Frame
    """Its centre is the ROI's."""
    months: float | None
    """None where excluded or not yet scored."""
    weight: float | None
    chn_score: float | None
    """The sum of its bones on the CHN worksheet."""
    found_months: float | None
    """Before the reader moved or excluded anything."""
    is_moved: bool
    is_excluded: bool
    is_outside: bool
    """Excluded because it lies outside the exposed field."""
    is_off_joint: bool
    is_disagreeing: bool
    marks: tuple[Message, ...]
    """The flags in words."""


@dataclass(frozen=True)
class FitPlot:
    """One of the 11 fits, with maturity (0 to 1000) along x and the CHN score along y."""

    roi: Roi
    fit: RoiFit
    curve: tuple[Point, ...]
    point: Point | None
    """This hand's; None where the ROI is excluded."""


@dataclass(frozen=True)
class GrowthSection:
    figures: Growth
    fields: tuple[Field, ...]
    chart: Chart | None
    visits: Table | None = None
    """A row for each measurement, oldest first, where there are several."""
    family_chart: Chart | None = None
    """The chart in plain words, with three curves and no prediction."""
    adult_range: Message | None = None
    """One range that spans the methods' ranges, such as "158 to 171 cm"."""


@dataclass(frozen=True)
class FollowUpSection:
    visits: tuple[Visit, ...]
    """Oldest first, ending on this study."""
    studies: Table
    joints: Table | None
    """A row for each ROI, where an earlier study has scores too."""
    chart: Chart | None
    notes: tuple[Message, ...]


@dataclass(frozen=True)
class Report:
    patient: Patient
    """Without its identity where `is_anonymous`, as is `study`."""
    study: Study
    is_anonymous: bool
    identity: tuple[Field, ...]
    """Patient and study, to print."""
    examination: Field | None
    """Which hand and view. The first edition did not say, and gains nothing that its signer did not see."""
    sex: Sex | None
    """The standard used."""
    calendar_age: CalendarAge | None
    placement: Placement | None
    """The one that the figures belong to."""
    is_pending: bool
    """The figures are those from before the last edit, and a warning says so."""
    bone_age_months: float | None
    """The networks', on the Greulich-Pyle scale, to 0.1 month."""
    interval_months: tuple[float, float] | None
    is_lower_limit: bool
    """`bone_age_months` means "at least"."""
    final: FinalAge | None
    verdict: Verdict | None
    scale: AgeScale | None
    """None without a final age or an exact calendar age."""
    is_mature: bool
    headline: Message
    """The final age, or that there is none."""
    basis: Message
    """Its standard and origin, or why there is none."""
    difference: Message | None
    """The final age's difference from the calendar age, where both are exact."""
    conclusion: Message | None
    """The verdict, or why there is none, and whether the hand is mature."""
    main_results: tuple[Field, ...]
    """The figures that the referrer reads under the age and the conclusion."""
    further_results: tuple[Field, ...]
    """The other ages behind the result."""
    comparison: tuple[Field, ...]
    """The change since the last study, where there is one."""
    rois: tuple[RoiRow, ...]
    """17, or none without a placement."""
    worksheets: dict[Standard, Worksheet]
    """One for each staging standard."""
    leading_sheet: Worksheet | None
    """The worksheet whose age is the final one."""
    other_sheets: tuple[Worksheet, ...]
    """The others to print: those that the reader worked on."""
    stages: tuple[Field, ...]
    """The stages of all these in words, the reader's apart from the automatic ones."""
    fit_plots: tuple[FitPlot, ...]
    growth: GrowthSection | None
    follow_up: FollowUpSection | None
    free_text: tuple[Field, ...]
    """Those of indication, findings and impression that the reader wrote."""
    next_check_months: int | None
    adds_adult_height: bool
    """The reader wants the family's page to give the adult height's range."""
    warnings: tuple[Message, ...]
    """Empty for an ordinary image. Those of a signed report give no orders."""
    changes: tuple[Message, ...]
    """What the reader moved, excluded and corrected."""
    growth_notes: tuple[Message, ...]
    method: tuple[Message, ...]
    """Standing caveats, the model's version and the fits' name."""
    disclaimer: Message
    signature: Signature | None
    stamp: Message
    """Draft, signed or withdrawn, in a word."""
    signing: tuple[Message, ...]
    """The same in full."""
    caution: Caution | None = None
    free_text_note: Message | None = None
    """Says what became of the free text of an anonymous report."""
    is_impression_stale: bool = False
    """A draft's figures have changed since its impression was drafted, and a warning says so."""

    @property
    def results(self) -> tuple[Field, ...]:
        return *self.main_results, *self.further_results

    @property
    def notes(self) -> tuple[Message, ...]:
        return *filter(None, [self.free_text_note]), *self.growth_notes, *self.method, self.disclaimer

    def with_caution(self, caution: Caution) -> "Report":
        warnings, signing = (caution.warning, *self.warnings), (caution.warning, *self.signing)
        return replace(self, caution=caution, stamp=caution.stamp, warnings=warnings, signing=signing)

    @property
    def chn(self) -> Worksheet:
        """The worksheet that the fits fill in, whose scores stand beside the ROIs'."""
        return self.worksheets[CHN.key]

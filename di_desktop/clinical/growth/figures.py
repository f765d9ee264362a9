"""What can be said of a child's growth, from this visit's inputs and those of the earlier ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from di_desktop.clinical.calendar_age import DAYS_PER_MONTH, CalendarAge, months_between
from di_desktop.clinical.final_age import FinalAge, greulich_pyle_age
from di_desktop.clinical.growth import heights
from di_desktop.clinical.growth.carrying import before, carried
from di_desktop.clinical.growth.checks import ADULT, Checks
from di_desktop.clinical.growth.heights import HeightRange
from di_desktop.clinical.growth.history import GrowthVisit, Velocity, earlier_sizes, is_near, with_velocity
from di_desktop.clinical.growth.references import Quantity, Rank, body_mass_index, is_measured_lying, rank
from di_desktop.domain.follow_up import EarlierResult, OtherAge
from di_desktop.domain.growth import BodySize, GrowthInputs, Treatment
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature, is_first_edition
from di_desktop.domain.standards import GREULICH_PYLE, Origin

TANNER_STAGES = range(1, 6)


@dataclass(frozen=True)
class Event:
    day: date | None
    """None in an anonymous report."""
    age_months: float | None


@dataclass(frozen=True)
class Growth:
    """A figure is None where its input is missing or cannot be used."""

    inputs: GrowthInputs
    """With what has carried over."""
    visits: tuple[GrowthVisit, ...] = ()
    """Oldest first, with this visit if it has a usable measurement."""
    height_cm: float | None = None
    weight_kg: float | None = None
    bmi: float | None = None
    for_calendar_age: Rank | None = None
    for_bone_age: Rank | None = None
    weight_rank: Rank | None = None
    bmi_rank: Rank | None = None
    velocity: Velocity | None = None
    why_no_velocity: Message | None = None
    target: HeightRange | None = None
    adult: HeightRange | None = None
    """By Bayley-Pinneau."""
    adult_rwt: HeightRange | None = None
    adult_basis: FinalAge | None = None
    """The Greulich-Pyle age that an adult height is predicted from, where there is one."""
    is_overruled: bool = False
    """There is none, because the reader set aside the proposed stages."""
    tanner_stage: int | None = None
    menarche: Event | None = None
    treatment: Treatment | None = None
    treatment_start: Event | None = None
    treatment_end: Event | None = None
    is_under_treatment: bool = False
    """A treatment is recorded, and is not known to have ended by the day of the exposure."""
    is_first_edition: bool = False
    questioned_cm: tuple[float, ...] = ()
    """Unused until the reader adds them to `GrowthInputs.confirmed_cm`."""
    questioned_kg: tuple[float, ...] = ()
    warnings: tuple[Message, ...] = ()

    @property
    def adult_range(self) -> HeightRange | None:
        """Returns the range that spans those of both methods, so that it is wider where they disagree."""
        if not (found := [each for each in (self.adult, self.adult_rwt) if each]):
            return None
        middle = sum(each.cm for each in found) / len(found)
        return HeightRange(middle, min(each.low_cm for each in found), max(each.high_cm for each in found))

    def without_dates(self) -> "Growth":
        """Keeps the ages, from which no date follows without the date of birth."""
        dates: dict[str, Any] = dict.fromkeys(("height_date", "menarche", "treatment_start", "treatment_end"))
        menarche, start, end = (
            event and replace(event, day=None) for event in (self.menarche, self.treatment_start, self.treatment_end)
        )
        return replace(
            self,
            inputs=replace(self.inputs, other_sizes=(), left_out=(), **dates),
            visits=tuple(replace(visit, day=None) for visit in self.visits),
            menarche=menarche,
            treatment_start=start,
            treatment_end=end,
            warnings=(),
        )


def growth(
    reading: Reading,
    calendar: CalendarAge | None,
    final: FinalAge | None,
    earlier: Iterable[EarlierResult] = (),
    signature: Signature | None = None,
) -> Growth | None:
    """Returns None unless this visit or an earlier one tells something of growth."""
    results = before((*earlier, *reading.typed_earlier), reading.study.exposure_date)
    inputs = carried(reading.growth, results)
    sizes = [] if reading.study.dates_modified else earlier_sizes(inputs, results)
    if reading.sex is None or (inputs.is_empty and not sizes):
        return None
    is_first = is_first_edition(signature)
    # A signed report judges dates as on the day of signing, so that it never changes. The first edition judged none.
    today = signature.signed_at.date() if signature else date.today()
    checks = Checks(inputs, None, date.max) if is_first else Checks(inputs, _earliest_birth(reading, calendar), today)
    child = _Child(reading, reading.sex, calendar, final, checks)
    found = child.with_puberty(child.measured(sizes))
    return replace(
        found,
        is_first_edition=is_first,
        questioned_cm=tuple(checks.questioned_cm),
        questioned_kg=tuple(checks.questioned_kg),
        warnings=tuple(checks.warnings),
    )


def _earliest_birth(reading: Reading, calendar: CalendarAge | None) -> date | None:
    """Returns the date of birth, or else a day that the header's age puts before it."""
    born, exposure = reading.patient.birth_date, reading.study.exposure_date
    if born or calendar is None or exposure is None:
        return born
    return exposure - timedelta(DAYS_PER_MONTH * (calendar.months + (1 if calendar.is_exact else 12)))


class _Child:
    """Holds what all of a child's visits share while their figures are worked out."""

    def __init__(
        self, reading: Reading, sex: Sex, calendar: CalendarAge | None, final: FinalAge | None, checks: Checks
    ) -> None:
        self.reading, self.sex, self.calendar, self.final, self.checks = reading, sex, calendar, final, checks
        self.inputs, self.exposure = checks.inputs, reading.study.exposure_date

    def measured(self, sizes: Sequence[tuple[BodySize, EarlierResult | None]]) -> Growth:
        own = self._own_size()
        visits: list[GrowthVisit] = []
        cited: list[EarlierResult | None] = []
        for size, result in sizes:
            if own and size.day == own.day:
                continue
            if own and size.day > own.day:
                self.checks.warn(msg("It is not used, because it is later than this visit’s measurement."), size.day)
            elif self._is_dated_well(size) and (visit := self._checked(size, visits, size.day)):
                visits.append(visit)
                cited.append(result)
        current = own and self._checked(own, visits)
        mother = self.checks.height(self.inputs.mother_cm, Sex.FEMALE, ADULT)
        father = self.checks.height(self.inputs.father_cm, Sex.MALE, ADULT)
        midparent = (mother + father) / 2 if mother and father else None
        found = Growth(
            self.inputs,
            tuple(self._with_result(visit, result, midparent) for visit, result in zip(visits, cited, strict=True)),
            target=heights.target_height(self.sex, mother, father) if mother and father else None,
        )
        return self._with_current(found, current, midparent) if current else found

    def with_puberty(self, found: Growth) -> Growth:
        inputs = self.inputs
        menarche = self._event(inputs.menarche, msg("The menarche"))
        if menarche and Sex.FEMALE not in (self.sex, self.reading.patient.sex):
            self.checks.warn(msg("The menarche is not used, because the patient is a boy."))
            menarche = None
        start = self._event(inputs.treatment_start, msg("The start of treatment"))
        end = self._event(inputs.treatment_end, msg("The end of treatment"))
        if inputs.treatment_start and inputs.treatment_end and inputs.treatment_end < inputs.treatment_start:
            self.checks.warn(msg("The end of treatment is not used: it lies before the start."))
            end = None
        treatment = inputs.treatment or (Treatment.OTHER if inputs.treatment_start or inputs.treatment_end else None)
        has_ended = bool(end and end.day and self.exposure and end.day <= self.exposure)
        return replace(
            found,
            tanner_stage=_tanner_stage(inputs),
            menarche=menarche,
            treatment=treatment,
            treatment_start=start,
            treatment_end=end,
            is_under_treatment=treatment is not None and not has_ended,
        )

    def _own_size(self) -> BodySize | None:
        inputs = self.inputs
        if inputs.height_cm is None and inputs.weight_kg is None:
            return None
        name = msg("The weight") if inputs.height_cm is None else msg("The height")
        if self.exposure is None or inputs.height_date is None:
            self.checks.warn(msg("{name} is not used without its date and that of the exposure.", name=name))
        elif not is_near(inputs.height_date, self.exposure):
            self.checks.warn(msg("{name} is not used: it was taken more than 3 months from the exposure.", name=name))
        elif self.checks.day(inputs.height_date, name):
            return BodySize(inputs.height_date, inputs.height_cm, inputs.weight_kg)
        return None

    def _is_dated_well(self, size: BodySize) -> bool:
        if self.exposure is None or size.day > self.exposure:
            self.checks.warn(msg("It is not used, because it is not known to precede this study."), size.day)
            return False
        return self.checks.day(size.day, msg("The measurement of {date}", date=size.day)) is not None

    def _age_on(self, day: date, known: CalendarAge | FinalAge | None) -> float | None:
        """Returns the age on a day, from an age that is known for the day of the exposure."""
        if known is None or self.exposure is None:
            return None
        # Rounded, or an age that is whole might fall a hair short and be printed as the month before.
        return round(known.months + months_between(self.exposure, day), 6)

    def _exact_age_on(self, day: date) -> float | None:
        return self._age_on(day, self.calendar) if self.calendar and self.calendar.is_exact else None

    def _rank(self, quantity: Quantity, age_months: float | None, value: float | None) -> Rank | None:
        if age_months is None or value is None:
            return None
        return rank(quantity, self.inputs.used_reference, self.sex, age_months, value)

    def _checked(self, size: BodySize, visits: Sequence[GrowthVisit], named: date | None = None) -> GrowthVisit | None:
        rough_age, age = self._age_on(size.day, self.calendar or self.final), self._exact_age_on(size.day)
        tallest = max((visit.height_cm or 0.0 for visit in visits), default=0.0)
        cm = self.checks.height(size.height_cm, self.sex, rough_age, tallest, named)
        kg = self.checks.weight(size.weight_kg, self.sex, rough_age, cm, named)
        if cm is None and kg is None:
            return None
        return with_velocity(GrowthVisit(size.day, age, cm, kg, self._rank("height", age, cm)), visits)

    def _with_result(self, visit: GrowthVisit, result: EarlierResult | None, midparent: float | None) -> GrowthVisit:
        if result is None:
            return visit
        visit = replace(visit, tanner_stage=_tanner_stage(result.growth), is_draft=result.is_draft)
        if result.is_lower_limit or (result.sex or self.reading.patient.sex or self.sex) is not self.sex:
            return visit
        shown = result.by(self.final.standard) if self.final else result
        if not shown.is_lower_limit:
            visit = replace(visit, bone_months=shown.months, standard=shown.standard)
        is_typed_greulich_pyle = result.is_typed and result.standard == GREULICH_PYLE
        basis = (
            OtherAge(result.months, GREULICH_PYLE, Origin.READER) if is_typed_greulich_pyle else result.predicting_age
        )
        return self._with_predictions(visit, basis, self._exact_age_on(result.exposure_date), midparent)

    def _with_current(self, found: Growth, visit: GrowthVisit, midparent: float | None) -> Growth:
        final, cm, kg = self.final, visit.height_cm, visit.weight_kg
        basis = greulich_pyle_age(self.reading, final) if final else None
        visit = replace(visit, tanner_stage=_tanner_stage(self.inputs))
        if final and not final.is_lower_limit:
            visit = replace(visit, bone_months=final.months, standard=final.standard)
            if basis and not basis.is_lower_limit and self.calendar and self.calendar.is_exact:
                visit = self._with_predictions(visit, basis, self.calendar.months, midparent)
        bmi = body_mass_index(cm, kg) if cm and kg else None
        return replace(
            found,
            visits=(*found.visits, visit),
            height_cm=cm,
            weight_kg=kg,
            bmi=bmi,
            for_calendar_age=visit.rank,
            for_bone_age=self._rank("height", visit.bone_months, cm),
            weight_rank=self._rank("weight", visit.age_months, kg),
            bmi_rank=self._rank("bmi", visit.age_months, bmi),
            velocity=visit.velocity,
            why_no_velocity=visit.why_no_velocity,
            adult=visit.adult,
            adult_rwt=visit.adult_rwt,
            adult_basis=basis,
            is_overruled=basis is None and bool((scored := self.reading.current_assessment) and scored.proposal),
        )

    def _with_predictions(
        self, visit: GrowthVisit, basis: FinalAge | OtherAge | None, exposure_age: float | None, midparent: float | None
    ) -> GrowthVisit:
        cm, age = visit.height_cm, visit.age_months
        if basis is None or cm is None or age is None or exposure_age is None:
            return visit
        rwt = None
        if visit.weight_kg and midparent:
            length = cm if is_measured_lying(self.inputs.used_reference, age) else cm + heights.LYING_EXCESS_CM
            rwt = heights.rwt_adult_height(self.sex, basis.months, age, length, visit.weight_kg, midparent)
        return replace(
            visit,
            adult=heights.adult_height(self.sex, basis.months, exposure_age, cm),
            adult_rwt=rwt,
            adult_basis_months=basis.months,
            is_basis_automatic=basis.origin is Origin.NETWORKS,
        )

    def _event(self, day: date | None, name: Message) -> Event | None:
        return Event(day, self._exact_age_on(day)) if day and self.checks.day(day, name) else None


def _tanner_stage(inputs: GrowthInputs | None) -> int | None:
    return inputs.tanner_stage if inputs and inputs.tanner_stage in TANNER_STAGES else None

"""A report's growth section."""

from collections.abc import Iterator
from math import ceil, floor

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge
from di_desktop.clinical.growth.checks import height_text, weight_text
from di_desktop.clinical.growth.figures import Event, Growth
from di_desktop.clinical.growth.heights import HeightRange
from di_desktop.clinical.growth.history import GrowthVisit
from di_desktop.clinical.growth.references import Rank, is_measured_lying
from di_desktop.domain.growth import HeightUnit, Treatment
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Origin
from di_desktop.reports.growth_chart import family_chart, growth_chart
from di_desktop.reports.report import Field, GrowthSection, Table
from di_desktop.reports.wording import (
    NO_VALUE,
    REFERENCE_NAMES,
    STANDARD_NAMES,
    age_text,
    duration_text,
    figure,
    listed,
    verbatim,
)

HEALTHY_CHILDREN = msg("Predictions of adult height come from healthy children, and can mislead in disease.")
TREATMENT_NAMES = {
    Treatment.GROWTH_HORMONE: msg("Growth hormone"),
    Treatment.GNRH_ANALOGUE: msg("GnRH analogue"),
    Treatment.BOTH: msg("Growth hormone and GnRH analogue"),
    Treatment.OTHER: msg("Other treatment"),
}
_INEXACT = msg("None without an exact chronological age")


def growth_section(
    growth: Growth, sex: Sex, calendar: CalendarAge | None, final: FinalAge | None, is_anonymous: bool
) -> GrowthSection:
    if is_anonymous:
        growth = growth.without_dates()
    inexact = None if calendar and calendar.is_exact else _INEXACT
    fields = (
        *_height_fields(growth, final, inexact),
        *_weight_fields(growth, inexact),
        *([Field(msg("Reference"), REFERENCE_NAMES[growth.inputs.used_reference])] if growth.visits else []),
        *_puberty_fields(growth),
        *_parent_fields(growth),
        *(_adult_fields(growth, final, inexact) if final and growth.height_cm else ()),
    )
    adult_range = _whole_range(growth.adult_range, growth.inputs.unit) if growth.adult_range else None
    table = _visits_table(growth, final) if _has_earlier(growth) else None
    return GrowthSection(growth, fields, growth_chart(growth, sex), table, family_chart(growth, sex), adult_range)


def growth_notes(growth: Growth) -> Iterator[Message]:
    if any(visit.adult or visit.adult_rwt for visit in growth.visits):
        yield HEALTHY_CHILDREN
        yield msg("The range of a predicted height holds about 9 in 10 such children.")
        if (one := growth.adult) and (other := growth.adult_rwt) and _lie_apart(one, other):
            yield msg("The two methods’ ranges do not overlap, so neither can be relied on for this child.")
        if _has_earlier(growth):
            yield msg("BP is Bayley-Pinneau, RWT is Roche-Wainer-Thissen, and GP is the Greulich-Pyle age they used.")
    if growth.target:
        yield msg("The target height is the parents' mean, plus 6.5 cm for a boy or less 6.5 cm for a girl, ± 8.5 cm.")


def percentile_text(rank: Rank) -> Message:
    percentile = round(rank.percentile)
    if rank.percentile < 1:
        return msg("below the 1st percentile")
    if rank.percentile > 99:
        return msg("above the 99th percentile")
    ordinals = {
        1: msg("{number}st percentile", number=percentile),
        2: msg("{number}nd percentile", number=percentile),
        3: msg("{number}rd percentile", number=percentile),
    }
    usual = msg("{number}th percentile", number=percentile)
    return usual if percentile in (11, 12, 13) else ordinals.get(percentile % 10, usual)


def _lie_apart(one: HeightRange, other: HeightRange) -> bool:
    return max(one.low_cm, other.low_cm) > min(one.high_cm, other.high_cm)


def _has_earlier(growth: Growth) -> bool:
    return len(growth.visits) > bool(growth.height_cm or growth.weight_kg)


def _measured(value: Message, name: str, growth: Growth) -> Message:
    if day := growth.inputs.height_date:
        value = msg("{height} on {date}", height=value, date=day)
    return msg("{value}, from the file’s header", value=value) if name in growth.inputs.from_header else value


def _height_fields(growth: Growth, final: FinalAge | None, inexact: Message | None) -> Iterator[Field]:
    if growth.height_cm is None:
        return
    inputs, age = growth.inputs, growth.visits[-1].age_months
    is_lying = age is not None and is_measured_lying(inputs.used_reference, age)
    height = _measured(height_text(growth.height_cm, inputs.unit), "height_cm", growth)
    yield Field(msg("Length, lying") if is_lying and not growth.is_first_edition else msg("Height"), height)
    yield Field(msg("For chronological age"), inexact or _rank(growth.for_calendar_age, growth))
    if final and not final.is_lower_limit:
        yield Field(msg("For bone age"), listed([_rank(growth.for_bone_age, growth), STANDARD_NAMES[final.standard]]))
    if velocity := growth.velocity:
        rate, span = height_text(velocity.cm_per_year, inputs.unit), duration_text(round(velocity.over_months))
        yield Field(msg("Height velocity"), msg("{rate} a year, over {span}", rate=rate, span=span))
    elif growth.why_no_velocity:
        yield Field(msg("Height velocity"), growth.why_no_velocity)


def _weight_fields(growth: Growth, inexact: Message | None) -> Iterator[Field]:
    def ranked(value: Message, rank: Rank | None) -> Message:
        if rank:
            return listed([value, _rank(rank, growth)])
        return value if inexact else msg("{value}; the reference has no percentile at this age", value=value)

    if growth.weight_kg:
        weight = weight_text(growth.weight_kg, growth.inputs.unit)
        if growth.height_cm is None:
            weight = _measured(weight, "weight_kg", growth)
        elif "weight_kg" in growth.inputs.from_header:
            weight = msg("{value}, from the file’s header", value=weight)
        yield Field(msg("Body weight"), ranked(weight, growth.weight_rank))
    if growth.bmi:
        yield Field(msg("BMI"), ranked(verbatim(f"{growth.bmi:.1f} kg/m²"), growth.bmi_rank))


def _puberty_fields(growth: Growth) -> Iterator[Field]:
    if growth.tanner_stage:
        yield Field(msg("Tanner stage"), verbatim(growth.tanner_stage))
    if growth.menarche:
        yield Field(msg("Menarche"), _when(growth.menarche))
    if growth.treatment:
        parts = [TREATMENT_NAMES[growth.treatment]]
        if growth.treatment_start:
            parts.append(msg("started {when}", when=_when(growth.treatment_start)))
        if growth.treatment_end:
            parts.append(msg("ended {when}", when=_when(growth.treatment_end)))
        yield Field(msg("Treatment"), listed(parts))


def _when(event: Event) -> Message:
    if event.age_months is None:
        return verbatim(event.day) if event.day else msg("(date withheld)")
    age = age_text(int(event.age_months))
    return msg("at {age} ({date})", age=age, date=event.day) if event.day else msg("at {age}", age=age)


def _parent_fields(growth: Growth) -> Iterator[Field]:
    inputs = growth.inputs
    if growth.target and inputs.mother_cm and inputs.father_cm:
        mother, father = (height_text(cm, inputs.unit) for cm in (inputs.mother_cm, inputs.father_cm))
        yield Field(msg("Parents"), msg("mother {mother}, father {father}", mother=mother, father=father))
        yield Field(msg("Target height"), _range(growth.target, inputs.unit))
    elif inputs.mother_cm is not None or inputs.father_cm is not None:
        yield Field(msg("Target height"), msg("None without a usable height for each parent"))


def _adult_fields(growth: Growth, final: FinalAge, inexact: Message | None) -> Iterator[Field]:
    label, basis = msg("Predicted adult height"), growth.adult_basis
    if final.is_lower_limit or (basis and basis.is_lower_limit):
        yield Field(label, msg("None: the bone age is only a lower limit"))
    elif basis is None and growth.is_overruled:
        yield Field(label, msg("None: it needs a Greulich-Pyle age, and the reader has overruled the automatic result"))
    elif basis is None:
        yield Field(label, msg("None: it needs a Greulich-Pyle age"))
    elif inexact:
        yield Field(label, inexact)
    else:
        yield from (Field(label, text) for text in _predictions(growth, basis))


def _predictions(growth: Growth, basis: FinalAge) -> Iterator[Message]:
    def predicted(adult: HeightRange, method: str) -> Message:
        height = msg("{height} by {method}", height=_range(adult, growth.inputs.unit), method=method)
        age = age_text(basis.months)
        if basis.origin is Origin.NETWORKS:
            return msg("{height}, from the automatic Greulich-Pyle age of {age}", height=height, age=age)
        return msg("{height}, from the reader’s Greulich-Pyle age of {age}", height=height, age=age)

    has_rwt_inputs = growth.weight_kg and growth.target
    if has_rwt_inputs and growth.adult_range is None:
        yield msg("None: neither Bayley-Pinneau nor Roche-Wainer-Thissen applies at this age")
        return
    if growth.adult:
        yield predicted(growth.adult, "Bayley-Pinneau")
    if growth.adult_rwt:
        yield predicted(growth.adult_rwt, "Roche-Wainer-Thissen")
    elif has_rwt_inputs:
        yield msg("None by Roche-Wainer-Thissen, which does not apply at this age or size")
    if growth.adult is None:
        yield msg("None: outside the Bayley-Pinneau tables")


def _visits_table(growth: Growth, final: FinalAge | None) -> Table:
    unit = growth.inputs.unit
    rows = []
    for number, visit in enumerate(growth.visits, 1):
        name = verbatim(visit.day or f"#{number}")
        rows.append(
            (
                listed([name, msg("not signed")]) if visit.is_draft else name,
                NO_VALUE if visit.age_months is None else age_text(int(visit.age_months)),
                _visit_size(visit, unit),
                _visit_bone_age(visit, final),
                height_text(visit.velocity.cm_per_year, unit) if visit.velocity else NO_VALUE,
                _visit_predictions(visit, unit),
            )
        )
    headings = msg("Measured"), msg("Age"), msg("Height, weight"), msg("Bone age"), msg("Growth a year")
    return Table((*headings, msg("Predicted adult height")), tuple(rows))


def _visit_size(visit: GrowthVisit, unit: HeightUnit) -> Message:
    parts = []
    if visit.height_cm:
        height = height_text(visit.height_cm, unit)
        parts.append(msg("{height} ({z} SD)", height=height, z=figure(visit.rank.z, "+z.1f")) if visit.rank else height)
    return listed([*parts, *([weight_text(visit.weight_kg, unit)] if visit.weight_kg else [])])


def _visit_bone_age(visit: GrowthVisit, final: FinalAge | None) -> Message:
    if visit.bone_months is None or visit.standard is None:
        return NO_VALUE
    age = age_text(visit.bone_months)
    return age if final and final.standard == visit.standard else listed([age, STANDARD_NAMES[visit.standard]])


def _visit_predictions(visit: GrowthVisit, unit: HeightUnit) -> Message:
    methods = (("BP", visit.adult), ("RWT", visit.adult_rwt))
    parts = [
        verbatim(f"{name} {adult.cm / unit.centimetres:.1f} ({'–'.join(map(str, _whole_ends(adult, unit)))})")
        for name, adult in methods
        if adult
    ]
    if not parts or visit.adult_basis_months is None:
        return NO_VALUE
    age = age_text(visit.adult_basis_months)
    basis = msg("automatic GP {age}", age=age) if visit.is_basis_automatic else msg("reader’s GP {age}", age=age)
    return listed([*parts, basis])


def _rank(rank: Rank | None, growth: Growth) -> Message:
    if rank is None:
        return msg("None: outside the reference's ages")
    z, percentile = figure(rank.z, "+z.2f"), rank.percentile
    if not growth.is_first_edition:
        return msg("{percentile} ({z} SD)", percentile=percentile_text(rank), z=z)
    as_signed = "< 0.1" if percentile < 0.1 else "> 99.9" if percentile > 99.9 else f"{percentile:.1f}"
    return msg("percentile {percentile} ({z} SD)", percentile=as_signed, z=z)


def _range(height: HeightRange, unit: HeightUnit) -> Message:
    middle, low, high = (height_text(cm, unit) for cm in (height.cm, height.low_cm, height.high_cm))
    return msg("{height} ({low} to {high})", height=middle, low=low, high=high)


def _whole_ends(height: HeightRange, unit: HeightUnit) -> tuple[int, int]:
    """Rounds outwards, so that the range never claims more than the method does."""
    return floor(height.low_cm / unit.centimetres), ceil(height.high_cm / unit.centimetres)


def _whole_range(height: HeightRange, unit: HeightUnit) -> Message:
    low, high = _whole_ends(height, unit)
    end = msg("{value} in", value=high) if unit is HeightUnit.INCH else msg("{value} cm", value=high)
    return msg("{lower} to {upper}", lower=low, upper=end)

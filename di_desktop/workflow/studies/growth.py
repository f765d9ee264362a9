"""The reader's changes to the growth inputs, and what is offered to her so that nothing is typed twice."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from di_desktop.clinical.growth.carrying import CARRIED_FIELDS, before, carried
from di_desktop.clinical.growth.checks import POSSIBLE_CM, POSSIBLE_KG
from di_desktop.clinical.growth.history import earlier_sizes
from di_desktop.domain.errors import ProductError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import BodySize, GrowthInputs, GrowthReference
from di_desktop.domain.messages import msg
from di_desktop.domain.reading import Reading
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.case import Case

_CHINESE_STANDARDS = ("chn", "rus_chn", "tw3c_rus")


@dataclass(frozen=True)
class HeaderOffer:
    """Those of the header's height and weight that the reader has not given herself."""

    height_cm: float | None
    weight_kg: float | None
    is_stale: bool
    """An earlier visit had the very same height or weight, so it may be a copy."""


def site_reference(settings: Settings, otherwise: GrowthReference = GrowthReference.WHO) -> GrowthReference:
    """Returns China 2005 for a site that works in Chinese or by a Chinese standard."""
    is_chinese = "zh_CN" in (settings.report_language, settings.window_language)
    return GrowthReference.CHINA if is_chinese or settings.standard in _CHINESE_STANDARDS else otherwise


def completed_inputs(case: Case, inputs: GrowthInputs) -> GrowthInputs:
    """Returns the inputs with what carries over from the results that the case cites."""
    return carried(inputs, _earlier(case))


def known_sizes(case: Case) -> list[BodySize]:
    """Returns the measurements from before this visit, oldest first, whether or not they pass the checks."""
    return [size for size, _ in earlier_sizes(completed_inputs(case, case.record.reading.growth), _earlier(case))]


def started(inputs: GrowthInputs, reference: GrowthReference) -> GrowthInputs:
    """Puts a form that is still empty on the site's reference."""
    return replace(inputs, default_reference=reference) if inputs.is_empty else inputs


def with_values(case: Case, inputs: GrowthInputs, **values: Any) -> GrowthInputs:
    """Takes typed values. They are no longer the header's, and an emptied one no longer carries over."""
    inherited = carried(GrowthInputs(), _earlier(case))
    emptied = [name for name in CARRIED_FIELDS if values.get(name, True) is None and getattr(inherited, name)]
    return replace(
        inputs,
        **values,
        from_header=tuple(name for name in inputs.from_header if name not in values),
        cleared=(*(name for name in inputs.cleared if name not in values), *emptied),
    )


def header_offer(case: Case) -> HeaderOffer | None:
    reading = case.record.reading
    header, inputs = reading.header_study, reading.growth
    cm = header.patient_height_cm if inputs.height_cm is None else None
    kg = header.patient_weight_kg if inputs.weight_kg is None else None
    if not (cm or kg):
        return None
    is_stale = any((cm and cm == size.height_cm) or (kg and kg == size.weight_kg) for size in known_sizes(case))
    return HeaderOffer(cm, kg, is_stale)


def with_offer(inputs: GrowthInputs, offer: HeaderOffer, exposure: date | None) -> GrowthInputs:
    """Takes the header's values as measured on the day of the exposure, unless the reader has given another day."""
    values: dict[str, Any] = {name: value for name in ("height_cm", "weight_kg") if (value := getattr(offer, name))}
    marked = (*inputs.from_header, *values)
    return replace(inputs, **values, height_date=inputs.height_date or exposure, from_header=marked)


def with_size(reading: Reading, inputs: GrowthInputs, size: BodySize) -> GrowthInputs:
    """Adds a measurement from a visit without a radiograph, in place of any other of that day."""
    exposure, born = reading.study.exposure_date, reading.patient.birth_date
    if exposure is None:
        raise ProductError(msg("Without a date of exposure, no measurement is known to be earlier."))
    if size.day >= exposure or (born and size.day < born):
        raise ProductError(msg("The date must lie between the birth and this study."))
    if size.height_cm is None and size.weight_kg is None:
        raise ProductError(msg("Give a height, a weight or both."))
    for value, (low, high) in ((size.height_cm, POSSIBLE_CM), (size.weight_kg, POSSIBLE_KG)):
        if value is not None and not low <= value <= high:
            raise ProductError(msg("That height or weight is impossible. Check the figure and its unit."))
    return replace(inputs, other_sizes=(*(each for each in inputs.other_sizes if each.day != size.day), size))


def without_size(inputs: GrowthInputs, day: date) -> GrowthInputs:
    """Removes a day's measurement from this report and later ones. The record that holds it does not change."""
    if any(size.day == day for size in inputs.other_sizes):
        return replace(inputs, other_sizes=tuple(size for size in inputs.other_sizes if size.day != day))
    return replace(inputs, left_out=(*inputs.left_out, day))


def _earlier(case: Case) -> list[EarlierResult]:
    return before(case.cited, case.record.reading.study.exposure_date)

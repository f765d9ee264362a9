"""What a visit takes over from the child's earlier ones, so that nothing is typed twice.

Nothing is copied into the later reading. A draft so follows every correction and unlinking, and a signed report, which
keeps the results that it cites, follows none.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import reduce

from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import GrowthInputs, HeightUnit

TREATMENT_FIELDS = ("treatment", "treatment_start", "treatment_end")
CARRIED_FIELDS = ("mother_cm", "father_cm", "menarche", *TREATMENT_FIELDS)


def cited_inputs(inputs: GrowthInputs) -> GrowthInputs | None:
    """Returns what a later visit needs of these inputs, if anything."""
    is_silent = inputs.is_empty and not (inputs.cleared or inputs.left_out)
    return None if is_silent else replace(inputs, unit=HeightUnit.CENTIMETRE)


def facts(inputs: GrowthInputs) -> set[tuple[str, object]]:
    """Returns what the inputs say of the child. A report that cites one which has since changed needs a check."""
    names = ["tanner_stage", *CARRIED_FIELDS]
    if inputs.height_cm or inputs.weight_kg:
        names += ["height_cm", "weight_kg", "height_date"]
    stated = {(name, value) for name in names if (value := getattr(inputs, name)) is not None}
    return stated | {("other_sizes", size) for size in inputs.other_sizes}


def before(results: Iterable[EarlierResult], day: date | None) -> list[EarlierResult]:
    """Returns the results from before a day, oldest first. Without a day, there are none."""
    return sorted((each for each in results if day and each.exposure_date < day), key=lambda each: each.exposure_date)


def carried(own: GrowthInputs, earlier: Iterable[EarlierResult]) -> GrowthInputs:
    """Returns a visit's inputs, completed from the earlier results, which come oldest first."""
    return reduce(_completed, [*(each.growth for each in earlier if each.growth), own])


def _completed(earlier: GrowthInputs, later: GrowthInputs) -> GrowthInputs:
    is_other_treatment = "treatment" in later.cleared or later.treatment not in (None, earlier.treatment)
    kept = set(CARRIED_FIELDS) - set(later.cleared) - set(TREATMENT_FIELDS if is_other_treatment else ())
    sizes = {size.day: size for size in earlier.other_sizes if size.day not in later.left_out}
    sizes |= {size.day: size for size in later.other_sizes}
    return replace(
        later,
        **{name: getattr(earlier, name) for name in kept if getattr(later, name) is None},
        reference=later.reference or earlier.used_reference,
        other_sizes=tuple(sizes[day] for day in sorted(sizes)),
        left_out=(*earlier.left_out, *later.left_out),
        confirmed_cm=(*earlier.confirmed_cm, *later.confirmed_cm),
        confirmed_kg=(*earlier.confirmed_kg, *later.confirmed_kg),
    )

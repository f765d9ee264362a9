"""The automatic result as it was before the reader touched it, and the ways in which she overruled it."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum

from di_desktop.clinical.final_age import FinalAge, networks_age, staged_age
from di_desktop.clinical.standards.confirming import worked_on
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import GREULICH_PYLE, Origin, Standard


class Edit(StrEnum):
    TYPED_AGE = "typed_age"
    ATLAS_AGE = "atlas_age"
    MOVED_ROIS = "moved_rois"
    EXCLUDED_ROIS = "excluded_rois"
    """This includes taking back in an ROI that started out excluded."""
    PLACED_HAND = "placed_hand"
    CHANGED_STAGES = "changed_stages"


def automatic_age(reading: Reading, standard: Standard) -> FinalAge | None:
    """Returns the automatic age in a standard, without any moved ROI or confirmed stage.

    There is none for a hand that the reader placed, nor where the model offered no age in that standard.
    """
    found, placement = reading.found, reading.placement
    if found is None or placement is None or found.placement.hand != placement.hand:
        return None
    untouched = replace(reading, placement=found.placement, assessment=found, stages={})
    return networks_age(untouched) if standard == GREULICH_PYLE else staged_age(worksheet(untouched, standard))


def edits(reading: Reading, final: FinalAge) -> Iterator[Edit]:
    if final.origin is Origin.READER:
        yield Edit.ATLAS_AGE if final.is_by_atlas else Edit.TYPED_AGE
    if (placement := reading.placement) and placement.by_reader:
        yield Edit.PLACED_HAND
    elif placement:
        if placement.moved:
            yield Edit.MOVED_ROIS
        if placement.excluded != placement.outside:
            yield Edit.EXCLUDED_ROIS
    if reading.stages and any(_has_changed_stage(reading, standard) for standard in worked_on(reading)):
        yield Edit.CHANGED_STAGES


def _has_changed_stage(reading: Reading, standard: Standard) -> bool:
    """Confirming a proposed stage changes nothing, and neither does staging a bone for which none was proposed."""
    proposed, own = worksheet(replace(reading, stages={}), standard).reported_stages, reading.stages.get(standard, {})
    return any(proposed.get(bone, stage) != stage for bone, stage in own.items())

"""The steps from a radiograph to a scored reading, shared by the window, the queue and the command line."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from di_desktop.clinical.chn_fits.files import active_fits
from di_desktop.domain.assessment import Assessment, Placement
from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.domain.standards import GREULICH_PYLE, Standard

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser


class Status(StrEnum):
    OK = "ok"
    NEEDS_INPUT = "needs_input"
    REFUSED = "refused"
    WAITING = "waiting"
    """`analyse` has work to do; it never returns a reading in this state."""


@dataclass(frozen=True)
class Standing:
    status: Status
    reason: Message | None = None
    """The cause and what to do, where input is needed or the image is refused."""


def new_reading(radiograph: Radiograph, sex: Sex | None = None, standard: Standard = GREULICH_PYLE) -> Reading:
    """Starts a reading from the radiograph's header. `sex` only fills in a missing one."""
    patient, warnings = radiograph.patient, radiograph.warnings
    if sex and patient.sex and sex != patient.sex:
        warnings += (msg("The sex that was given contradicts the file's header. The header's sex was used."),)
    study, completed = radiograph.study, replace(patient, sex=patient.sex or sex)
    return Reading(patient, study, completed, study, warnings, final=FinalChoice(standard=standard))


def analyse(reading: Reading, radiograph: Radiograph, analyser: "Analyser") -> Reading:
    """Does what the networks still owe this reading, and nothing where they owe it nothing."""
    if _needs_locating(reading):
        reading = _located(reading, radiograph, analyser)
    if reading.placement is None or reading.sex is None or not reading.needs_scoring:
        return reading
    try:
        assessment = analyser.score(radiograph, reading.placement, reading.sex)
        found = _found(reading, assessment, radiograph, analyser)
    except RefusedError as error:  # The image is too poor, or the reader placed ROIs on a blank.
        return replace(reading, refusal=error.message, placement=None, assessment=None, found=None)
    fits = reading.fits
    if fits is None or fits.model_version != assessment.model_version:
        fits = active_fits(assessment.model_version)
    return replace(reading, assessment=assessment, found=found, fits=fits)


def with_result(reading: Reading, start: Reading, result: Reading) -> Reading:
    """Adds to `reading` what still applies of `result`, which `analyse` made of `start` before the latest edits."""
    if reading.location is None and reading.refusal is None:
        placement = reading.placement or (result.placement if result.location else None)
        reading = replace(reading, location=result.location, refusal=result.refusal, placement=placement)
    if start.placement and result.placement is None and reading.placement == start.placement:
        return replace(reading, refusal=result.refusal, placement=None, assessment=None, found=None)
    scored = result.assessment
    if scored and reading.needs_scoring and (scored.placement, scored.sex) == (reading.placement, reading.sex):
        fits = reading.fits if reading.fits and reading.fits.model_version == scored.model_version else result.fits
        reading = replace(reading, assessment=scored, found=result.found, fits=fits)
    return reading


def choose_hand(reading: Reading, index: int) -> Reading:
    """Chooses another of `reading.location.hands`. Stages confirmed on the other hand do not carry over."""
    assert reading.location is not None
    if reading.location.chosen == index and reading.placement is not None:
        return reading
    location = replace(reading.location, chosen=index)
    return replace(reading, location=location, placement=location.hands[index], stages={})


def standing(reading: Reading) -> Standing:
    if _needs_locating(reading) or reading.needs_scoring:
        return Standing(Status.WAITING)
    if reading.placement is None and reading.refusal:
        return Standing(Status.REFUSED, reading.refusal)
    if reading.sex is None:
        return Standing(
            Status.NEEDS_INPUT, msg("The sex is not known. Choose male or female (--sex on the command line).")
        )
    if reading.placement is None:
        return Standing(Status.NEEDS_INPUT, msg("It is not clear which hand to read. Choose one in the window."))
    return Standing(Status.OK)


def _needs_locating(reading: Reading) -> bool:
    return reading.location is None and reading.refusal is None and reading.placement is None


def _located(reading: Reading, radiograph: Radiograph, analyser: "Analyser") -> Reading:
    try:
        location = analyser.locate(radiograph)
    except RefusedError as error:
        return replace(reading, refusal=error.message)
    placement = None if location.chosen is None else location.hands[location.chosen]
    return replace(reading, location=location, placement=placement)


def _found(reading: Reading, assessment: Assessment, radiograph: Radiograph, analyser: "Analyser") -> Assessment | None:
    """Returns the networks' own reading of the same hand and sex, or None for a hand that the reader placed."""
    hands: tuple[Placement, ...] = reading.location.hands if reading.location else ()
    untouched = next((hand for hand in hands if hand.hand == assessment.placement.hand), None)
    if untouched is None:
        return None
    wanted = (untouched, assessment.sex, assessment.model_version)
    for known in (assessment, reading.found):
        if known and (known.placement, known.sex, known.model_version) == wanted:
            return known
    return analyser.score(radiograph, untouched, assessment.sex)

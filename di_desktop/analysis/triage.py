"""Which of the sightings can be read, which one to read, and what to tell the reader."""

from collections.abc import Sequence

from di_desktop.analysis.search import Sighting
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Location, Placement
from di_desktop.domain.errors import NO_HAND, RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.networks.views import Kind

LEAST_HAND_PROBABILITY = 0.6
SURE_PROBABILITY = 0.8
LEAST_MEAN_FOCUS = 0.8
LEAST_LENGTH_PIXELS = 45
COARSE_LENGTH_PIXELS = 100
FINGERTIPS = frozenset(roi.name for roi in ROIS if roi.group == "A")
MOST_FINGERTIPS_OUTSIDE = 2
FEWEST_SEEN_ROIS = 7
"""With fewer in the field, nothing shows that it is a hand that was cut off."""


def _outside(sighting: Sighting) -> frozenset[str]:
    return frozenset(roi.name for roi, visible in zip(ROIS, sighting.visible, strict=True) if visible < 0.5)


def _can_do_without(outside: frozenset[str]) -> bool:
    return outside == {"wrist"} or (outside <= FINGERTIPS and len(outside) <= MOST_FINGERTIPS_OUTSIDE)


def _fault(sighting: Sighting) -> Message | None:
    if sighting.hand_probability < LEAST_HAND_PROBABILITY:
        return NO_HAND
    kind = sighting.kinds.argmax()
    if kind == Kind.OBLIQUE:
        return msg("The hand does not lie flat: this looks like an oblique or lateral view. Open the PA view.")
    if kind == Kind.CAST:
        return msg(
            "The hand appears to be in a cast or splint, which hides the growth plates. Use an image without it."
        )
    outside, seen_focus = _outside(sighting), sighting.focus[sighting.visible >= 0.5]
    if len(seen_focus) < FEWEST_SEEN_ROIS or seen_focus.mean() < LEAST_MEAN_FOCUS:
        return NO_HAND
    if not _can_do_without(outside):
        if outside & {"carpus", "wrist"}:
            return msg(
                "The wrist is cut off. Use an image that shows the hand from the fingertips to the distal radius."
            )
        return msg("Fingers are cut off. Use an image that shows the hand from the fingertips to the distal radius.")
    if sighting.hand.length < LEAST_LENGTH_PIXELS:
        return msg("The hand spans too few pixels to be read. Open the original image, not a thumbnail.")
    return None


def _doubts(sighting: Sighting) -> list[Message]:
    doubts = []
    if sighting.kinds[Kind.FLAT_HAND] < SURE_PROBABILITY:
        doubts.append(msg("This may not be a flat, uncovered PA hand. Check the view and the ROIs."))
    if sighting.hand.length < COARSE_LENGTH_PIXELS:
        doubts.append(
            msg("The hand spans few pixels, so the age is less sure. Open the original image if there is one.")
        )
    if sighting.is_inverted:
        doubts.append(msg("The image shows bone dark. It was read with its greys inverted."))
    return doubts


def _which(sighting: Sighting) -> Message:
    if sighting.hand.frame.is_mirrored:
        return msg("The image shows more than one hand or view. The flat right hand was read.")
    return msg("The image shows more than one hand or view. The flat left hand was read.")


def triage(sightings: Sequence[Sighting]) -> Location:
    readable = sorted((seen for seen in sightings if _fault(seen) is None), key=lambda seen: seen.hand.frame.centre)
    if not readable:
        raise RefusedError(_fault(sightings[0]) or NO_HAND)
    several = sum(seen.hand_probability >= LEAST_HAND_PROBABILITY for seen in sightings) > 1
    hands = tuple(
        Placement(
            seen.hand,
            seen.hand.centres,
            excluded=_outside(seen),
            outside=_outside(seen),
            is_inverted=seen.is_inverted,
            warnings=(*([_which(seen)] if several else []), *_doubts(seen)),
        )
        for seen in readable
    )
    lefts = [index for index, seen in enumerate(readable) if not seen.hand.frame.is_mirrored]
    return Location(hands, 0 if len(hands) == 1 else lefts[0] if len(lefts) == 1 else None)

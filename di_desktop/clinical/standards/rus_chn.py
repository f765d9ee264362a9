"""RUS-CHN (TY/T 3001-2006). The stages' descriptions are reminders: the printed standard holds the definitions."""

from di_desktop.clinical.standards.chn import AS_WIDE, EARLY, FUSED, FUSING, HALF, HALF_FUSED
from di_desktop.clinical.standards.staging import StagingStandard, interpolated_years
from di_desktop.clinical.tables import cells
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.standards import Standard

_CAPS = (msg("The epiphysis caps the shaft on one side."), msg("The epiphysis caps the shaft on both sides."))
_FUSES = (FUSING, HALF_FUSED, FUSED)
_FUSES_BY_QUARTERS = (
    FUSING,
    msg("A quarter of the growth plate has fused."),
    msg("Half of the growth plate has fused."),
    msg("Three quarters of the growth plate have fused."),
    FUSED,
)
_REACHES_RADIAL_EDGE = msg("The epiphysis reaches the radial edge of the shaft.")
_REACHES_ONE_EDGE = msg("The epiphysis reaches one edge of the shaft.")
_REACHES_BOTH_EDGES = msg("The epiphysis reaches both edges of the shaft.")
_FROM_SQUARE = (msg("The radial end of the epiphysis is squared off."), *_CAPS, *_FUSES)

_FROM_STAGE_4 = {
    "radius": (
        msg("A white line lies just within the distal border."),
        msg("Palmar and dorsal surfaces can be told apart on the proximal border."),
        msg("The epiphysis reaches the ulnar edge of the shaft."),
        msg("A hump rises where the facets for the lunate and the scaphoid join."),
        *_CAPS,
        *_FUSES_BY_QUARTERS,
    ),
    "ulna": (
        msg("The styloid process has appeared."),
        msg("The head stands out from the styloid process, and is flattened towards the radius."),
        _REACHES_ONE_EDGE,
        msg("The epiphysis reaches both edges of the shaft, and its middle third overlaps the shaft."),
        *_FUSES_BY_QUARTERS,
    ),
    "metacarpal_1": (
        msg("The epiphysis has reached the width of the shaft, and its base is hollowed."),
        msg("The base forms a saddle, with a palmar and a dorsal surface."),
        msg("The ulnar border of the epiphysis has flattened."),
        *_CAPS,
        *_FUSES,
    ),
    "metacarpal": (
        msg("The epiphysis is shaped like a spade."),
        _REACHES_RADIAL_EDGE,
        msg("A white line runs lengthwise through the epiphysis."),
        AS_WIDE,
        *_FUSES,
    ),
    "proximal_phalanx_1": (
        msg("The epiphysis is a wedge with a hollowed base."),
        _REACHES_RADIAL_EDGE,
        msg("The epiphysis is wider than the shaft."),
        msg("The ulnar end of the epiphysis is squared off."),
        *_CAPS,
        *_FUSES,
    ),
    "proximal_phalanx": (
        msg("The base of the epiphysis is hollowed and dense."),
        _REACHES_ONE_EDGE,
        _REACHES_BOTH_EDGES,
        *_FROM_SQUARE,
    ),
    "middle_phalanx": (
        msg("The middle of the base has thickened."),
        _REACHES_RADIAL_EDGE,
        _REACHES_BOTH_EDGES,
        *_FROM_SQUARE,
    ),
    "distal_phalanx_1": (
        AS_WIDE,
        msg("The base is hollowed on the radial side, and the epiphysis is wider than the shaft."),
        *_FROM_SQUARE,
    ),
    "distal_phalanx": (AS_WIDE, msg("Palmar and dorsal surfaces can be told apart on the base."), *_FROM_SQUARE),
}


def _from_finest(bone: str) -> tuple[int, ...]:
    return tuple(range(len(cells("rus_chn_scores", "stage", sex="male", bone=bone))))


def _describe(bone: str, stage: int) -> Message:
    return (*EARLY, HALF, *(_FROM_STAGE_4.get(bone) or _FROM_STAGE_4[bone.rstrip("_35")]))[stage]


RUS_CHN = StagingStandard(
    Standard("rus_chn"),
    str(msg("RUS-CHN")),  # Chinese knows it by a longer name.
    "rus_chn_scores",
    interpolated_years,
    _describe,
    _from_finest,
    label_column="stage_label",
    customary_from_months=36,
)

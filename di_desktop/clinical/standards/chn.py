"""CHN (TY/T 001-1992). The stages' descriptions are reminders: the printed standard holds the definitions."""

from di_desktop.clinical.standards.staging import DicomCode, StagingStandard, stepped_years
from di_desktop.clinical.tables import cells
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.standards import Standard

EARLY = (
    msg("No ossification centre is visible."),
    msg("The centre is a fleck of calcium."),
    msg("The centre is well defined, with a smooth edge."),
)
HALF = msg("The epiphysis has reached half the width of the shaft.")
AS_WIDE = msg("The epiphysis has reached the width of the shaft.")
_CAPS = msg("The epiphysis caps the shaft.")
FUSING = msg("Fusion has started.")
HALF_FUSED = msg("Over half of the growth plate has fused.")
FUSED = msg("Fusion is complete.")


def _short_bone(*stages_4_to_6: Message) -> tuple[Message, ...]:
    return (*EARLY, HALF, *stages_4_to_6, FUSING, FUSED)


_LOOKS = {
    "radius": (
        *EARLY,
        msg("The epiphysis is a wedge, thickest on the radial side."),
        msg("Palmar and dorsal surfaces can be told apart on the distal border."),
        msg("Palmar and dorsal surfaces can be told apart on the proximal border."),
        msg("Palmar and dorsal surfaces can be told apart on the ulnar border."),
        _CAPS,
        FUSING,
        HALF_FUSED,
        FUSED,
    ),
    "capitate": (
        *EARLY,
        msg("The side facing the hamate has flattened."),
        msg("The bone is longer than it is wide, or hollowed on the side facing the hamate."),
        msg("The length is almost twice the width."),
        msg("The hamate side shows two surfaces, or the side facing metacarpals II and III is dense."),
        msg("The side facing metacarpals II and III shows two surfaces as well."),
    ),
    "hamate": (
        *EARLY,
        msg("The side facing the triquetral has flattened."),
        msg("A gently convex facet faces the capitate."),
        msg("The side facing the triquetral is hollowed."),
        msg("Two surfaces face metacarpal IV or the capitate."),
        msg("A white line marks the start of the hook."),
        msg("The whole outline of the hook is visible."),
    ),
    "metacarpal_1": _short_bone(
        msg("The side facing the trapezium is dense or hollowed."),
        msg("The epiphysis forms a saddle, or has reached the width of the shaft."),
        _CAPS,
    ),
    "metacarpal": _short_bone(
        msg("The epiphysis is shaped like a fingernail or a spade."),
        msg("A white line runs along one side of the epiphysis."),
        AS_WIDE,
    ),
    "proximal_phalanx_1": _short_bone(
        msg("The epiphysis is a wedge, thickest on the ulnar side, with a hollowed base."),
        msg("The epiphysis is wider than the shaft."),
        _CAPS,
    ),
    "proximal_phalanx": _short_bone(msg("The base of the epiphysis is hollowed and dense."), AS_WIDE, _CAPS),
    "middle_phalanx": _short_bone(msg("The epiphysis is a triangle standing on its tip."), AS_WIDE, _CAPS),
    "distal_phalanx_1": _short_bone(
        AS_WIDE, msg("The base is hollowed on the radial side, or the epiphysis is wider than the shaft."), _CAPS
    ),
    "distal_phalanx": _short_bone(AS_WIDE, msg("Palmar and dorsal surfaces can be told apart on the base."), _CAPS),
}


def _describe(bone: str, stage: int) -> Message:
    return (_LOOKS.get(bone) or _LOOKS[bone.rstrip("_35")])[stage]


def _from_finest(bone: str) -> tuple[int, ...]:
    return tuple(map(int, cells("rus_chn_to_chn_stage", "chn_stage", bone=bone)))


CHN = StagingStandard(
    Standard("chn"),
    "CHN",
    "chn_scores",
    stepped_years,
    _describe,
    _from_finest,
    total_code=DicomCode("93189-9", "LN", "XR Wrist and Hand Total skeletal maturity score"),
    has_fits=True,
)

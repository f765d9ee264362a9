"""What each stage looks like, in brief. These are reminders: the printed standards hold the definitions."""

from di_desktop.clinical import chn
from di_desktop.clinical.tables import cells
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.standards import Standard

_EARLY = (
    msg("No ossification centre is visible."),
    msg("The centre is a fleck of calcium."),
    msg("The centre is well defined, with a smooth edge."),
)
_HALF = msg("The epiphysis has reached half the width of the shaft.")
_AS_WIDE = msg("The epiphysis has reached the width of the shaft.")
_CAPS = msg("The epiphysis caps the shaft.")
_FUSING = msg("Fusion has started.")
_FUSED = msg("Fusion is complete.")


def _short_bone(*stages_4_to_6: Message) -> tuple[Message, ...]:
    return (*_EARLY, _HALF, *stages_4_to_6, _FUSING, _FUSED)


_CHN = {
    "radius": (
        *_EARLY,
        msg("The epiphysis is a wedge, thickest on the radial side."),
        msg("Palmar and dorsal surfaces can be told apart on the distal border."),
        msg("Palmar and dorsal surfaces can be told apart on the proximal border."),
        msg("Palmar and dorsal surfaces can be told apart on the ulnar border."),
        _CAPS,
        _FUSING,
        msg("Over half of the growth plate has fused."),
        _FUSED,
    ),
    "capitate": (
        *_EARLY,
        msg("The side facing the hamate has flattened."),
        msg("The bone is longer than it is wide, or hollowed on the side facing the hamate."),
        msg("The length is almost twice the width."),
        msg("The hamate side shows two surfaces, or the side facing metacarpals II and III is dense."),
        msg("The side facing metacarpals II and III shows two surfaces as well."),
    ),
    "hamate": (
        *_EARLY,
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
        _AS_WIDE,
    ),
    "proximal_phalanx_1": _short_bone(
        msg("The epiphysis is a wedge, thickest on the ulnar side, with a hollowed base."),
        msg("The epiphysis is wider than the shaft."),
        _CAPS,
    ),
    "proximal_phalanx": _short_bone(msg("The base of the epiphysis is hollowed and dense."), _AS_WIDE, _CAPS),
    "middle_phalanx": _short_bone(msg("The epiphysis is a triangle standing on its tip."), _AS_WIDE, _CAPS),
    "distal_phalanx_1": _short_bone(
        _AS_WIDE, msg("The base is hollowed on the radial side, or the epiphysis is wider than the shaft."), _CAPS
    ),
    "distal_phalanx": _short_bone(_AS_WIDE, msg("Palmar and dorsal surfaces can be told apart on the base."), _CAPS),
}
# CHN has no ulna to borrow from: these follow the TW3 letters that its RUS-CHN stages fall in.
_ULNA = (
    *_EARLY,
    _HALF,
    msg("The styloid process has appeared."),
    *[msg("The head stands out from the styloid process, and is flattened towards the radius.")] * 2,
    _AS_WIDE,
    *[_FUSING] * 4,
    _FUSED,
)


def stage_description(standard: Standard, bone: str, stage: int) -> Message:
    if standard is Standard.CHN:
        return (_CHN.get(bone) or _CHN[bone.rstrip("_35")])[stage]
    look = _ULNA[stage] if bone == "ulna" else stage_description(Standard.CHN, bone, chn.chn_stage_of(bone, stage))
    letter = cells("rus_chn_scores", "tw3_stage", sex="male", bone=bone)[stage]
    return msg("Within TW3 stage {letter}. Roughly: {look}", letter=letter, look=look)

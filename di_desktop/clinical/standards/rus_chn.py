"""RUS-CHN (TY/T 3001-2006). Each stage is described by the CHN stage and the TW3 stage that it falls in."""

from di_desktop.clinical.standards.chn import AS_WIDE, CHN, EARLY, FUSED, FUSING, HALF
from di_desktop.clinical.standards.staging import StagingStandard, interpolated_years
from di_desktop.clinical.tables import cells
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.standards import Standard

# CHN has no ulna to borrow from: these follow the TW3 letters that its RUS-CHN stages fall in.
_ULNA = (
    *EARLY,
    HALF,
    msg("The styloid process has appeared."),
    *[msg("The head stands out from the styloid process, and is flattened towards the radius.")] * 2,
    AS_WIDE,
    *[FUSING] * 4,
    FUSED,
)


def _from_finest(bone: str) -> tuple[int, ...]:
    return tuple(range(len(cells("rus_chn_scores", "stage", sex="male", bone=bone))))


def _describe(bone: str, stage: int) -> Message:
    look = _ULNA[stage] if bone == "ulna" else CHN.describe(bone, CHN.from_finest(bone)[stage])
    letter = cells("rus_chn_scores", "tw3_stage", sex="male", bone=bone)[stage]
    return msg("Within TW3 stage {letter}. Roughly: {look}", letter=letter, look=look)


RUS_CHN = StagingStandard(
    Standard("rus_chn"),
    "RUS-CHN",
    "rus_chn_scores",
    interpolated_years,
    _describe,
    _from_finest,
    label_column="stage_label",
    customary_from_months=36,
)

"""TW3-RUS (Tanner et al. 2001), and TW3-C RUS, which reads the same scores by the Chinese norms of TY/T 3001-2006."""

from dataclasses import replace
from functools import cache

from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.clinical.standards.staging import StagingStandard, interpolated_years
from di_desktop.clinical.tables import cells
from di_desktop.domain.messages import Message
from di_desktop.domain.standards import Standard


@cache
def _from_finest(bone: str) -> tuple[int, ...]:
    return tuple(ord(letter) - ord("A") for letter in cells("rus_chn_scores", "tw3_stage", sex="male", bone=bone))


def _describe(bone: str, stage: int) -> Message:
    """A stage begins with the first RUS-CHN stage that falls in it."""
    return RUS_CHN.describe(bone, _from_finest(bone).index(stage))


TW3_RUS = StagingStandard(Standard("tw3_rus"), "TW3-RUS", "tw3_rus_scores", interpolated_years, _describe, _from_finest)
TW3C_RUS = replace(TW3_RUS, key=Standard("tw3c_rus"), name="TW3-C RUS")

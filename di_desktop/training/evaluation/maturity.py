"""Whether fused hands, and only those, are called skeletally mature."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.maturity import MATURE_MONTHS, is_mature
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.patient import Sex
from di_desktop.training.data.maturity import flat_hands
from di_desktop.training.evaluation.table import share, table
from di_desktop.training.readings import Result

SHORT_MONTHS = (12, 24)


def _row(name: str, hands: Sequence[Assessment]) -> list[object]:
    mature = sum(is_mature(hand.sex, hand.bone_age_months) for hand in hands)
    return [name, share(mature, len(hands)), float(np.mean([hand.bone_age_months for hand in hands]))]


def maturity(analyser: Analyser, results: Sequence[Result], other_hands: Path | None) -> str:
    groups: dict[str, list[Assessment]] = {}
    for sex in Sex:
        short = [(MATURE_MONTHS[sex] - r.label.months, r.assessment) for r in results if r.label.sex == sex]
        groups[f"{sex}, labelled mature"] = [hand for months, hand in short if months <= 0]
        groups[f"{sex}, labelled 12 to 24 months short"] = [
            hand for months, hand in short if SHORT_MONTHS[0] <= months <= SHORT_MONTHS[1]
        ]
    for _, read, is_adult in flat_hands(other_hands, analyser, held_out=True) if other_hands else ():
        kind = "adults" if is_adult else "children"
        for sex in Sex:
            groups.setdefault(f"other hospitals' {kind}, read as {sex}", []).append(read[sex])
    rows = [_row(name, hands) for name, hands in groups.items() if hands]
    return table("Skeletal maturity", ["hands", "called mature", "mean age, months"], rows)

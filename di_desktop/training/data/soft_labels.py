"""Labels drawn towards an earlier scorer's readings, which lack most of a single reader's noise."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import default_collate

from di_desktop.clinical.maturity import MATURE_MONTHS
from di_desktop.networks.description import read_description
from di_desktop.networks.scorer import Scorer
from di_desktop.networks.weights import load_weights
from di_desktop.training.data.hands import LabelledHand
from di_desktop.training.data.labels import Label
from di_desktop.training.tasks.scorer import plain_example

TEACHER_SHARE = 0.7
INFANT_MONTHS = (24, 48)
SHORT_OF_MATURITY_MONTHS = (24, 6)
"""The teacher's share fades between these, because a scorer reads both ends of childhood towards the middle."""
_BATCH_SIZE = 8


def soft_label(label: Label, read_months: float) -> Label:
    mature = MATURE_MONTHS[label.sex] - np.array(SHORT_OF_MATURITY_MONTHS)
    share = np.interp(label.months, [*INFANT_MONTHS, *mature], [0, TEACHER_SHARE, TEACHER_SHARE, 0])
    return replace(label, months=float(label.months + share * (read_months - label.months)))


@torch.inference_mode()
def soft_labels(hands: Sequence[LabelledHand], teacher: Path) -> dict[str, Label]:
    """Returns the new label of each hand, by its id. Held-out hands keep theirs."""
    description = read_description(teacher)
    scorer = Scorer(description.scorer).eval()
    load_weights(scorer, "scorer", description, teacher)
    labels = {hand.label.id: hand.label for hand in hands}
    taught = [hand for hand in hands if not hand.label.is_held_out]
    for start in range(0, len(taught), _BATCH_SIZE):
        part = taught[start : start + _BATCH_SIZE]
        batch = default_collate([plain_example(hand, scorer.config) for hand in part])
        ages = scorer(batch["tiles"], batch["positions"], batch["male"], batch["included"]).bone_age
        labels |= {hand.label.id: soft_label(hand.label, age) for hand, age in zip(part, ages.tolist(), strict=True)}
    return labels


def relabelled(hands: Sequence[LabelledHand], labels: dict[str, Label]) -> list[LabelledHand]:
    return [replace(hand, label=labels.get(hand.label.id, hand.label)) for hand in hands]

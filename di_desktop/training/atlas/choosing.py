"""Which hands go into each picture. Labels and grades decide, never a network's reading."""

from collections.abc import Sequence

import numpy as np

from di_desktop.clinical.standards.proposals import YOUNGEST_STAGED_MONTHS
from di_desktop.clinical.standards.registry import FINEST
from di_desktop.clinical.standards.staging import StagingStandard
from di_desktop.domain.patient import Sex
from di_desktop.training.calibration.grades import Ranges
from di_desktop.training.data.labels import Label

_INFANCY = (0, 3, 6, 9, 12, 15, 18, 24)
PLATE_MONTHS = {
    Sex.MALE: (
        *_INFANCY,
        32,
        36,
        42,
        48,
        54,
        *range(60, 133, 12),
        138,
        150,
        156,
        162,
        168,
        180,
        186,
        192,
        204,
        216,
        228,
    ),
    Sex.FEMALE: (*_INFANCY, 30, 36, 42, 50, 60, 69, 82, 94, 106, 120, 132, 144, 156, 162, 168, 180, 192, 204, 216),
}
"""The ages of Greulich and Pyle's plates."""

ENOUGH_SHARP_HANDS, MOST_SHARP_HANDS, MOST_HANDS = 13, 24, 36
SMALL_HANDS_FOR_A_SHARP_ONE = 3

Span = tuple[int, int]
"""The first and the last of some stages, as they were graded."""


def reach_months(months: float) -> float:
    """Returns how far a hand's label may lie from the plate's age."""
    return float(np.clip(months / 6, 3, 9))


def _wanted(sharp: int) -> int:
    """Returns how many hands to average. Small ones blur the sharp, but many of them bear more sharpening."""
    if sharp >= ENOUGH_SHARP_HANDS:
        return sharp
    return max(MOST_HANDS - SMALL_HANDS_FOR_A_SHARP_ONE * sharp, ENOUGH_SHARP_HANDS + 2)


def _balanced(chosen: Sequence[Label], pool: Sequence[Label], months: float, most: int) -> list[Label]:
    """Adds near hands in turn, each on the side that brings the mean label back. Of equals, the first is taken."""
    reach = reach_months(months)
    chosen, pool = list(chosen), [label for label in pool if abs(label.months - months) <= reach]
    while pool and len(chosen) < most:
        excess = sum(label.months - months for label in chosen)
        offsets = np.array([label.months - months for label in pool])
        best = int(np.argmin(np.abs(excess + offsets) + np.abs(offsets) / 2))
        if abs(excess + offsets[best]) > max(len(chosen) + 1, ENOUGH_SHARP_HANDS - 1) * reach / 4:
            break
        chosen.append(pool.pop(best))
    return chosen


def for_age(sharp: Sequence[Label], small: Sequence[Label], months: float) -> list[Label]:
    """Takes sharp hands alone where there are enough, and otherwise fills up with small ones."""
    chosen = _balanced([], sharp, months, MOST_SHARP_HANDS)
    return _balanced(chosen, small, months, _wanted(len(chosen)))


def graded_span(standard: StagingStandard, bone: str, stage: int) -> Span | None:
    """Grades are the finest standard's. A bone which that lacks is graded in its own standard's stages."""
    if bone not in FINEST.bones:
        return stage, stage
    finest = [fine for fine, own in enumerate(standard.from_finest(bone)) if own == stage]
    return (finest[0], finest[-1]) if finest else None


def for_stage(
    sharp: Sequence[Label], small: Sequence[Label], graded: dict[str, Ranges], bone: str, span: Span
) -> list[Label]:
    """Takes hands whose grade surely lies in the span, and of many those nearest to their median age."""
    grades = {id_: ranges[bone] for id_, ranges in graded.items() if bone in ranges}
    if (0, 0) not in grades.values():
        # Graders who have no stage 0 give a 1 to a centre that has not appeared.
        grades = {id_: (0 if low == 1 else low, high) for id_, (low, high) in grades.items()}
    ids = {id_ for id_, (low, high) in grades.items() if span[0] <= low and high <= span[1]}
    youngest = YOUNGEST_STAGED_MONTHS if bone in FINEST.bones else 0
    sharp, small = (
        [label for label in pool if label.id in ids and label.months >= youngest] for pool in (sharp, small)
    )
    if not sharp and not small:
        return []
    median = float(np.median([label.months for label in (*sharp, *small)]))
    sharp, small = (sorted(pool, key=lambda label: abs(label.months - median)) for pool in (sharp, small))
    sharp = sharp[:MOST_SHARP_HANDS]
    return [*sharp, *small][: _wanted(len(sharp))]

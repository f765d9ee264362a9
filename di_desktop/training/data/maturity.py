"""More mature hands than the labels hold: adults without ages, and mature boys' hands shown as girls'."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.maturity import LAST_PLATE_MONTHS, MATURE_MONTHS
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.patient import Sex
from di_desktop.training.data.foreign import foreign_files
from di_desktop.training.data.hands import LabelledHand, load_hands
from di_desktop.training.data.labels import Label
from di_desktop.training.readings import assess

ADULT_FROM_MONTHS = 204
"""As a boy's age. Hands without ages that read older have a closed radius, and few lie near this line."""


def boys_as_girls(hands: Sequence[LabelledHand]) -> list[LabelledHand]:
    """A fused hand looks the same in both sexes, and a girl's gets there a year sooner."""
    lead = MATURE_MONTHS[Sex.MALE] - MATURE_MONTHS[Sex.FEMALE]
    return [
        replace(hand, label=replace(hand.label, months=hand.label.months - lead, male=False))
        for hand in hands
        if hand.label.male and hand.label.months >= MATURE_MONTHS[Sex.MALE]
    ]


def flat_hands(folder: Path, analyser: Analyser, held_out: bool) -> Iterator[tuple[Path, dict[Sex, Assessment], bool]]:
    """Reads each flat hand without an age as either sex's, and says whether it is an adult's."""
    for path in (path for kind, path in foreign_files(folder, held_out) if kind == "pa"):
        read = {sex: found for sex in Sex if not isinstance(found := assess(analyser, path, sex), str)}
        if len(read) == len(Sex):
            yield path, read, read[Sex.MALE].bone_age_months >= ADULT_FROM_MONTHS


def hands_without_ages(folder: Path, analyser: Analyser) -> list[LabelledHand]:
    """The flat hands that are not held out, once for each sex, model-labelled by the starting weights.

    An adult gets the atlas's last plate. A child keeps the age that was read, so that the source says nothing of age.
    """
    files = []
    for path, read, is_adult in flat_hands(folder, analyser, held_out=False):
        ages = LAST_PLATE_MONTHS if is_adult else {sex: found.bone_age_months for sex, found in read.items()}
        files += [(Label(path.stem, ages[sex], sex is Sex.MALE), path) for sex in Sex]
    return load_hands(files, analyser)

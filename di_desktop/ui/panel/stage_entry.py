"""Reads the keys that name a bone's stage.

A stage's keys are its printed label without the brackets, so 5 and then 2 give 5(2). No key depends on how fast it
follows another. A key that names no stage halts the entry, since every later one would land on the wrong bone.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from string import digits

from di_desktop.clinical.standards.worksheet import BoneRow
from di_desktop.domain.messages import Message, msg

NEVER_COMMANDS = digits + "ABCDE"
_FAR_STAGES = 3


@dataclass(frozen=True)
class Entry:
    """Holds what has been typed for the current bone."""

    typed: str = ""
    stage: int | None = None
    """The keys point at this stage. Enter confirms it, unless the entry is complete without that."""
    is_complete: bool = False
    is_halted: bool = False
    note: Message | None = None
    loose_keys: frozenset[str] = frozenset()
    """These keys could be meant as a sub-stage of the bone before, which took only one key."""


AT_THE_END = Entry(is_halted=True)


def stage_keys(rows: Iterable[BoneRow]) -> set[str]:
    """Returns the keys that a worksheet takes for itself, though some are commands elsewhere."""
    return {*NEVER_COMMANDS, *(key for bone in rows for keys in _spellings(bone) for key in keys)}


def after(entry: Entry, rows: Iterable[BoneRow]) -> Entry:
    """Returns the entry with which the next bone starts."""
    if not (entry.is_complete and len(entry.typed) == 1):
        return Entry()
    return Entry(loose_keys=frozenset(key for bone in rows for keys in _spellings(bone) for key in keys[1:]))


def with_key(entry: Entry, key: str, bone: BoneRow) -> Entry:
    if entry.is_halted:
        return Entry(is_halted=True, note=entry.note or msg("That was the last bone. Press Esc to stage it again."))
    typed = entry.typed + key
    stages = [stage for stage, keys in enumerate(_spellings(bone)) if keys.startswith(typed)]
    if not stages:
        shown = f"{typed[0]}({typed[1:]})" if entry.typed and "(" in "".join(bone.stage_labels) else typed
        note = msg("This bone has no stage {stage}. Press Esc, and type it again.", stage=shown)
        return Entry(is_halted=True, note=note)
    label, proposed = bone.stage_labels[stages[0]], bone.proposed_stage
    if len(stages) > 1:
        labels = "  ".join(bone.stage_labels[stage] for stage in stages)
        note = msg("{stages}: type the second digit, or Enter for {stage}.", stages=labels, stage=label)
        return Entry(typed, stages[0], note=note)
    if key in entry.loose_keys and proposed is not None and abs(stages[0] - proposed) > _FAR_STAGES:
        note = msg("Stage {stage} is far from the automatic one. Enter confirms it, and Esc cancels.", stage=label)
        return Entry(typed, stages[0], note=note)
    return Entry(typed, stages[0], is_complete=True)


def _spellings(bone: BoneRow) -> list[str]:
    return ["".join(filter(str.isalnum, label)) for label in bone.stage_labels]

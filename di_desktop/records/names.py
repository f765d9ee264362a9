"""Comparing two spellings of a patient's name."""

import unicodedata
from collections.abc import Callable
from operator import eq

from di_desktop.records.worklist import folded

Group = list[str]


def names_agree(one: str, other: str, is_alike: Callable[[str, str], bool] = eq) -> bool | None:
    """Returns whether two DICOM names agree in every component that both have, or None if they share no group."""
    if folded(one) and folded(one) == folded(other):
        return True
    ours, theirs = _groups(one), _groups(other)
    # Many devices write an ideographic name into the first group, so groups are paired by their script.
    by_script: dict[str, bool] = {}
    for first in filter(any, ours):
        for second in filter(any, theirs):
            if (script := _script(first)) == _script(second):
                by_script[script] = by_script.get(script, False) or _groups_agree(first, second, is_alike)
    if by_script:
        return all(by_script.values())
    return False if any(any(first) and any(second) for first, second in zip(ours, theirs, strict=False)) else None


def may_be_shortened(one: str, other: str) -> bool:
    """Returns whether the names differ at most as Sam and Samuel do."""
    return names_agree(one, other, lambda a, b: a.startswith(b) or b.startswith(a)) is not False


def _groups(name: str) -> list[Group]:
    return [[folded(part).replace(" ", "").rstrip(".") for part in group.split("^")] for group in name.split("=")]


def _script(group: Group) -> str:
    letter = next(filter(str.isalpha, "".join(group)), "A")
    return unicodedata.name(letter, "").partition(" ")[0]


def _groups_agree(one: Group, other: Group, is_alike: Callable[[str, str], bool]) -> bool:
    if "".join(one) == "".join(other[:2]) or "".join(other) == "".join(one[:2]):  # One was typed as a whole.
        return True
    shared = [is_alike(first, second) for first, second in zip(one, other, strict=False) if first and second]
    return bool(shared) and all(shared)

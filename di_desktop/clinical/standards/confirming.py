"""Confirming a bone's stage, and carrying it over to the standards in which it determines the stage."""

from dataclasses import replace

from di_desktop.clinical.standards.registry import FINEST, STAGING
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import Standard


def finest_stages(standard: Standard, bone: str, stage: int) -> set[int]:
    """Gives the finest standard's stages that fall in this one."""
    return {fine for fine, own in enumerate(STAGING[standard].from_finest(bone)) if own == stage}


def worked_on(reading: Reading) -> list[Standard]:
    """Returns the chosen staging standard, and then the fewest others from whose stages all confirmed ones follow."""
    standards = [reading.final.standard] if reading.final.standard in STAGING else []
    left = {(key, bone) for key, own in reading.stages.items() if key in STAGING for bone in own}
    following = {key: _following(reading, key) for key in STAGING}
    while left := left.difference(*(following[key] for key in standards)):
        standards.append(max(STAGING, key=lambda key: len(following[key] & left)))
    return standards


def _following(reading: Reading, standard: Standard) -> set[tuple[Standard, str]]:
    """Returns each standard and bone whose stage is determined by what the reader confirmed in this standard."""
    return {
        (key, bone)
        for bone, stage in reading.stages.get(standard, {}).items()
        for key, own in confirmed(replace(reading, stages={}), standard, bone, stage).stages.items()
        if own[bone] == reading.stages.get(key, {}).get(bone)
    }


def confirmed(reading: Reading, standard: Standard, bone: str, stage: int | None) -> Reading:
    """Sets a bone's stage, and drops any in another standard that contradicts it. None clears the bone everywhere."""
    changes = {standard: stage}
    for key, other in STAGING.items():
        if key == standard or bone not in other.bones:
            continue
        if stage is None:
            changes[key] = None
        elif bone in FINEST.bones:
            possible = {other.from_finest(bone)[fine] for fine in finest_stages(standard, bone, stage)}
            before = reading.stages.get(key, {}).get(bone)
            changes[key] = min(possible) if len(possible) == 1 else before if before in possible else None
    stages = {key: dict(own) for key, own in reading.stages.items()}
    for key, new in changes.items():
        if new is None:
            stages.get(key, {}).pop(bone, None)
        else:
            stages.setdefault(key, {})[bone] = new
    return replace(reading, stages={key: own for key, own in stages.items() if own})

"""What an atlas holds, and how the networks read its whole hands."""

from pathlib import Path

import numpy as np

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.patient import Sex
from di_desktop.imaging.atlas import Contents
from di_desktop.training.evaluation.table import table
from di_desktop.training.readings import assess


def plate_readings(analyser: Analyser, contents: Contents, folder: Path, sex: Sex) -> str:
    """Each picture takes the product's own path from file to result."""
    rows, errors = [], []
    for plate in (plate for plate in contents.plates if plate.sex == sex):
        outcome = assess(analyser, folder / plate.whole.file, sex)
        if isinstance(outcome, str):
            read = [outcome, ""]
        else:
            errors.append(outcome.bone_age_months - plate.months)
            read = [f"{outcome.bone_age_months:.1f}", f"{errors[-1]:+.1f}"]
        rows.append([plate.months, plate.whole.hands, f"{plate.whole.mean_months:.1f}", *read])
    header = ["plate", "hands", "their mean label", "the networks read", "less the plate"]
    summary = f"\nThe mean absolute difference is {np.abs(errors).mean():.1f} months.\n" if errors else ""
    return table(f"The {sex} plates, in months", header, rows) + summary


def stage_counts(contents: Contents) -> str:
    rows = [
        [
            standard.name,
            sum(map(len, contents.stages.get(key, {}).values())),
            sum(len(standard.stage_labels(bone)) for bone in standard.bones),
        ]
        for key, standard in STAGING.items()
    ]
    return table("Stages", ["standard", "with a picture", "of"], rows)

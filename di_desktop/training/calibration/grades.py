"""Graded stages, from their tables to the staging model and its figures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.chn_fits.files import SHIPPED_FITS, read_fits
from di_desktop.clinical.standards.proposals import STAGING_FILE, YOUNGEST_STAGED_MONTHS
from di_desktop.clinical.standards.registry import FINEST
from di_desktop.domain.anatomy import INDEX, ROI_OF_BONE, ROIS, Roi
from di_desktop.domain.staging import StagingModel
from di_desktop.training.calibration.chn_fits import CARPUS
from di_desktop.training.calibration.staging import StagedHand, cross_validated, fit_bones, fit_half_widths
from di_desktop.training.data.labels import Label, read_table
from di_desktop.training.evaluation.staging import age_agreement, age_errors, stage_agreement
from di_desktop.training.readings import read_all

Ranges = dict[str, tuple[int, int]]


def _ranges(row: dict[str, str]) -> Ranges:
    """A table of the wrist alone tells only whether the ulna's epiphysis has appeared."""
    stages = {bone: int(row[bone]) for bone in (*FINEST.bones, *CARPUS.chn_bones) if row.get(bone)}
    last = len(FINEST.stage_labels("ulna")) - 1
    if not 0 <= stages.get("ulna", 0) <= last:
        raise ValueError(f"ulna has no {FINEST.name} stage {stages['ulna']}")
    ranges = {bone: (stage, stage) for bone, stage in stages.items()}
    return ranges | {"ulna": (1, last)} if stages.get("ulna") and "radius" not in row else ranges


def read_ranges(paths: Sequence[Path]) -> dict[str, Ranges]:
    """Reads, by id, the stages that each grade allows. In a table without a stage 0, the ulna's 1 may mean absent."""
    graded: dict[str, Ranges] = defaultdict(dict)
    for path in paths:
        rows = read_table(path, ["id"], lambda row: (row["id"], _ranges(row)))
        has_absent = any(ranges.get("ulna") == (0, 0) for _, ranges in rows)
        for id_, ranges in rows:
            if not has_absent and ranges.get("ulna") == (1, 1):
                ranges["ulna"] = (0, 1)
            for bone, (low, high) in ranges.items():
                # Of two grades that contradict each other, the first stands.
                first = graded[id_].get(bone, (low, high))
                both = max(low, first[0]), min(high, first[1])
                graded[id_][bone] = both if both[0] <= both[1] else first
    return dict(graded)


def graded_roi(bone: str, on_index: bool) -> Roi:
    """Returns the ROI that the graders looked at. With `on_index`, they graded digit II in place of digit III."""
    roi = ROI_OF_BONE[bone]
    return ROIS[INDEX[roi.name.replace("3", "2")]] if on_index else roi


def fit_staging(
    analyser: Analyser, files: Sequence[tuple[Label, Path]], graded: dict[str, Ranges], on_index: bool, folder: Path
) -> str:
    """Writes the folder's staging, and returns its cross-validated figures.

    With `on_index`, the grades of digit III are learnt from digit II's ROIs, on which they were made.
    """
    graded_on = {
        bone: graded_roi(bone, on_index).name for bone, roi in ROI_OF_BONE.items() if on_index and roi.number == 3
    }
    hands = [
        StagedHand(result.assessment, graded[result.label.id], graded_on)
        for result in read_all(analyser, files)[0]
        if result.label.months >= YOUNGEST_STAGED_MONTHS and not result.assessment.placement.excluded
    ]
    model, trials = StagingModel(analyser.model_version, fit_bones(hands), {}), cross_validated(hands)
    errors = age_errors(trials, read_fits(folder / SHIPPED_FITS.name, analyser.model_version), hands)
    model = replace(model, half_widths=fit_half_widths(errors))
    (folder / STAGING_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(model)) + b"\n")
    stages = stage_agreement(trials, "Proposed stages against graders', cross-validated")
    return stages + "\n" + age_agreement(errors, model, "Staged ages less graders', cross-validated, in months")

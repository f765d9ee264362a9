"""Errors against the labels, the interval's coverage, and the centres against people's marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from di_desktop.domain.anatomy import DIGIT_ROI_COUNT, INDEX
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Sex
from di_desktop.reports.build import build_report
from di_desktop.training.data.hands import read_image
from di_desktop.training.data.labels import read_table
from di_desktop.training.evaluation.table import share, table
from di_desktop.training.readings import Result, reading_of

BAND_YEARS = (0, 4, 8, 12, 16, 25)


def mad(results: Sequence[Result]) -> float:
    return float(np.mean([abs(result.error) for result in results]))


def _row(name: str, results: Sequence[Result]) -> list[object]:
    low, high = np.array([result.assessment.interval_months for result in results]).T
    labels = np.array([result.label.months for result in results])
    bias = float(np.mean([result.error for result in results]))
    covered = f"{((low <= labels) & (labels <= high)).mean():.1%}"
    return [name, len(results), mad(results), bias, covered, float((high - low).mean())]


def accuracy(results: Sequence[Result]) -> str:
    rows = [_row("all", results)]
    for sex in Sex:
        own = [result for result in results if result.label.sex == sex]
        bands = {f"{sex}, all": own} | {
            f"{sex}, {low} to under {high} y": [result for result in own if low <= result.label.months / 12 < high]
            for low, high in pairwise(BAND_YEARS)
        }
        rows += [_row(name, band) for name, band in bands.items() if band]
    return table("Bone age, in months", ["labels", "hands", "MAD", "bias", "in the 90% interval", "its width"], rows)


def centres(results: Sequence[Result], marks_file: Path) -> str:
    marks = defaultdict(list)
    columns = ["id", "point", "x", "y"]
    for id_, point, place in read_table(
        marks_file, columns, lambda r: (r["id"], r["point"], (float(r["x"]), float(r["y"])))
    ):
        marks[id_].append((point, place))
    misses = defaultdict(list)
    for result in results:
        if result.label.id in marks:
            found, size = np.array(result.assessment.placement.centres), read_image(result.path).pixels.shape[::-1]
            length = np.linalg.norm(found[INDEX["dip3"]] - found[INDEX["wrist"]])
            for point, place in marks[result.label.id]:
                miss = np.linalg.norm(np.multiply(place, size) - 0.5 - found[INDEX[point]]) / length
                misses["digits" if INDEX[point] < DIGIT_ROI_COUNT else point].append(100 * miss)
    rows = [[name, len(values), float(np.mean(values))] for name, values in sorted(misses.items())]
    return table("Centres against people's marks", ["points", "marks", "mean miss, % of `dip3` to `wrist`"], rows)


def warnings_of(assessment: Assessment, fits: Fits) -> set[str]:
    """The first words of each warning in its report."""
    return {
        re.split(r"[.,:]| \{", warning.template)[0] for warning in build_report(reading_of(assessment, fits)).warnings
    }


def outcomes(results: Sequence[Result], unread: dict[str, str], fits: Fits) -> str:
    total = len(results) + len(unread)
    warnings = [warnings_of(result.assessment, fits) for result in results]
    rows = [["read", share(len(results), total)], ["read with a warning", share(sum(map(bool, warnings)), total)]]
    causes = Counter(f"warning: {text}" for texts in warnings for text in texts)
    causes.update(f"not read: {reason.partition('. ')[0]}" for reason in unread.values())
    return table("Hands read", ["outcome", "hands"], [*rows, *causes.most_common()])

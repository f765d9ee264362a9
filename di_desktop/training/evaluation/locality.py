"""Whether a score describes its own joint."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import default_rng

from di_desktop.analysis.analyser import Analyser
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.geometry import Frame, Point
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.training.data.augment import direction
from di_desktop.training.data.hands import read_image
from di_desktop.training.evaluation.table import share, table
from di_desktop.training.readings import Result

GRAFTS = 10 * len(ROIS)
DONOR_OLDER_BY_MONTHS = (48, 72)
DISTANT_HAND_LENGTHS = 0.4
DRAG_SHARE_OF_PATCH = 0.5


def grafted(pixels: Pixels, patch: Frame, donor: Pixels, donor_patch: Frame) -> Pixels:
    """With the donor's patch, in matching greys, in place of its own."""

    grid = np.stack(np.meshgrid(*map(np.arange, pixels.shape[::-1])), axis=2)
    in_patch = patch.from_pixels(grid)
    inside = np.abs(in_patch).max(axis=2) < 0.5
    side = 256
    rows_and_columns = ((in_patch[inside] + 0.5) * side).astype(int).T[::-1]
    graft, result = Plane(donor).view(donor_patch, side)[tuple(rows_and_columns)], pixels.copy()
    result[inside] = (graft - graft.mean()) / graft.std() * pixels[inside].std() + pixels[inside].mean()
    return result


def _months(assessment: Assessment) -> np.ndarray:
    return np.array([score.months for score in assessment.scores])


def locality(analyser: Analyser, results: Sequence[Result]) -> str:
    random, (least, most) = default_rng(0), DONOR_OLDER_BY_MONTHS
    own: list[float] = []
    distant, flagged, pulls = [], [], []
    for number, host in enumerate(results):
        donors = [
            r for r in results if r.label.sex == host.label.sex and least <= r.label.months - host.label.months <= most
        ]
        if not donors or len(own) == GRAFTS:
            continue
        donor, index = donors[random.integers(len(donors))], number % len(ROIS)
        radiograph, placement, sex = read_image(host.path), host.assessment.placement, host.label.sex
        patch, donor_patch = placement.patches[index], donor.assessment.placement.patches[index]
        pixels = grafted(radiograph.pixels, patch, read_image(donor.path).pixels, donor_patch)
        before = _months(host.assessment)
        after = _months(analyser.score(replace(radiograph, pixels=pixels), placement, sex))
        way = (after - before) / np.maximum(_months(donor.assessment) - before, 1)
        distances = np.linalg.norm(np.array(placement.centres) - patch.centre, axis=1) / placement.hand.length
        own.append(way[index])
        distant += np.abs(way[distances > DISTANT_HAND_LENGTHS]).tolist()
        off_joint = Point.of(patch.to_pixels(DRAG_SHARE_OF_PATCH * direction(random.uniform(0, 2 * np.pi))))
        dragged = analyser.score(radiograph, placement.with_centre(ROIS[index].name, off_joint), sex)
        flagged.append(dragged.scores[index].is_off_joint)
        pulls.append(np.abs(np.delete(_months(dragged) - before, index)).max())
    undragged = [score.is_off_joint for result in results for score in result.assessment.scores]
    rows = [
        [f"a grafted joint's share of the way to the donor's score (median of {len(own)})", f"{np.median(own):.1%}"],
        ["distant joints' share (median)", f"{np.median(distant):.1%}"],
        ["centres flagged after a drag of half a patch", share(sum(flagged), len(flagged))],
        ["months that it moves another score (median, worst)", f"{np.median(pulls):.1f}, {max(pulls):.1f}"],
        ["centres flagged where the locator put them", share(sum(undragged), len(undragged))],
    ]
    return table("A score and its own joint", ["measure", "result"], rows)

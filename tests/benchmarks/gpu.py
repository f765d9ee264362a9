"""The rows that need a GPU."""

import numpy as np

from di_desktop.analysis.tiles import cut_tiles, roi_positions, standardised
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.plane import Plane
from di_desktop.imaging.listing import list_images
from di_desktop.networks.description import read_description
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.batch import assess_listing, shared_analyser
from tests.benchmarks.figures import row, typical
from tests.benchmarks.radiographs import studies

TWICE_THE_PAPER = 2 * 98.2


def rows(folder, path, effort, device="auto"):
    analyser = shared_analyser(device)
    if not analyser.engine.runner.is_gpu:
        row("On a GPU", "not run: there is none", f"{TWICE_THE_PAPER:.0f} images a second")
        return
    studies(folder, 4 * effort.batch)
    listing = list_images([folder])

    def ages(device):
        outcomes = assess_listing(listing, Settings(device=device))
        return np.array([outcome.reading.assessment.bone_age_months for outcome in outcomes])

    rate = len(listing.images) / typical(lambda: ages(device), min(effort.repeats, 3))
    row(f"File to result on {analyser.device_name}, in a batch", f"{rate:.1f} images a second")
    gap = np.abs(ages(device) - ages("cpu")).max()
    row("Its largest difference from the CPU's ages", f"{gap:.3f} month", "0.1", gap <= 0.1)
    inputs = scorer_inputs(path, analyser.images_at_once)
    rate = analyser.images_at_once / typical(lambda: scores(analyser.engine, *inputs), 4 * effort.repeats)
    row("The scorer alone on it", f"{rate:.0f} images a second", f"{TWICE_THE_PAPER:.0f}", rate >= TWICE_THE_PAPER)
    assert analyser.notice is None, "The CPU took over."


def scores(engine, positions, male, included, stacks):
    parts = [
        engine.statistics(encoder, tiles, np.zeros((len(tiles), 1, 2), np.float32))
        for encoder, tiles in zip(("digits", "wrists"), stacks, strict=True)
    ]
    statistics = np.concatenate([part.reshape(len(male), -1, part.shape[-1]) for part in parts], axis=1)
    return engine.scores(statistics, positions, male, included)


def scorer_inputs(path, hands):
    (outcome,) = assess_listing(list_images([path]), Settings(device="cpu"))
    hand = outcome.reading.placement.hand
    stacks = cut_tiles(Plane(outcome.radiograph.pixels), hand.frame, hand.patches, read_description().scorer)
    return (
        np.stack([roi_positions(hand.frame, hand.patches)] * hands),
        np.ones(hands, bool),
        np.ones((hands, len(ROIS)), bool),
        [np.concatenate([standardised(stack)] * hands) for stack in stacks],
    )

"""Training the inspector on what each fault does to this scorer's ages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator, default_rng
from torch import Tensor
from torch.nn import functional
from torch.utils.data import default_collate
from tqdm import tqdm

from di_desktop.analysis.analyser import Analyser, RawScores
from di_desktop.analysis.contrast import unit_range
from di_desktop.analysis.engine import Flags
from di_desktop.analysis.field import exposed_field
from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Hand
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.domain.quality import Fault
from di_desktop.domain.radiograph import Radiograph
from di_desktop.networks.inspector import Inspector
from di_desktop.training.data.augment import rendered
from di_desktop.training.data.hands import read_image
from di_desktop.training.data.spoiling import any_spoiler, spoiled
from di_desktop.training.tasks.scorer import SPOILED_TWICE_SHARE, tight_field

COPIES = 4
"""Of each image: one changed harmlessly, and the others spoiled."""
LENGTH_PIXELS = (130, 600)
LEAST_MOVE_MONTHS = 0.2
STEPS, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 3000, 64, 2e-3, 0.2
INPUT_NOISE, UNTRUSTED_SHARE = 0.5, 0.03


class Example(NamedTuple):
    statistics: Pixels
    trusted: Flags
    moves: Pixels
    """Each score less that of the clean image, in months."""
    weights: Pixels
    faults: Pixels
    """Each `Fault`'s share in what was done to it; all 0 for a clean image."""


def _scored(analyser: Analyser, radiograph: Radiograph, sex: Sex) -> tuple[Hand, RawScores] | None:
    try:
        placement = analyser.locate(radiograph).hands[0]
    except ProductError:
        return None
    return placement.hand, analyser.raw_scores(radiograph, placement, sex)


def _copy(plane: Plane, hand: Hand, is_spoiled: bool, random: Generator) -> tuple[Pixels, Pixels]:
    """The pixels as another machine might give them, and the shares of their faults."""
    faults = np.zeros(len(Fault), np.float32)
    plane = unit_range(plane.shrunk_for(hand.frame, random.uniform(*LENGTH_PIXELS)))
    if not is_spoiled or random.random() < 0.3:
        plane = unit_range(replace(plane, pixels=rendered(plane.pixels, random)))
    for _ in range(is_spoiled * (1 + (random.random() < SPOILED_TWICE_SHARE))):
        spoiler, strength = any_spoiler(random), random.random()
        plane = spoiled(plane, hand, spoiler, strength, random)
        faults[list(Fault).index(spoiler.fault)] += 0.1 + strength
    return tight_field(plane, hand, random)[0].pixels, faults / max(faults.sum(), np.float32(1e-6))


def examples_of(analyser: Analyser, path: Path, sex: Sex, random: Generator) -> Iterator[Example]:
    """The image and its copies, each through the finder and the locator, whose errors move the age too."""
    try:
        radiograph = read_image(path)
    except ProductError:
        return
    if (found := _scored(analyser, radiograph, sex)) is None:
        return
    hand, clean = found
    plane = exposed_field(Plane(radiograph.pixels)).around(hand.frame.adjusted(2))

    def example(raw: RawScores, faults: Pixels) -> Example:
        return Example(
            raw.statistics.astype(np.float16), raw.weights > 0, raw.months - clean.months, raw.weights, faults
        )

    yield example(clean, np.zeros(len(Fault), np.float32))
    for number in range(COPIES):
        pixels, faults = _copy(plane, hand, number > 0, random)
        if copy := _scored(analyser, Radiograph(pixels), sex):
            yield example(copy[1], faults)


def collect(analyser: Analyser, groups: Sequence[tuple[Sequence[tuple[Sex, Path]], int]]) -> list[Example]:
    """From each group, that many images. A group that has fewer gives its images again, spoiled in other ways."""
    random = default_rng(0)
    chosen = [
        files[int(i)] for files, count in groups if files for i in np.resize(random.permutation(len(files)), count)
    ]
    return [
        each
        for sex, path in tqdm(chosen, "Spoiling", disable=None)
        for each in examples_of(analyser, path, sex, random)
    ]


def _loss(
    inspector: Inspector, statistics: Tensor, trusted: Tensor, moves: Tensor, weights: Tensor, faults: Tensor
) -> Tensor:
    noisy = statistics.float() + INPUT_NOISE * inspector.scale * torch.randn(statistics.shape[-1])
    findings = inspector(noisy, trusted & (torch.rand(trusted.shape) > UNTRUSTED_SHARE))

    def laplace(log_scale: Tensor, errors: Tensor) -> Tensor:
        """Least where the scale is the errors' mean size."""
        return log_scale + errors.abs().clamp(min=LEAST_MOVE_MONTHS) / log_scale.exp()

    whole = laplace(findings.log_move, (moves * weights).sum(dim=1)).mean()
    tiles = laplace(findings.log_tile_moves, moves)[trusted].mean()
    return whole + tiles + functional.cross_entropy(findings.fault_logits, faults)


def fit_inspector(examples: Sequence[Example], steps: int = STEPS) -> Inspector:
    torch.manual_seed(0)
    columns = default_collate(list(examples))
    inspector = Inspector(columns.statistics.shape[-1])
    deviation, mean = torch.std_mean(columns.statistics[:4000].float(), dim=0)
    inspector.centre.copy_(mean)
    inspector.scale.copy_(deviation + 0.05)
    optimiser = torch.optim.AdamW(inspector.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        rows = torch.randint(len(examples), (BATCH_SIZE,))
        optimiser.zero_grad()
        _loss(inspector, *(column[rows] for column in columns)).backward()
        torch.nn.utils.clip_grad_norm_(inspector.parameters(), 2.0)
        optimiser.step()
        schedule.step()
    return inspector

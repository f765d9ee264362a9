"""A training run. Its folder holds its settings, curves and checkpoint, and ends as a whole model folder."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import torch

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.chn_fits.files import SHIPPED_FITS
from di_desktop.clinical.standards.proposals import STAGING_FILE
from di_desktop.networks.description import (
    Description,
    NetworkName,
    ScorerConfig,
    read_description,
    weights_path,
    write_description,
)
from di_desktop.networks.finder import Finder
from di_desktop.networks.locator import Locator
from di_desktop.networks.scorer import Scorer
from di_desktop.networks.weights import load_weights, save_weights
from di_desktop.training.data.foreign import load_foreign
from di_desktop.training.data.hands import FINEST_LENGTH_PIXELS, load_hands
from di_desktop.training.data.labels import DataError, read_labels, read_landmarks, with_images
from di_desktop.training.data.maturity import hands_without_ages
from di_desktop.training.fitting import Schedule, Task, fit
from di_desktop.training.graphs import provide_graphs
from di_desktop.training.imagenet import start_from_imagenet
from di_desktop.training.tasks.finder import FinderTask
from di_desktop.training.tasks.locator import LocatorTask
from di_desktop.training.tasks.scorer import SHARP_LENGTHS, ScorerTask


@dataclass(frozen=True)
class Run:
    network: NetworkName
    images: Path
    labels: Path
    models: Path
    """Gives the other two networks, and this one's starting weights unless `from_imagenet`."""
    from_imagenet: bool
    landmarks: Path | None
    sharp_images: Path | None
    not_hands: Path | None
    other_hands: Path | None
    share: float
    batch_size: int
    seed: int
    scorer: ScorerConfig
    schedule: Schedule


def _task(run: Run) -> Task:
    analyser = Analyser("cpu", run.models) if not run.landmarks or run.other_hands else None
    landmarks = read_landmarks(run.landmarks) if run.landmarks else analyser
    assert landmarks is not None
    random = np.random.default_rng(run.seed)
    labels = [label for label in read_labels(run.labels) if random.random() < run.share or label.is_held_out]
    finest = max(FINEST_LENGTH_PIXELS, SHARP_LENGTHS[1] * run.scorer.hand_length_pixels)
    hands = load_hands(with_images(labels, run.images), landmarks, finest)
    held_out = sum(hand.label.is_held_out for hand in hands)
    if not held_out or len(hands) - held_out < run.batch_size:
        raise DataError(f"{len(hands)} hands are too few for a batch of {run.batch_size} and a held-out part.")
    if run.network == "scorer":
        sharp = load_hands(with_images(labels, run.sharp_images), landmarks, finest) if run.sharp_images else []
        without_ages = hands_without_ages(run.other_hands, analyser) if run.other_hands and analyser else []
        return ScorerTask(Scorer(run.scorer), hands, sharp, run.batch_size, run.seed, without_ages)
    foreign = load_foreign(run.not_hands, run.other_hands, analyser)
    if run.network == "finder":
        return FinderTask(Finder(), hands, foreign, run.batch_size, run.seed)
    return LocatorTask(Locator(), hands, foreign, run.batch_size, run.seed)


def _record_settings(run: Run, folder: Path) -> None:
    """A folder goes on only with its own run, though on another schedule."""
    path, settings = folder / "settings.json", msgspec.json.encode(run, enc_hook=str)
    if path.exists() and (folder / "checkpoint.ckpt").exists():
        earlier, present = msgspec.json.decode(path.read_bytes()), msgspec.json.decode(settings)
        if changed := [name for name in present if name != "schedule" and earlier.get(name) != present[name]]:
            raise DataError(f"{folder} holds a run that differs in {', '.join(changed)}. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.format(settings))


def train(run: Run, folder: Path) -> Description | None:
    """Returns the new model's description, in the one process that saved it."""
    if folder.resolve() == run.models.resolve():
        raise DataError("A run needs a folder of its own: choose another --out.")
    description = read_description(run.models)
    # The weights are the same for tiles of any size.
    resized = replace(description.scorer, digit_side=run.scorer.digit_side, wrist_side=run.scorer.wrist_side)
    if run.network == "scorer" and not run.from_imagenet and run.scorer != resized:
        raise DataError("These options change the scorer's shape, so they need --from-imagenet.")
    _record_settings(run, folder)
    torch.manual_seed(run.seed)
    task, seen = _task(run), 0
    if run.from_imagenet:
        start_from_imagenet(task.network)
    else:
        load_weights(task.network, run.network, description, run.models)
        seen = description.weights[run.network].images_seen
    schedule = run.schedule
    if not fit(task, schedule, folder):
        return None
    if run.network == "scorer":
        description = replace(description.uncalibrated(), scorer=run.scorer)
    for name in description.weights:
        shutil.copyfile(weights_path(name, run.models), weights_path(name, folder))
    for fitted in (run.models / SHIPPED_FITS.name, run.models / STAGING_FILE):
        if run.network != "scorer" and fitted.exists():
            shutil.copyfile(fitted, folder / fitted.name)
    seen += schedule.steps * run.batch_size * schedule.devices * schedule.nodes
    description = save_weights(task.network, run.network, seen, description, folder)
    write_description(description, folder)
    provide_graphs(folder, run.models)
    return description

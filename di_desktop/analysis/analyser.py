"""The networks at work: a radiograph to its hands, and a placed hand to its scores."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

import torch

from di_desktop.analysis.calibration import corrected, evened, interval
from di_desktop.analysis.contrast import unit_range
from di_desktop.analysis.devices import CPU, choose_device, device_name
from di_desktop.analysis.field import exposed_field
from di_desktop.analysis.search import Search, Sighting
from di_desktop.analysis.tiles import at_scoring_size, cut_tiles, roi_positions, standardised
from di_desktop.analysis.triage import triage
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Assessment, Location, Placement, RoiScore
from di_desktop.domain.geometry import Hand
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Plane
from di_desktop.domain.radiograph import Radiograph
from di_desktop.networks.description import DESCRIPTION_FILE, Description, damaged, read_description
from di_desktop.networks.finder import Finder
from di_desktop.networks.inference import as_input, for_inference
from di_desktop.networks.locator import Locator
from di_desktop.networks.scorer import Scorer, Scores
from di_desktop.networks.weights import load_weights
from di_desktop.settings.folders import MODELS

Result = TypeVar("Result")
OFF_JOINT_LOGIT = 0.0


class Analyser:
    def __init__(self, device: str = "auto", folder: Path = MODELS, description: Description | None = None) -> None:
        self._folder, self._description = folder, description or read_description(folder)
        if self._description.calibration is None:
            raise damaged(folder / DESCRIPTION_FILE)
        self._calibration = self._description.calibration
        self.model_version = self._description.version
        self.notice: Message | None = None
        """Set once the CPU has taken over from a GPU."""
        self._lock = Lock()
        self._prepared: WeakKeyDictionary[Radiograph, tuple[tuple[Hand, bool], Plane]] = WeakKeyDictionary()
        self._device = choose_device(device)
        self._run(self._load)

    def locate(self, radiograph: Radiograph) -> Location:
        """Raises RefusedError where there is no readable hand."""
        return triage(self.sightings(radiograph))

    def sightings(self, radiograph: Radiograph) -> list[Sighting]:
        field = exposed_field(Plane(radiograph.pixels))
        return self._run(lambda: Search(self._finder, self._locator, field, radiograph.pixel_aspect).sightings())

    def score(self, radiograph: Radiograph, placement: Placement, sex: Sex) -> Assessment:
        raw = self._run(lambda: self._raw_scores(radiograph, placement, sex))
        months = corrected(raw.months[0].numpy(), sex, self._calibration)
        weights = evened(raw.weights[0].double().numpy(), self._calibration.evenness)
        off_joint = (raw.on_joint[0] < OFF_JOINT_LOGIT).tolist()
        scores = tuple(map(RoiScore, months.tolist(), weights.tolist(), off_joint))
        return Assessment(placement, sex, scores, interval(months, weights, self._calibration), self.model_version)

    def _raw_scores(self, radiograph: Radiograph, placement: Placement, sex: Sex) -> Scores:
        frame, patches, scorer = placement.hand.frame, placement.patches, self._scorer
        stacks = cut_tiles(self._scoring_plane(radiograph, placement), frame, patches, scorer.config)
        scores = scorer(
            [as_input(standardised(stack)[None], scorer) for stack in stacks],
            as_input(roi_positions(frame, patches)[None], scorer),
            as_input([sex == Sex.MALE], scorer),
            as_input([[roi.name not in placement.excluded for roi in ROIS]], scorer),
        )
        return Scores(*(part.cpu() for part in scores))

    def _scoring_plane(self, radiograph: Radiograph, placement: Placement) -> Plane:
        """Kept while the radiograph lives, because shrinking it would take longer than a rescore."""
        key = placement.hand, placement.is_inverted
        if radiograph not in self._prepared or self._prepared[radiograph][0] != key:
            plane = at_scoring_size(exposed_field(Plane(radiograph.pixels)), placement.hand)
            self._prepared[radiograph] = key, unit_range(plane, placement.is_inverted)
        return self._prepared[radiograph][1]

    def _load(self) -> None:
        self._finder, self._locator, self._scorer = Finder(), Locator(), Scorer(self._description.scorer)
        for name, network in (("finder", self._finder), ("locator", self._locator), ("scorer", self._scorer)):
            load_weights(network, name, self._description, self._folder)  # type: ignore[arg-type]
            for_inference(network).to(self._device)
        self.device_name = device_name(self._device)

    def _run(self, work: Callable[[], Result]) -> Result:
        # TF32, CUDA's default for convolutions, would let ages differ from the CPU's.
        with self._lock, torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            try:
                return work()
            except (RuntimeError, AssertionError):  # a build without CUDA asserts
                if self._device.type == "cpu":
                    raise
            self._device = CPU
            self.notice = msg("The GPU failed or ran out of memory, so the CPU has taken over.")
            self._load()
            return work()

"""The networks at work: a radiograph to its hands, and a placed hand to its scores."""

from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from di_desktop.analysis.calibration import corrected, evened, interval
from di_desktop.analysis.contrast import unit_range
from di_desktop.analysis.devices import device_name
from di_desktop.analysis.engine import Engine
from di_desktop.analysis.field import exposed_field
from di_desktop.analysis.search import Search, Sighting
from di_desktop.analysis.tiles import at_scoring_size, cut_tiles, roi_positions, standardised
from di_desktop.analysis.triage import triage
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Assessment, Location, Placement, RoiScore
from di_desktop.domain.errors import ModelError
from di_desktop.domain.geometry import Hand
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Plane
from di_desktop.domain.radiograph import Radiograph
from di_desktop.networks.description import Description, read_description
from di_desktop.settings.folders import MODELS


class Analyser:
    """Several threads may use it at once."""

    def __init__(self, device: str = "auto", folder: Path = MODELS, description: Description | None = None) -> None:
        description = description or read_description(folder)
        if description.calibration is None:
            raise ModelError(msg("The model in {folder} is not calibrated. Run di-train calibrate.", folder=folder))
        self._calibration, self._config = description.calibration, description.scorer
        self.model_version = description.version
        self.engine = Engine(device, folder, description)
        # Both are kept while their radiograph lives, because making them takes longer than a rescore.
        self._fields: WeakKeyDictionary[Radiograph, Plane] = WeakKeyDictionary()
        self._shrunk: WeakKeyDictionary[Radiograph, tuple[tuple[Hand, bool], Plane]] = WeakKeyDictionary()

    @property
    def device_name(self) -> str:
        return device_name(self.engine.device)

    @property
    def notice(self) -> Message | None:
        """Set once the CPU has taken over from a GPU."""
        return self.engine.notice

    @property
    def images_at_once(self) -> int:
        return self.engine.images_at_once

    def locate(self, radiograph: Radiograph) -> Location:
        """Raises RefusedError where there is no readable hand."""
        return triage(self.sightings(radiograph))

    def sightings(self, radiograph: Radiograph) -> list[Sighting]:
        return Search(self.engine, self._field(radiograph), radiograph.pixel_aspect).sightings()

    def score(self, radiograph: Radiograph, placement: Placement, sex: Sex) -> Assessment:
        frame, patches = placement.hand.frame, placement.patches
        stacks = cut_tiles(self._scoring_plane(radiograph, placement), frame, patches, self._config)
        [raw_months], [raw_weights], [on_joint] = self.engine.scores(
            roi_positions(frame, patches)[None],
            np.array([sex == Sex.MALE]),
            np.array([[roi.name not in placement.excluded for roi in ROIS]]),
            [standardised(stack)[None] for stack in stacks],
        )
        months = corrected(raw_months, sex, self._calibration)
        weights = evened(raw_weights.astype(float), self._calibration.evenness)
        scores = tuple(map(RoiScore, months.tolist(), weights.tolist(), (on_joint < 0).tolist()))
        return Assessment(placement, sex, scores, interval(months, weights, self._calibration), self.model_version)

    def _field(self, radiograph: Radiograph) -> Plane:
        if radiograph not in self._fields:
            self._fields[radiograph] = exposed_field(Plane(radiograph.pixels))
        return self._fields[radiograph]

    def _scoring_plane(self, radiograph: Radiograph, placement: Placement) -> Plane:
        key, kept = (placement.hand, placement.is_inverted), self._shrunk.get(radiograph)
        if kept is None or kept[0] != key:
            plane = at_scoring_size(self._field(radiograph), placement.hand, self._config)
            kept = self._shrunk[radiograph] = key, unit_range(plane, placement.is_inverted)
        return kept[1]

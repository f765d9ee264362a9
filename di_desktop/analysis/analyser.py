"""The networks at work: a radiograph to its hands, and a placed hand to its scores."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from di_desktop.analysis import quality
from di_desktop.analysis.calibration import corrected, evened, interval, widened
from di_desktop.analysis.contrast import unit_range
from di_desktop.analysis.encoding import Encoded, encode
from di_desktop.analysis.engine import Engine, Flags
from di_desktop.analysis.field import exposed_field
from di_desktop.analysis.search import Search, Sighting
from di_desktop.analysis.tiles import at_scoring_size, cut_tiles, roi_positions
from di_desktop.analysis.triage import triage
from di_desktop.clinical.standards.proposals import propose, read_staging
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Assessment, Location, Placement, RoiScore
from di_desktop.domain.errors import ModelError, NeedsInputError, RefusedError
from di_desktop.domain.geometry import Hand
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.domain.quality import Fault, fault_names
from di_desktop.domain.radiograph import Radiograph
from di_desktop.networks.description import Description, read_description
from di_desktop.settings.folders import MODELS


class RawScores(NamedTuple):
    """The scorer's outputs for one hand, before calibration. Each has a row for each ROI."""

    months: Pixels
    weights: Pixels
    is_off_joint: Flags
    statistics: Pixels
    """What the inspector judges."""


class Analyser:
    """Several threads may use it at once."""

    def __init__(self, device: str = "auto", folder: Path = MODELS, description: Description | None = None) -> None:
        description = description or read_description(folder)
        if description.calibration is None:
            raise ModelError(msg("The model in {folder} is not calibrated. Run di-train calibrate.", folder=folder))
        self._calibration, self._config = description.calibration, description.scorer
        self._has_inspector = "inspector" in description.weights
        self.model_version = description.version
        self._staging = read_staging(folder, description.version)
        self.engine = Engine(device, folder, description)
        # These are kept while their radiograph lives, because making them takes most of a rescore.
        self._fields: WeakKeyDictionary[Radiograph, Plane] = WeakKeyDictionary()
        self._shrunk: WeakKeyDictionary[Radiograph, tuple[tuple[Hand, bool], Plane]] = WeakKeyDictionary()
        self._encoded: WeakKeyDictionary[Radiograph, Encoded] = WeakKeyDictionary()

    @property
    def device_name(self) -> str:
        return self.engine.runner.name

    @property
    def notice(self) -> Message | None:
        """Set once the CPU has taken over from a GPU."""
        return self.engine.notice

    @property
    def images_at_once(self) -> int:
        return self.engine.runner.images_at_once

    def read(self, radiograph: Radiograph, sex: Sex) -> Assessment:
        """Locates and scores with no reader to ask. Raises ProductError wherever that gives no bone age."""
        location = self.locate(radiograph)
        if location.chosen is None:
            raise NeedsInputError(msg("It is unclear which hand on the image is meant."))
        return self.score(radiograph, location.hands[location.chosen], sex).checked()

    def locate(self, radiograph: Radiograph) -> Location:
        """Raises RefusedError where there is no readable hand."""
        return triage(self.sightings(radiograph))

    def sightings(self, radiograph: Radiograph) -> list[Sighting]:
        return Search(self.engine, self._field(radiograph), radiograph.pixel_aspect).sightings()

    def score(self, radiograph: Radiograph, placement: Placement, sex: Sex) -> Assessment:
        """Raises RefusedError for a blank image, and for one too poor to read unless the reader has set the ROIs."""
        raw = self.raw_scores(radiograph, placement, sex)
        months = corrected(raw.months, sex, self._calibration)
        weights = evened(raw.weights.astype(float), self._calibration.evenness)
        move_months, faults = self._inspect(radiograph, placement, raw)
        assessment = Assessment(
            placement,
            sex,
            tuple(map(RoiScore, months.tolist(), weights.tolist(), raw.is_off_joint.tolist())),
            interval(months, weights, sex, self._calibration, move_months),
            self.model_version,
            faults,
        )
        is_too_poor = move_months > quality.REFUSED_MOVE_MONTHS or assessment.is_mostly_off_joint
        if faults and is_too_poor and not (placement.by_reader or placement.edited):
            raise RefusedError(
                msg(
                    "The image is too poor for a bone age: it appears to show {faults}. "
                    "Use the original image, or another exposure.",
                    faults=fault_names(faults),
                )
            )
        if self._staging is None:
            return assessment
        proposal = propose(assessment, self._staging, lambda half_width: widened(half_width, weights, move_months))
        return replace(assessment, proposal=proposal)

    def raw_scores(self, radiograph: Radiograph, placement: Placement, sex: Sex) -> RawScores:
        frame, patches = placement.hand.frame, placement.patches
        stacks = cut_tiles(self._scoring_plane(radiograph, placement), frame, patches, self._config)
        positions, earlier = roi_positions(frame, patches), self._encoded.get(radiograph)
        _, statistics = self._encoded[radiograph] = encode(self.engine, self._config, stacks, positions, earlier)
        [months], [weights], [on_joint] = self.engine.scores(
            statistics[None],
            positions[None],
            np.array([sex == Sex.MALE]),
            np.array([[roi.name not in placement.excluded for roi in ROIS]]),
        )
        return RawScores(months, weights, on_joint < 0, statistics)

    def _inspect(self, radiograph: Radiograph, placement: Placement, raw: RawScores) -> tuple[float, tuple[Fault, ...]]:
        """How far the image's faults may move its age, in months, and those to tell the reader of."""
        # A tile that the reader has put beside its joint looks odd, through no fault of the image.
        moved = placement.moved
        misplaced = raw.is_off_joint & [placement.by_reader or roi.name in moved for roi in ROIS]
        trusted = (raw.weights > 0) & ~misplaced
        if not self._has_inspector or 2 * trusted.sum() < len(ROIS):
            return 0.0, ()
        [move_months], [fault_logits] = self.engine.findings(raw.statistics[None], trusted[None])
        return float(move_months), quality.faults(float(move_months), fault_logits, radiograph)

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

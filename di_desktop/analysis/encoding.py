"""A hand's tiles through the scorer's encoders."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from di_desktop.analysis.engine import Engine
from di_desktop.analysis.tiles import standardised
from di_desktop.domain.plane import Pixels
from di_desktop.networks.description import ScorerConfig
from di_desktop.networks.graphs import encoder_steps


class Encoded(NamedTuple):
    stacks: Sequence[Pixels]
    statistics: Pixels
    """It has a row for each ROI."""


def encode(
    engine: Engine, config: ScorerConfig, stacks: Sequence[Pixels], positions: Pixels, earlier: Encoded | None = None
) -> Encoded:
    """Encodes only the tiles whose pixels differ from the `earlier` ones, so moving an ROI costs one tile."""
    if config.whole_image:
        return Encoded(stacks, engine.statistics("whole_hand", standardised(stacks[0]), positions[None])[0])
    parts, start = [], 0
    for index, (encoder, stack) in enumerate(zip(encoder_steps(config), stacks, strict=True)):
        if earlier is None:
            part = engine.statistics(encoder, *_centred(stack))[:, 0]
        else:
            part = earlier.statistics[start : start + len(stack)].copy()
            if (changed := (stack != earlier.stacks[index]).any(axis=(1, 2))).any():
                part[changed] = engine.statistics(encoder, *_centred(stack[changed]))[:, 0]
        parts.append(part)
        start += len(stack)
    return Encoded(stacks, np.concatenate(parts))


def _centred(tiles: Pixels) -> tuple[Pixels, Pixels]:
    return standardised(tiles), np.zeros((len(tiles), 1, 2), np.float32)

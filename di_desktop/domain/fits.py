"""The lines from the ROIs' scores to CHN standard scores."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fits:
    name: str
    model_version: str
    """Of the weights whose scores they were fitted on."""

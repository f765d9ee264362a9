"""Where the ROIs lie on an average hand: the start for a reader who places them."""

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Frame, Hand

TYPICAL_CENTRES = {
    "dip5": (-0.303, -0.257),
    "dip4": (-0.117, -0.452),
    "dip3": (0.084, -0.522),
    "dip2": (0.298, -0.446),
    "ip1": (0.487, 0.006),
    "pip5": (-0.258, -0.162),
    "pip4": (-0.098, -0.301),
    "pip3": (0.080, -0.364),
    "pip2": (0.269, -0.318),
    "mcp1": (0.378, 0.136),
    "mcp5": (-0.174, -0.006),
    "mcp4": (-0.060, -0.069),
    "mcp3": (0.068, -0.112),
    "mcp2": (0.212, -0.100),
    "cmc1": (0.211, 0.321),
    "carpus": (0.029, 0.345),
    "wrist": (-0.029, 0.501),
}
"""Means over training hands, in `Hand.frame`."""


def typical_placement(frame: Frame, pixel_aspect: float = 1.0) -> Placement:
    """`frame` is centred on the hand, with a side of one hand length."""
    hand = Hand.of(frame.to_pixels([TYPICAL_CENTRES[roi.name] for roi in ROIS]), pixel_aspect)
    return Placement(hand, hand.centres, by_reader=True)

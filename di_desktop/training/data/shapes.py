"""The points by which one hand is warped onto another's shape."""

import numpy as np

from di_desktop.domain.anatomy import DIGITS, INDEX
from di_desktop.domain.geometry import Hand, Points


def anchors(hand: Hand) -> Points:
    """The centres, with points beside each joint, at the fingertips and on the forearm, which keep bones whole."""
    patches = hand.patches
    beside = [patch.to_pixels([(-0.2, 0), (0.2, 0)]) for patch in patches]
    tips = [patches[digit[0]].to_pixels([(0, -0.7)]) for digit in DIGITS]
    return np.concatenate([hand.centres, *beside, *tips, patches[INDEX["wrist"]].to_pixels([(-0.3, 0.6), (0.3, 0.6)])])

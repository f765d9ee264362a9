"""What the finder and the locator are shown, and the kinds of view that the locator tells apart. It needs no torch."""

from enum import IntEnum

FINDER_SIDE = 128
FINDER_STRIDE = 16
TYPICAL_LENGTH = 56.0
LOCATOR_SIDE = 160
LOCATOR_HAND_LENGTHS = 1.5


class Kind(IntEnum):
    FLAT_HAND = 0
    OTHER = 1
    """Anything else, which includes a hand that is not upright, not left or not bone-bright."""
    OBLIQUE = 2
    CAST = 3

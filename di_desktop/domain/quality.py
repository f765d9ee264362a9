"""What can be wrong with an image as a whole."""

from enum import StrEnum


class Fault(StrEnum):
    STRIPES = "stripes"
    BLUR = "blur"
    NOISE = "noise"
    CLIPPING = "clipping"
    COMPRESSION = "compression"
    OVERLAY = "overlay"
    PROCESSING = "processing"

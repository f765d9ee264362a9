"""What can be wrong with an image as a whole."""

from collections.abc import Sequence
from enum import StrEnum

from di_desktop.domain.messages import Message, msg


class Fault(StrEnum):
    STRIPES = "stripes"
    BLUR = "blur"
    NOISE = "noise"
    CLIPPING = "clipping"
    COMPRESSION = "compression"
    OVERLAY = "overlay"
    PROCESSING = "processing"


_NAMES = {
    Fault.STRIPES: msg("stripes or moiré, as from a grid or a photo of a screen"),
    Fault.BLUR: msg("blur or doubled edges, as from motion"),
    Fault.NOISE: msg("heavy noise"),
    Fault.CLIPPING: msg("bone clipped to white or black"),
    Fault.COMPRESSION: msg("heavy compression"),
    Fault.OVERLAY: msg("burnt-in lines or text, objects or shadows over the bones"),
    Fault.PROCESSING: msg("strong sharpening, smoothing or other processing"),
}


def fault_names(faults: Sequence[Fault]) -> Message:
    first, *others = (_NAMES[fault] for fault in faults)
    return msg("{fault}, and {other}", fault=first, other=others[0]) if others else first

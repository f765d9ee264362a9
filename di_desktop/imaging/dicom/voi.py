"""The windows and VOI LUTs that a file stores. pydicom's `apply_voi_lut` misreads a table of 8-bit entries."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from di_desktop.domain.messages import Message, msg
from di_desktop.domain.radiograph import Window
from di_desktop.imaging.dicom.modality import Greys, Lut
from di_desktop.imaging.dicom.tags import Tags
from di_desktop.imaging.windows import CURVE_STEPS

_MAXIMUM_STORED = 16


def stored_windows(tags: Tags, greys: Greys) -> Iterator[Window]:
    for window in (*_voi_luts(tags, greys), *_centres_and_widths(tags)):
        if greys.pivot is None:
            yield window
        else:
            curve = None if window.curve is None else 1 - window.curve[::-1]
            yield replace(window, low=greys.pivot - window.high, high=greys.pivot - window.low, curve=curve)


def _name(explanation: str, number: int) -> Message:
    return msg("Stored window: {name}", name=explanation.strip() or number)


def _voi_luts(tags: Tags, greys: Greys) -> Iterator[Window]:
    for number, item in enumerate(tags.items("VOILUTSequence"), 1):
        lut = Lut.of(item, "LUTDescriptor", "LUTData", greys.can_be_negative)
        if lut and lut.entries[0] < lut.entries[-1]:
            curve = (lut.entries - lut.entries.min()) / np.ptp(lut.entries)
            name = msg("Stored table: {name}", name=item.text("LUTExplanation") or number)
            yield Window(name, lut.first, lut.first + len(curve) - 1, curve)


def _centres_and_widths(tags: Tags) -> Iterator[Window]:
    pairs = list(zip(tags.numbers("WindowCenter"), tags.numbers("WindowWidth"), strict=False))[:_MAXIMUM_STORED]
    explanations = tags.text("WindowCenterWidthExplanation").split("\\") + [""] * len(pairs)
    function = tags.code("VOILUTFunction")
    for number, ((centre, width), explanation) in enumerate(zip(pairs, explanations, strict=False), 1):
        name, low, high = _name(explanation, number), centre - width / 2, centre + width / 2
        if function == "SIGMOID" and width > 0:
            curve = 1 / (1 + np.exp(-np.linspace(-6, 6, CURVE_STEPS, dtype=np.float32)))
            yield Window(name, low - width, high + width, curve)
        elif function == "LINEAR_EXACT" and width > 0:
            yield Window(name, low, high)
        elif width > 1:
            yield Window(name, low, high - 1)

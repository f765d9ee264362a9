"""Tells whether an image was taken for one of the procedures to which a site has limited the service."""

import re
import unicodedata
from collections.abc import Collection

from pydicom import Dataset

from di_desktop.imaging.attributes import items_of, text_of

_CODE_SEQUENCES = (
    *("ProcedureCodeSequence", "RequestedProcedureCodeSequence"),
    *("PerformedProtocolCodeSequence", "ScheduledProtocolCodeSequence"),
)
_DESCRIPTIONS = (
    *("StudyDescription", "SeriesDescription", "ProtocolName", "RequestedProcedureDescription"),
    *("PerformedProcedureStepDescription", "ScheduledProcedureStepDescription"),
)


def names_any(header: Dataset | None, procedures: Collection[str]) -> bool:
    """Returns whether one of them is the whole of a procedure's code, or a phrase in one of its descriptions."""
    places = [header, *items_of(header, "RequestAttributesSequence")]
    codes = [code for place in places for keyword in _CODE_SEQUENCES for code in items_of(place, keyword)]
    values = {text_of(code, keyword).casefold() for code in codes for keyword in ("CodeValue", "LongCodeValue")}
    texts = [text_of(place, keyword) for place in places for keyword in _DESCRIPTIONS]
    described = [_words(text) for text in (*texts, *(text_of(code, "CodeMeaning") for code in codes))]
    return any(
        each.strip().casefold() in values or any(_words(each) in text for text in described) for each in procedures
    )


def _words(text: str) -> str:
    """Puts spaces around each word, so that only whole ones match. Each Chinese character counts as a word."""
    words = re.findall(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+", unicodedata.normalize("NFKC", text).casefold())
    return f" {' '.join(words)} "

"""What a STOW-RS answer says of the one object that was sent."""

from contextlib import suppress

import requests
from pydicom import Dataset

from di_desktop.imaging.attributes import items_of, text_of
from di_desktop.pacs.interface import DUPLICATE, Delivery, Outcome, PacsError
from di_desktop.pacs.web.qido import dataset_of

# These two failure reasons are those of Azure's DICOM service.
_ALREADY_STORED, _BEING_CREATED = 0xB00E, 0xB00F


def stow_outcome(response: requests.Response, instance_uid: str) -> Outcome | None:
    """None where the answer reports no failure, but does not name the object either, as a login page would not."""
    answer = Dataset()
    with suppress(ValueError, PacsError):
        answer = dataset_of(response.json())
    failures = [*items_of(answer, "FailedSOPSequence"), *items_of(answer, "OtherFailuresSequence")]
    for failure in failures:
        if not _is_duplicate(failure, instance_uid):
            reason = _reason(failure)
            if reason is None:
                return Outcome.rejected(response.status_code)
            return Outcome.postponed(reason) if reason == _BEING_CREATED else Outcome.of_failure(reason)
    if failures:
        return Outcome(Delivery.STORED)
    if not response.ok:
        return Outcome.rejected(response.status_code)
    stored = {text_of(each, "ReferencedSOPInstanceUID") for each in items_of(answer, "ReferencedSOPSequence")}
    return Outcome(Delivery.STORED) if instance_uid in stored else None


def _is_duplicate(failure: Dataset, instance_uid: str) -> bool:
    is_ours = text_of(failure, "ReferencedSOPInstanceUID") in ("", instance_uid)
    return is_ours and _reason(failure) in (DUPLICATE, _ALREADY_STORED)


def _reason(failure: Dataset) -> int | None:
    return int(text) if (text := text_of(failure, "FailureReason")).isdecimal() else None

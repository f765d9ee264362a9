"""What has become of each signed version's DICOM objects, in words."""

from collections.abc import Iterable

from di_desktop.domain.reading import Reading
from di_desktop.records.outbox import OutboxItem, ParcelState, Removal
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import Tone
from di_desktop.ui.worklist.wording import dotted, name_and_id
from di_desktop.workflow.studies.sending import KIND_NAMES


def delivery(parcels: Iterable[OutboxItem], version: int) -> tuple[str, Tone]:
    own = [parcel for parcel in parcels if parcel.version == version]
    removals, states = {parcel.removal for parcel in own}, [parcel.state for parcel in own]
    if Removal.DUE in removals:
        return tr("Remove it from the PACS"), "danger"
    if Removal.DONE in removals:
        return tr("Removed from the PACS"), "muted"
    if set(states) <= {ParcelState.CANCELLED}:
        is_tried = any(parcel.attempts for parcel in own)
        return tr("Cancelled. The PACS did not confirm it.") if is_tried else tr("Not sent to the PACS"), "warning"
    sent = states.count(ParcelState.SENT)
    text = tr("Objects in the PACS: {sent} of {count}", sent=sent, count=len(own))
    return text, "muted" if sent == len(own) else "warning"


def filed_under(reading: Reading) -> str:
    """Names the patient under whom the PACS holds the objects, which a correction does not change."""
    return tr("Filed in the PACS under {patient}", patient=name_and_id(reading.header_patient) or tr("Unknown"))


def removal_list(parcels: Iterable[OutboxItem]) -> str:
    return "\n\n".join(
        dotted(
            say(KIND_NAMES[each.kind]),
            tr("Version {number}", number=each.version),
            "" if each.state is ParcelState.SENT else tr("Not confirmed, but it may have arrived"),
        )
        + f"\n{each.uid}"
        for each in parcels
    )


def due_for_removal(parcels: Iterable[OutboxItem]) -> list[OutboxItem]:
    return [parcel for parcel in parcels if parcel.removal is Removal.DUE]

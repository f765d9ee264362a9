"""Words what has become of each version's DICOM objects."""

from collections.abc import Iterable

from di_desktop.domain.reading import Reading
from di_desktop.records.outbox import PRELIMINARY, OutboxItem, OutboxState, Removal
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Tone
from di_desktop.ui.common.wording import dotted, name_and_id
from di_desktop.workflow.studies.sending import KIND_NAMES


def delivery(items: Iterable[OutboxItem], version: int) -> tuple[str, Tone]:
    own = [item for item in items if item.version == version]
    removals, states = {item.removal for item in own}, [item.state for item in own]
    if Removal.DUE in removals:
        return tr("Remove it from the PACS"), "danger"
    if Removal.DONE in removals:
        return tr("Removed from the PACS"), "muted"
    if set(states) <= {OutboxState.CANCELLED}:
        is_tried = any(item.attempts for item in own)
        return tr("Cancelled. The PACS did not confirm it.") if is_tried else tr("Not sent to the PACS"), "warning"
    sent = states.count(OutboxState.SENT)
    text = tr("Objects in the PACS: {sent} of {count}", sent=sent, count=len(own))
    return text, "muted" if sent == len(own) else "warning"


def version_name(number: int) -> str:
    return tr("Preliminary") if number == PRELIMINARY else tr("Version {number}", number=number)


def filed_under(reading: Reading) -> str:
    """Names the patient under whom the PACS holds the objects, which a correction does not change."""
    return tr("Filed in the PACS under {patient}", patient=name_and_id(reading.header_patient) or tr("Unknown"))


def removal_list(items: Iterable[OutboxItem]) -> str:
    return "\n\n".join(
        dotted(
            say(KIND_NAMES[each.kind]),
            version_name(each.version),
            "" if each.state is OutboxState.SENT else tr("Not confirmed, but it may have arrived"),
        )
        + f"\n{each.uid}"
        for each in items
    )


def due_for_removal(items: Iterable[OutboxItem]) -> list[OutboxItem]:
    return [item for item in items if item.removal is Removal.DUE]

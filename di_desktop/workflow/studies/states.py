"""Where a record stands, and why it has no age to report."""

from di_desktop.clinical.final_age import final_age
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.messages import Message, msg
from di_desktop.records.record import Record, State
from di_desktop.reports.result import OFF_JOINTS
from di_desktop.workflow.assess import Status, standing


def state_of(record: Record) -> State:
    if signature := record.standing_signature:
        return State.WITHDRAWN if signature.withdrawal else State.SIGNED
    if record.needs_frame:
        return State.NEEDS_INPUT
    status = standing(record.reading).status
    if status in (Status.OK, Status.REFUSED) and final_age(reportable(record.reading)):
        return State.SUBMITTED if record.submission else State.DRAFT
    return State.NEEDS_INPUT if status is Status.OK else State(status.value)


def why_no_age(record: Record) -> Message:
    """Says why a record that is waiting, needs input or was refused has no age."""
    if record.needs_frame:
        return msg("This file holds {count} frames.", count=record.frame_count)
    reading = record.reading
    state = standing(reading)
    if state.status is Status.OK:
        return OFF_JOINTS
    if state.status is Status.NEEDS_INPUT and reading.sex is None:
        return msg("The sex is unknown. Enter it to get a bone age.")
    return state.reason or msg("This study is still being scored. Wait for the result.")

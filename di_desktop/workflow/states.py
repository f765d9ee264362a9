"""Where an archived study stands, and why it has no age to report."""

from di_desktop.clinical.final_age import final_age
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.standards import Origin
from di_desktop.records.record import Record, State
from di_desktop.workflow.assess import Status, standing

OFF_JOINTS = msg("Most ROIs are off their joints, so their scores give no bone age. Move them, or enter an age.")


def state_of(record: Record) -> State:
    if signature := record.standing_signature:
        return State.WITHDRAWN if signature.withdrawal else State.SIGNED
    if record.needs_frame:
        return State.NEEDS_INPUT
    status = standing(record.reading).status
    if status is Status.OK:
        return State.NEEDS_INPUT if is_withheld(record) else State.DRAFT
    if status is Status.REFUSED and final_age(record.reading):
        return State.DRAFT
    return State(status.value)


def is_withheld(record: Record) -> bool:
    """The draft would end on the networks' age though most ROIs are off their joints."""
    assessment = record.reading.current_assessment
    if assessment is None or record.standing_signature or not assessment.is_mostly_off_joint:
        return False
    final = final_age(record.reading)
    return final is not None and final.origin is Origin.NETWORKS


def why_no_age(record: Record) -> Message:
    """For a study that is waiting, needs input or was refused."""
    if record.needs_frame:
        return msg("This file holds {count} frames.", count=record.frame_count)
    reading = record.reading
    state = standing(reading)
    if state.status is Status.OK:
        return OFF_JOINTS
    if state.status is Status.NEEDS_INPUT and reading.sex is None:
        return msg("The sex is unknown. Enter it to get a bone age.")
    return state.reason or msg("This study is still being scored. Wait for the result.")

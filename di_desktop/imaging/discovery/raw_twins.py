"""Preferring an image FOR PRESENTATION to the raw detector data that it was made from."""

from collections import defaultdict

from di_desktop.domain.messages import msg
from di_desktop.imaging.discovery.entries import Entry, Omission
from di_desktop.imaging.header import Header


def without_raw_twins(images: list[Entry]) -> tuple[list[Entry], list[Omission]]:
    """A FOR PROCESSING image gives way to one that names it as its source, or else to the same view in its study."""
    raw_uids = {entry.header.study.instance_uid for entry in images if entry.header.is_for_processing}
    twins: defaultdict[tuple[str, str], set[object]] = defaultdict(set)
    for header in (entry.header for entry in images):
        if header.study.study_uid and not (header.is_for_processing or header.is_capture):
            named = raw_uids.intersection(header.source_uids)
            twins[header.patient.id, header.study.study_uid].update(named or [_view(header)])

    def has_twin(header: Header) -> bool:
        known = twins[header.patient.id, header.study.study_uid]
        return header.is_for_processing and (header.study.instance_uid in known or _view(header) in known)

    reason = msg("The study also holds this image FOR PRESENTATION, which is read instead.")
    kept = [entry for entry in images if not has_twin(entry.header)]
    return kept, [Omission(entry.source, reason) for entry in images if has_twin(entry.header)]


def _view(header: Header) -> tuple[str, ...]:
    return (header.study.modality, header.study.laterality, *header.view)

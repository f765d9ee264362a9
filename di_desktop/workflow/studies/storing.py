"""Getting a record from the store and putting it back. A draft passes both ways under today's rules."""

from contextlib import suppress
from dataclasses import replace

from di_desktop.clinical.chn_fits.files import active_fits
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.errors import ModelError
from di_desktop.domain.fits import Fits
from di_desktop.domain.reading import Reading
from di_desktop.records.record import Record
from di_desktop.records.store import Store
from di_desktop.workflow.studies.preliminary_removal import review_preliminary
from di_desktop.workflow.studies.states import state_of
from di_desktop.workflow.studies.trail import Action, note


def stored_record(store: Store, record_id: int) -> Record:
    return by_todays_rules(store.records.get(record_id))


def put(store: Store, record: Record) -> Record:
    """Stores a record under its state, and returns it as it was stored. Any change to a submitted report voids that."""
    if record.submission and _content(record) != _content(stored_record(store, record.id)):
        note(store, record.id, Action.VOIDED)
        record = replace(record, submission=None)
    record = by_todays_rules(record)
    store.records.put(record, state_of(record))
    review_preliminary(store, record)
    return record


def _content(record: Record) -> Record:
    return replace(record, submission=None, returned=None)


def by_todays_rules(record: Record) -> Record:
    """Returns a draft with the fits that it may use, and without what a signature fixed. Others are kept."""
    if record.standing_signature or record.submission:
        return record
    reading = record.reading
    assessment, found = _unfixed(reading.assessment), _unfixed(reading.found)
    return replace(record, reading=replace(reading, fits=_usable_fits(reading), assessment=assessment, found=found))


def _unfixed(assessment: Assessment | None) -> Assessment | None:
    return assessment and replace(assessment, was_signed_as_exact=False)


def _usable_fits(reading: Reading) -> Fits | None:
    """Returns the reading's fits, unless they are known to be wrong, or it was scored while they awaited a refit."""
    fits, assessment = reading.fits, reading.assessment
    if fits and _has_ungraded_carpus(fits):
        return None
    if fits and fits.as_signed:
        fits = replace(fits, as_signed=None)
    if fits and assessment and fits.model_version != assessment.model_version:
        with suppress(ModelError):  # The shipped fits are of yet another scorer, or the site's are damaged.
            if (active := active_fits(assessment.model_version)).model_version == assessment.model_version:
                return active
    return fits


def _has_ungraded_carpus(fits: Fits) -> bool:
    """Returns whether these are the fits that releases up to 0.3.0 shipped, whose age is about a year too young."""
    return not fits.is_site and {fit.roi for fit in fits.rois if fit.p is None} == {"carpus"}

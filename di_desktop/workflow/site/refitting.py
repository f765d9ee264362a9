"""Prepares a site's CHN fits for a new scorer in the background, so that the site has only to adopt them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from di_desktop.clinical.chn_fits.files import read_fits, site_fits_path
from di_desktop.clinical.chn_fits.fitting import FEWEST_HANDS, GradedHand
from di_desktop.domain.errors import ModelError, ProductError
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Sex
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.settings.files import write_atomically
from di_desktop.workflow.site.site_fits import Proposal, hands_from_worksheets, propose
from di_desktop.workflow.studies.editing import confirmed_worksheets
from di_desktop.workflow.studies.roles import has_role

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser

MORE_WORKSHEETS = 10
"""After an attempt with too few hands, the next one waits for this many more worksheets."""


@dataclass(frozen=True)
class _Attempt:
    """The outcome of the last refit that ran to its end. It holds no patient's data."""

    model_version: str
    name: str
    worksheet_count: int
    proposal: Proposal | None


def is_due(model_version: str) -> bool:
    """Returns whether the site's fits belong to another scorer, and no proposal for this one is prepared."""
    return _waiting_fits(model_version) is not None and prepared(model_version) is None


def prepared(model_version: str) -> Proposal | None:
    """Returns the proposal that was prepared for this scorer, for as long as the site's fits wait for it."""
    attempt = _last_attempt(model_version)
    return attempt.proposal if attempt else None


def prepare(
    archive: Archive, analyser: "Analyser", is_cancelled: Callable[[], bool] = lambda: False
) -> Proposal | None:
    """Refits the site's waiting fits from the confirmed worksheets, and keeps the proposal in the settings folder.

    Returns None if no fits are waiting, this user could not adopt any, it is cancelled, or there are too few hands.
    """
    model_version = analyser.model_version
    if (waiting := _waiting_fits(model_version)) is None or not has_role(archive.user, Role.ADMINISTRATOR):
        return None
    last = _last_attempt(model_version)
    if last and last.proposal:
        return last.proposal
    record_ids = confirmed_worksheets(archive)
    if len(record_ids) < (last.worksheet_count + MORE_WORKSHEETS if last else len(Sex) * FEWEST_HANDS):
        return None
    hands: list[GradedHand] = []
    for record_id in record_ids:
        if is_cancelled():
            return None
        hands += [
            hand for hand in hands_from_worksheets(archive, [record_id], analyser) if isinstance(hand, GradedHand)
        ]
    proposal = None
    with suppress(ProductError):  # There are too few hands, or they are too alike.
        proposal = propose(waiting.name, hands, model_version)
    attempt = _Attempt(model_version, waiting.name, len(record_ids), proposal)
    write_atomically(_attempt_path(), msgspec.json.encode(attempt))
    return proposal


def _waiting_fits(model_version: str) -> Fits | None:
    """Returns the site's fits if they belong to another scorer."""
    try:
        fits = read_fits(site_fits_path())
    except ModelError:  # The site has none, or scoring reports their damage.
        return None
    return None if fits.model_version == model_version else fits


def _last_attempt(model_version: str) -> _Attempt | None:
    """Returns the last attempt if it was made for this scorer and for the fits that are waiting now."""
    if (waiting := _waiting_fits(model_version)) is None:
        return None
    try:
        attempt = msgspec.json.decode(_attempt_path().read_bytes(), type=_Attempt)
    except (OSError, msgspec.DecodeError):
        return None
    return attempt if (attempt.model_version, attempt.name) == (model_version, waiting.name) else None


def _attempt_path() -> Path:
    return site_fits_path().with_name("chn_fits_proposal.json")

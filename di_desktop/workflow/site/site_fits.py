"""A department's own CHN fits: gathering its graded hands, comparing the new lines with the shipped, adopting them."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from di_desktop.clinical.chn_fits.files import SHIPPED_FITS, read_fits, site_fits_path, write_fits
from di_desktop.clinical.chn_fits.fitting import GradedHand, fit_lines, mean_error
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.errors import ProductError
from di_desktop.domain.fits import Fits, RoiFit
from di_desktop.domain.messages import Message, msg
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.records.store import Store
from di_desktop.reports.report import Table
from di_desktop.reports.wording import SEX_NAMES, figure, verbatim
from di_desktop.settings.folders import settings_folder
from di_desktop.workflow.assess import new_reading
from di_desktop.workflow.exports.documents import decoded
from di_desktop.workflow.exports.new_files import claim_name
from di_desktop.workflow.site.graded_table import GradedFile, at_line
from di_desktop.workflow.site.rules import follow_rules
from di_desktop.workflow.studies.editing import load
from di_desktop.workflow.studies.roles import require_role
from di_desktop.workflow.studies.trail import Action, note

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser


@dataclass(frozen=True)
class Proposal:
    """New fits, compared with the shipped ones. Nothing changes until `adopt` is given them."""

    fits: Fits
    comparison: Table
    """For each sex and ROI, the site's line above the shipped one."""
    site_error: float
    """The mean of the lines' cross-validated errors, in CHN points."""
    shipped_error: float
    """The shipped lines' error on the same hands."""


def hands_from_files(
    files: Iterable[GradedFile], analyser: "Analyser", encoding: str = ""
) -> Iterator[GradedHand | Message]:
    """Yields each file's graded hand, or why it is left out. Stop iterating to cancel."""
    for file in files:
        try:
            yield _scored(file, analyser, encoding)
        except ProductError as error:
            yield at_line(file.line, error.message)


def _scored(file: GradedFile, analyser: "Analyser", encoding: str) -> GradedHand:
    radiograph = read_radiograph(Source(file.path), encoding)
    sex = new_reading(radiograph, file.sex).sex
    if sex is None or sex != (file.sex or sex):
        raise ProductError(msg("The sex is missing, or the image's header contradicts it."))
    return GradedHand(analyser.read(radiograph, sex), file.stages)


def hands_from_worksheets(
    archive: Archive, record_ids: Iterable[int], analyser: "Analyser"
) -> Iterator[GradedHand | Message]:
    """Yields each record's graded hand, or why it is left out. It needs no fits, and changes no stored reading."""
    for record_id in record_ids:
        try:
            yield _from_worksheet(archive, record_id, analyser)
        except ProductError as error:
            yield msg("A worksheet is left out. {cause}", cause=error.message)


def _from_worksheet(archive: Archive, record_id: int, analyser: "Analyser") -> GradedHand:
    record = load(archive, record_id)
    reading, assessment = record.reading, record.reading.assessment
    if not (reading.placement and reading.sex and worksheet(reading, CHN.key).can_be_final):
        raise ProductError(msg("It lacks the sex or the ROIs, or one of its bones is excluded."))
    if assessment is None or reading.needs_scoring or assessment.model_version != analyser.model_version:
        assessment = analyser.score(decoded(archive, record)[1], reading.placement, reading.sex)
    return GradedHand(assessment.checked(), reading.stages.get(CHN.key, {}))


def propose(name: str, hands: Sequence[GradedHand], model_version: str) -> Proposal:
    """Fits lines to the hands. Raises ProductError for too few of them, or too narrow a range of ages."""
    if not name.strip():
        raise ProductError(msg("Give the fits a name: every report that uses them prints it."))
    fits = fit_lines(hands, name.strip(), model_version, is_site=True)
    shipped = read_fits(SHIPPED_FITS, model_version)
    rows, site_error, shipped_error = [], 0.0, 0.0
    for own in fits.rois:
        theirs = shipped.for_sex(own.sex)[own.roi]
        error = mean_error(theirs, hands)
        rows += [_row(own, msg("this site's"), own.cross_validated_error), _row(theirs, msg("built-in"), error)]
        site_error += (own.cross_validated_error or 0) / len(fits.rois)
        shipped_error += error / len(fits.rois)
    headings = (
        *(msg("Sex"), msg("ROI"), msg("Fits")),
        *map(verbatim, ("w", "b", "p")),
        *(msg("Adjusted R²"), verbatim("n"), msg("Cross-validated error on your hands (points)")),
    )
    return Proposal(fits, Table(headings, tuple(rows)), site_error, shipped_error)


def _row(fit: RoiFit, whose: Message, error: float | None) -> tuple[Message, ...]:
    figures = ((fit.line.w, ".4f"), (fit.line.b, ".1f"), (fit.p, ".1e"), (fit.adjusted_r2, ".2f"), (fit.n, "d"))
    label = verbatim(ROIS[INDEX[fit.roi]].label)
    return SEX_NAMES[fit.sex], label, whose, *(figure(*pair) for pair in figures), figure(error)


def adopt(fits: Fits | None, archive: Archive | None = None) -> Path | None:
    """Puts these fits in use, or the shipped ones for None. Returns the file that keeps the site's former fits.

    In a shared `archive` they hold for every window and service, and only an administrator may adopt them.
    """
    try:
        return _adopt_for_all(fits, archive) if archive and archive.user else _adopt_here(fits)
    except OSError as error:
        raise ProductError(msg("The fits could not be saved ({cause}).", cause=error.strerror)) from error


def _adopt_here(fits: Fits | None) -> Path | None:
    path, former = site_fits_path(), None
    if path.exists():
        former = _place_for_former()
        (shutil.copy if fits else shutil.move)(path, former)  # A failed write must leave them in use.
    if fits:
        write_fits(path, fits)
    return former


def _adopt_for_all(fits: Fits | None, archive: Archive) -> Path | None:
    def keep(store: Store) -> Path | None:
        require_role(store.user, Role.ADMINISTRATOR)
        former = None
        if replaced := store.site.fits():
            write_fits(former := _place_for_former(), replaced)
        note(store, None, Action.CONFIGURED, "site_fits" if fits else "shipped_fits")
        store.site.set_fits(fits)
        return former

    former = archive.write(keep)
    follow_rules(archive)
    return former


def _place_for_former() -> Path:
    return claim_name(settings_folder(), "chn_fits_earlier", ".json")

"""A department's own CHN fits: gathering its graded hands, comparing the new lines with the shipped, adopting them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from di_desktop.clinical.fits import SHIPPED_FITS, read_fits, site_fits_path, write_fits
from di_desktop.clinical.fitting import GradedHand, fit_lines, mean_error
from di_desktop.clinical.worksheet import worksheet
from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.errors import ProductError
from di_desktop.domain.fits import Fits, RoiFit
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import Standard
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.reports.report import Table
from di_desktop.reports.wording import SEX_NAMES, figure, verbatim
from di_desktop.workflow.assess import new_reading
from di_desktop.workflow.graded_table import GradedFile, at_line

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser


@dataclass(frozen=True)
class Proposal:
    """Nothing changes until `adopt` is given its fits."""

    fits: Fits
    comparison: Table
    """For each sex and ROI, the site's line above the shipped one."""
    site_error: float
    """Cross-validated, in CHN points, as a mean over the lines."""
    shipped_error: float
    """The shipped lines' error on the same hands."""


def hands_from_files(
    files: Iterable[GradedFile], analyser: "Analyser", encoding: str = ""
) -> Iterator[GradedHand | Message]:
    """For each row of `graded_table.read_graded_table`, its hand or why it is left out; stop iterating to cancel."""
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
    location = analyser.locate(radiograph)
    if location.chosen is None:
        raise ProductError(msg("It is unclear which hand on the image was graded."))
    return GradedHand(analyser.score(radiograph, location.hands[location.chosen], sex), file.stages)


def hands_from_readings(readings: Iterable[Reading], model_version: str) -> list[GradedHand]:
    """Those with all 14 bones confirmed and with up-to-date scores from these weights."""
    return [
        GradedHand(reading.assessment, reading.chn_stages)
        for reading in readings
        if reading.assessment
        and reading.assessment.model_version == model_version
        and not reading.needs_scoring
        and worksheet(reading, Standard.CHN).can_be_final
    ]


def propose(name: str, hands: Sequence[GradedHand], model_version: str) -> Proposal:
    """Raises ProductError for too few hands, or too narrow a range of ages."""
    if not name.strip():
        raise ProductError(msg("Give the fits a name: every report that uses them prints it."))
    fits = fit_lines(hands, name.strip(), model_version, is_site=True)
    shipped = read_fits(SHIPPED_FITS, model_version)
    rows, site_error, shipped_error = [], 0.0, 0.0
    for own in fits.rois:
        theirs = shipped.for_sex(own.sex)[own.roi]
        error = mean_error(theirs, hands)
        rows += [_row(own, msg("this site's"), own.cross_validated_error), _row(theirs, msg("shipped"), error)]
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


def adopt(fits: Fits | None) -> None:
    """None returns to the shipped fits. Stored readings keep the fits that they were made with."""
    try:
        if fits is None:
            site_fits_path().unlink(missing_ok=True)
        else:
            write_fits(site_fits_path(), fits)
    except OSError as error:
        raise ProductError(msg("The fits could not be saved ({cause}).", cause=error.strerror)) from error

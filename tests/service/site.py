"""Sets up a site whose own fits belong to an earlier scorer."""

from contextlib import closing
from dataclasses import replace
from itertools import cycle

from di_desktop.clinical.chn_fits.files import site_fits_path, write_fits
from di_desktop.records.archive import Archive
from di_desktop.settings.folders import archive_folder
from tests.clinical.graded import graded_hands
from tests.reports import readings
from tests.workflow.day import draft


def site_with_former_fits(networks):
    """Stores the fits and enough confirmed worksheets, and has `networks` score those hands in turn."""
    write_fits(site_fits_path(), replace(readings.proportional_fits(), name="Ward 7", is_site=True))
    with closing(Archive(archive_folder())) as archive:
        for hand in graded_hands():
            scored = hand.assessment
            found = {"placement": scored.placement, "assessment": scored, "found": scored}
            draft(archive, readings.reading(sex=scored.sex, stages={"chn": hand.stages}, **found))
    rescored = cycle(hand.assessment for hand in graded_hands(version=networks.model_version))
    networks.score = lambda *_: next(rescored)

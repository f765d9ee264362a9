"""Which CHN fits a draft's estimate may come from."""

import csv
from contextlib import closing
from dataclasses import replace

import pytest

from di_desktop.clinical.chn_fits.files import SHIPPED_FITS, read_fits
from di_desktop.records.archive import Archive
from di_desktop.records.record import State
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.exports.from_archive import export_csv
from di_desktop.workflow.site.site_fits import adopt
from di_desktop.workflow.studies import storing
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import ConflictError, load
from di_desktop.workflow.studies.scoring import rescore
from di_desktop.workflow.studies.signing import amend, discard_amendment, history, sign
from tests.records.builders import run_sql
from tests.records.older import copy_into_format
from tests.reports.readings import VERSION, proportional_fits, reading
from tests.workflow.day import Networks, arrive, draft, edit, score_all, signed, state

SHIPPED = read_fits(SHIPPED_FITS)
UNGRADED = replace(
    SHIPPED, model_version=VERSION, rois=tuple(replace(f, p=None) if f.roi == "carpus" else f for f in SHIPPED.rois)
)


def estimate(archive, record_id):
    return case_of(archive, record_id).report().chn.total


@pytest.fixture
def released(archive, tmp_path, monkeypatch):
    """Holds a draft, a signed report and an open amendment with the ungraded carpus, and a draft with a site's fits."""
    with monkeypatch.context() as patch:
        patch.setattr(storing, "_has_ungraded_carpus", lambda fits: False)
        for fits in (UNGRADED, UNGRADED, UNGRADED, replace(UNGRADED, is_site=True)):
            draft(archive, reading(fits=fits))
        signed(archive, 2)
        amend(archive, signed(archive, 3).id, "Second look")
    copy_into_format(archive, 2, tmp_path)
    with closing(Archive(tmp_path)) as opened:
        run_sql(tmp_path, "DELETE FROM unread_headers")  # These readings were not made from their files.
        yield opened


def test_no_draft_is_exported_or_signed_with_the_ungraded_carpus(released, tmp_path):
    list(export_csv(released, [1, 2, 3, 4], path := tmp_path / "all.csv", Settings()))
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert [bool(row["chn_age_months"]) for row in rows] == [False, True, False, True]
    assert "no CHN scores are estimated" in report_text(document_of(released, 1, Settings()).report, "en")
    with pytest.raises(ConflictError):
        sign(released, 1, reading(fits=UNGRADED), Settings(), "Dr Rao")
    assert edit(released, 1, fits=UNGRADED).reading.fits is None
    assert [signed(released, each).reading.fits for each in (1, 3)] == [None, None]
    assert [version.reading.fits for version in history(released, 3)] == [UNGRADED, None]


def test_a_signed_report_keeps_the_ungraded_carpus_but_its_amendment_does_not(released):
    as_signed = estimate(released, 2)
    assert as_signed
    assert amend(released, 2, "Second look").reading.fits is None
    assert estimate(released, 2) is None
    assert document_of(released, 2, Settings(), version=1).report.chn.total == as_signed
    discard_amendment(released, 2)
    assert estimate(released, 2) == as_signed


def test_scoring_again_brings_the_estimate_back(released):
    rescore(released, 1, Networks())
    assert estimate(released, 1)


@pytest.mark.parametrize("is_given_up", [False, True])
def test_drafts_that_waited_for_fits_get_their_estimates(archive, is_given_up):
    networks = Networks(version=SHIPPED.model_version)
    adopt(replace(proportional_fits("former"), is_site=True))
    waiting, locked = arrive(archive, 1), arrive(archive, 2)
    score_all(archive, networks)
    signed(archive, locked)
    assert (state(archive, waiting), estimate(archive, waiting)) == (State.DRAFT, None)
    fits = SHIPPED if is_given_up else replace(proportional_fits(SHIPPED.model_version), is_site=True)
    adopt(None if is_given_up else fits)
    assert (load(archive, waiting).reading.fits, estimate(archive, locked)) == (fits, None)
    assert estimate(archive, waiting)
    assert signed(archive, waiting).reading.fits == fits


def test_a_draft_that_has_an_estimate_keeps_its_fits(archive):
    record_id = draft(archive)
    adopt(replace(proportional_fits(), name="newer", is_site=True))
    assert load(archive, record_id).reading == reading()


def test_a_draft_of_a_former_scorer_opens_when_no_fits_suit_it(archive):
    stored = reading(fits=replace(proportional_fits("former"), is_site=True))
    assert load(archive, draft(archive, stored)).reading == stored

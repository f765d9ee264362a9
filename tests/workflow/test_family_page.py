from dataclasses import replace
from datetime import date

import pytest

from di_desktop.domain.conclusion import Conclusion
from di_desktop.domain.errors import NeedsInputError, ProductError
from di_desktop.domain.growth import GrowthInputs, Treatment
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.reports.impression import with_draft
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.family import family_document_of
from di_desktop.workflow.exports.from_archive import export_family_pages
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import LockedError, load, save
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.signing import amend, withdraw
from tests.reports.readings import EXPOSURE, reading
from tests.workflow.day import arrive, draft, edit, pdf_text, score_all, signed


def page(archive, record_id, **more):
    return pdf_text(family_document_of(archive, record_id, Settings(), **more).pdf)


def test_the_page_follows_the_standing_signed_version_alone(archive):
    record_id = draft(archive)
    edit(archive, record_id, conclusion=Conclusion(next_check_months=12))
    with pytest.raises(ProductError, match="needs a signed report"):
        page(archive, record_id)
    signed(archive, record_id)
    assert "About 1 year after this X-ray" in page(archive, record_id, shown=1)
    with pytest.raises(LockedError):
        edit(archive, record_id, conclusion=Conclusion(next_check_months=3))
    amend(archive, record_id, "Second look")
    with pytest.raises(ProductError, match="being amended"):
        page(archive, record_id)
    edit(archive, record_id, final=FinalChoice(Origin.READER, months=131))
    signed(archive, record_id)
    assert "10 years 11 months" in page(archive, record_id)
    with pytest.raises(ProductError, match="later version"):
        page(archive, record_id, shown=1)
    withdraw(archive, record_id, "Dr Rao", "Wrong")
    with pytest.raises(ProductError, match="withdrawn"):
        page(archive, record_id)


def test_there_is_no_page_while_the_patient_is_in_doubt(archive):
    first = arrive(archive, 1)
    score_all(archive)
    signed(archive, first)
    arrive(archive, 1, PatientName="Other^Child", PatientID="ELSE")
    score_all(archive)
    with pytest.raises(ProductError, match="Do not use"):
        page(archive, first)


def test_there_is_no_page_once_a_cited_result_has_lapsed(archive):
    first, later = draft(archive, reading(110.0), exposure_date=date(2025, 3, 14)), draft(archive)
    for record_id in (first, later):
        signed(archive, record_id)
    withdraw(archive, first, "Dr Rao", "Another child")
    with pytest.raises(ProductError, match="no longer stands"):
        page(archive, later)


@pytest.mark.parametrize(
    ("treatment", "adds", "is_given"),
    [(None, False, True), (Treatment.GROWTH_HORMONE, False, False), (Treatment.GROWTH_HORMONE, True, True)],
)
def test_a_treatment_that_only_an_unsigned_visit_records_withholds_the_adult_height(archive, treatment, adds, is_given):
    draft(archive, reading(114.0, growth=GrowthInputs(treatment=treatment)), exposure_date=date(2025, 3, 14))
    later = draft(archive, reading(growth=GrowthInputs(142, EXPOSURE), conclusion=Conclusion(adds_adult_height=adds)))
    signed(archive, later)
    assert case_of(archive, later).cited == ()
    assert ("Likely height as an adult" in page(archive, later)) is is_given


def test_an_export_writes_the_signed_pages_and_names_the_rest(archive, tmp_path):
    ids = draft(archive), draft(archive, exposure_date=date(2026, 3, 20))
    signed(archive, ids[0])
    (folder := tmp_path / "pages").mkdir()
    assert [bool(step.failure) for step in export_family_pages(archive, ids, folder, Settings())] == [False, True]
    (path,) = folder.iterdir()
    assert path.name.endswith("_family.pdf")


def test_a_stale_impression_is_not_signed_unnoticed(archive):
    case = case_of(archive, record_id := draft(archive))
    before = case.record.reading
    save(archive, record_id, before, with_draft(before, case.report(), "en"))
    assert doubts(load(archive, record_id).reading) == ()
    shown = edit(archive, record_id, final=replace(before.final, origin=Origin.READER, months=131)).reading
    with pytest.raises(NeedsInputError, match="since the impression was drafted"):
        signed(archive, record_id)
    assert signed(archive, record_id, confirmed=doubts(shown)).signature

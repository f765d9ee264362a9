"""Exports of several studies without the identity."""

import pytest

from di_desktop.domain.messages import msg
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.from_archive import export_csv, export_pdfs
from tests.imaging.builders import dicom_bytes
from tests.records.builders import add
from tests.reports.readings import reading, unscored
from tests.workflow.day import pdf_text


@pytest.mark.parametrize("adds_free_text", [False, True])
def test_pdfs_have_free_text_only_on_request(archive, tmp_path, adds_free_text):
    record_id = add(archive, reading(name="No^Min", findings="No fracture."), dicom_bytes())
    list(export_pdfs(archive, [record_id], tmp_path, Settings(), anonymous=True, adds_free_text=adds_free_text))
    text = pdf_text((tmp_path / "bone-age.pdf").read_bytes())
    assert ("fracture" in text, "No fracture." in text, "PID-4711" in text) == (adds_free_text, adds_free_text, False)


def test_the_table_quotes_no_name_in_a_warning_or_a_refusal(archive, tmp_path):
    quoting = msg("{name} is odd.", name="Zoe_hand.dcm")
    ids = [add(archive, reading(image_warnings=(quoting,))), add(archive, unscored(refusal=quoting))]
    list(export_csv(archive, ids, tmp_path / "day.csv", Settings(), anonymous=True))
    table = (tmp_path / "day.csv").read_text("utf-8-sig")
    assert ("Zoe" in table, table.count("[…] is odd.")) == (False, 2)

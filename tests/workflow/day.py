"""What a reader does to records, with a stand-in for the networks where the order of events is the point."""

from dataclasses import replace
from io import BytesIO

from pypdf import PdfReader

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.chn_fits.files import site_fits_path, write_fits
from di_desktop.domain.assessment import Location
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.editing import load, save, worklist_rows
from di_desktop.workflow.studies.importing import import_received
from di_desktop.workflow.studies.scoring import ScoringQueue
from di_desktop.workflow.studies.signing import sign
from tests.imaging.builders import dicom_bytes, gradient
from tests.records.builders import add
from tests.reports.readings import VERSION, assessment, placement, proportional_fits


class Networks:
    """`meanwhile` runs in the middle of the next scoring."""

    read = Analyser.read

    def __init__(self, months=126.0, version=VERSION, meanwhile=lambda: None):
        self.months, self.model_version, self.meanwhile = months, version, meanwhile
        write_fits(site_fits_path(), proportional_fits(version))

    def locate(self, radiograph):
        return Location((placement(),), 0)

    def score(self, radiograph, placed, sex):
        action, self.meanwhile = self.meanwhile, lambda: None
        action()
        return assessment(self.months, sex, placed, self.model_version)


def score_all(archive, networks=None, queue=None):
    """Scores every waiting record, and returns their ids in that order."""
    queue, networks, order = queue or ScoringQueue(archive), networks or Networks(), []
    while (record_id := queue.next_record()) is not None:
        queue.score(record_id, networks)
        order.append(record_id)
        assert len(order) < 50
    return order


def draft(archive, stored=None, **changes):
    return add(archive, stored, dicom_bytes(), **changes)


def arrive(archive, exposure, **tags):
    """Imports an image, whose pixels are those of any other with the same `exposure`."""
    return import_received(archive, dicom_bytes(gradient(top=4095 - exposure), **tags)).record_id


def edit(archive, record_id, **changes):
    before = load(archive, record_id).reading
    return save(archive, record_id, before, replace(before, **changes))


def correct(archive, record_id, **patient):
    return edit(archive, record_id, patient=replace(load(archive, record_id).reading.patient, **patient))


def signed(archive, record_id, settings=None, **answers):
    shown = load(archive, record_id).reading
    return sign(archive, record_id, shown, settings or Settings(), " Dr Rao ", "Dr Li", **answers)


def state(archive, record_id):
    return worklist_rows(archive, [record_id])[0].state


def pdf_text(content):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(BytesIO(content)).pages).split())


def off_joints(reading, count):
    scores = tuple(replace(score, is_off_joint=index < count) for index, score in enumerate(reading.assessment.scores))
    return replace(reading, assessment=replace(reading.assessment, scores=scores))

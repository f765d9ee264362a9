"""The DICOM objects of an automatic reading that nobody has reviewed."""

from pydicom import Dataset

from di_desktop.domain.messages import Message
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.imaging.reader import read_dataset
from di_desktop.imaging.source import Source
from di_desktop.reports.annotated import annotated_radiograph
from di_desktop.reports.build import build_report
from di_desktop.reports.dicom import preliminary
from di_desktop.reports.dicom.figures import Version
from di_desktop.reports.dicom.objects import ResultObjects, notice_object, result_objects
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.dicom import figures_of, image_key_of


def preliminary_objects(source: Source, radiograph: Radiograph, reading: Reading, settings: Settings) -> ResultObjects:
    """Makes the unsigned objects of an automatic reading that has an age. They hold no verdict and no height."""
    report, language = build_report(reading), settings.report_language
    hand = annotated_radiograph(report, radiograph)
    return result_objects(
        read_dataset(source, settings.undeclared_encoding),
        reading,
        preliminary.without_verdict(figures_of(report, language), report),
        Version(image_key_of(source), frame=source.frame, is_preliminary=True),
        preliminary.result_picture(hand, report, language),
        preliminary.result_pdf(hand, report, settings),
    )


def preliminary_notice(source: Source, reading: Reading, reason: Message, settings: Settings) -> Dataset:
    """Makes the image that says why a hand gets no automatic age."""
    picture = preliminary.notice_picture(reason, reading.image_warnings, settings.report_language)
    return notice_object(read_dataset(source, settings.undeclared_encoding), reading, image_key_of(source), picture)

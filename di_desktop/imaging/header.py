"""What a file says of itself, known without decoding its pixels."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.identity import is_own_export
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient, Study
from di_desktop.imaging.dicom_file import DicomFile
from di_desktop.imaging.errors import NothingToScoreError
from di_desktop.imaging.spellings import parse_age, parse_date, parse_sex
from di_desktop.imaging.tags import Tags

_EXPOSURE_DATES = ("AcquisitionDate", "AcquisitionDateTime", "StudyDate", "SeriesDate")
_LONGEST_STUDY = timedelta(days=31)
OTHER_MODALITIES = {"CT", "MR", "US", "NM", "PT", "ES", "OP", "OPT", "SM", "ECG", "SEG", "RTDOSE", "IVUS", "DOC"}


@dataclass(frozen=True)
class Header:
    patient: Patient = field(default_factory=Patient)
    study: Study = field(default_factory=Study)
    is_dicom: bool = False
    is_for_processing: bool = False
    is_capture: bool = False
    """A Secondary Capture, which may be a mere screenshot."""
    view: tuple[str, ...] = ()
    """Body part and projection."""
    source_uids: tuple[str, ...] = ()
    """Of the images that this one was derived from."""
    warnings: tuple[Message, ...] = ()


def dicom_header(file: DicomFile) -> Header:
    tags = file.tags
    if is_own_export(tags.text("Manufacturer"), tags.text("ManufacturerModelName")):
        raise NothingToScoreError(msg("This is a result that Doctor Imitator exported. Open the original radiograph."))
    if file.pixel_data is None:
        raise NothingToScoreError(
            msg(
                "This DICOM object ({kind}) holds no image. Open the radiograph itself.",
                kind=file.sop_class.name or "?",
            )
        )
    is_for_processing = tags.code("PresentationIntentType").replace("_", " ") == "FOR PROCESSING" or (
        file.sop_class.name.endswith("For Processing")
    )
    exposure_date = _exposure_date(file)
    return Header(
        _patient(tags),
        _study(tags, exposure_date),
        is_dicom=True,
        is_for_processing=is_for_processing,
        is_capture="Secondary Capture" in file.sop_class.name,
        view=(tags.code("BodyPartExamined"), tags.code("ViewPosition")),
        source_uids=tuple(item.code("ReferencedSOPInstanceUID") for item in tags.items("SourceImageSequence")),
        warnings=_warnings(tags, is_for_processing, exposure_date),
    )


def check_modality(study: Study) -> None:
    if study.modality in OTHER_MODALITIES:
        raise RefusedError(
            msg("The modality is {modality}, so this is no radiograph. Open a hand X-ray.", modality=study.modality)
        )


def _patient(tags: Tags) -> Patient:
    return Patient(
        name=tags.text("PatientName"),
        id=tags.text("PatientID"),
        issuer=tags.text("IssuerOfPatientID"),
        sex=parse_sex(tags.text("PatientSex")),
        birth_date=parse_date(tags.text("PatientBirthDate")),
        stated_age=parse_age(tags.text("PatientAge")),
    )


def _exposure_date(file: DicomFile) -> date | None:
    """The content date of a capture or a scanned film is the day of the copy, which may be years later."""
    is_copy = "Secondary Capture" in file.sop_class.name
    keywords = _EXPOSURE_DATES if is_copy else (*_EXPOSURE_DATES, "ContentDate")
    return next(filter(None, (parse_date(file.tags.text(keyword)) for keyword in keywords)), None)


def _study(tags: Tags, exposure_date: date | None) -> Study:
    return Study(
        study_uid=tags.code("StudyInstanceUID"),
        series_uid=tags.code("SeriesInstanceUID"),
        instance_uid=tags.code("SOPInstanceUID"),
        exposure_date=exposure_date,
        accession_number=tags.text("AccessionNumber"),
        description=tags.text("StudyDescription"),
        series_description=tags.text("SeriesDescription"),
        institution=tags.text("InstitutionName"),
        referring_physician=tags.text("ReferringPhysicianName"),
        modality=tags.code("Modality"),
        laterality=tags.code("ImageLaterality") or tags.code("Laterality"),
    )


def _warnings(tags: Tags, is_for_processing: bool, exposure_date: date | None) -> tuple[Message, ...]:
    warnings = []
    study_date = parse_date(tags.text("StudyDate"))
    if exposure_date and study_date and abs(exposure_date - study_date) > _LONGEST_STUDY:
        warnings.append(
            msg("The header's acquisition and study dates lie over a month apart. Check the date of the exposure.")
        )
    if is_for_processing:
        warnings.append(
            msg("This is raw detector data (FOR PROCESSING). Read the FOR PRESENTATION image instead if there is one.")
        )
    if not tags.encodings and not tags.raw("PatientName").isascii():
        warnings.append(
            msg("The file declares no character set, so the name may be garbled. Give the encoding in the settings.")
        )
    return tuple(warnings)

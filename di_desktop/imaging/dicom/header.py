"""The patient and the study of a DICOM file."""

import re
from datetime import date, timedelta

from di_desktop.domain.identity import is_own_export
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient, Study
from di_desktop.imaging.dicom.file import DicomFile
from di_desktop.imaging.dicom.tags import Tags
from di_desktop.imaging.errors import NothingToScoreError
from di_desktop.imaging.header import Header
from di_desktop.imaging.spellings import parse_age, parse_date, parse_sex

_EXPOSURE_DATES = ("AcquisitionDate", "AcquisitionDateTime", "StudyDate", "SeriesDate")
_OTHER_TEXTS = ("ReferringPhysicianName", "InstitutionName", "StudyDescription", "AccessionNumber")
_LONGEST_STUDY = timedelta(days=31)
_LONGEST_UNIT = 200
_BASIC_PROFILE, _FULL_DATES, _MODIFIED_DATES = "113100", "113106", "113107"
"""De-identification methods of PS3.16, CID 7050. The basic profile alone replaces or removes every date."""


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
        unit=_unit(tags),
    )


def _unit(tags: Tags) -> str:
    station = tags.text("StationName") or tags.text("DeviceSerialNumber")
    named = " ".join((tags.text("Manufacturer"), tags.text("ManufacturerModelName"), station))
    return " ".join("".join(filter(str.isprintable, named)).split())[:_LONGEST_UNIT]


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
        dates_modified=_are_dates_modified(tags) and bool(exposure_date or parse_date(tags.text("PatientBirthDate"))),
        view=tags.code("ViewPosition"),
        reason=_reason(tags),
        patient_height_cm=_height_cm(tags),
        patient_weight_kg=kg if (kg := tags.number("PatientWeight")) and 0.3 <= kg <= 300 else None,
    )


def _height_cm(tags: Tags) -> float | None:
    """Patient's Size is in metres, but some devices write centimetres. No person's size could be either."""
    size = tags.number("PatientSize") or 0.0
    return next((round(cm, 1) for cm in (100 * size, size) if 30 <= cm <= 250), None)


def _reason(tags: Tags) -> str:
    """Returns the first reason that the order gives, as text or as a code's meaning, or else the diagnosis."""
    orders = [*tags.items("RequestAttributesSequence"), tags]
    places = [
        *((order, "ReasonForTheRequestedProcedure") for order in orders),
        *((code, "CodeMeaning") for order in orders for code in order.items("ReasonForRequestedProcedureCodeSequence")),
        *((tags, keyword) for keyword in ("ReasonForStudy", "ReasonForVisit", "AdmittingDiagnosesDescription")),
    ]
    return next(filter(None, (place.text(keyword) for place, keyword in places if place.is_legible(keyword))), "")


def _are_dates_modified(tags: Tags) -> bool:
    """A date that remains after the dates were removed is a stand-in. Some anonymisers list their methods as text."""
    stated, described = tags.code("LongitudinalTemporalInformationModified"), tags.code("DeidentificationMethod")
    methods = {item.code("CodeValue") for item in tags.items("DeidentificationMethodCodeSequence")}
    methods.update(re.findall(r"\d+", described))
    if stated in ("MODIFIED", "REMOVED") or _MODIFIED_DATES in methods or "MODIFIED DATES" in described:
        return True
    return _BASIC_PROFILE in methods and _FULL_DATES not in methods and stated != "UNMODIFIED"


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
    if not all(map(tags.is_legible, ("PatientName", "PatientID"))):
        warnings.append(
            msg(
                "The name or ID does not fit the file's character set, and may be garbled. "
                "Give the encoding in the settings, and open the file again."
            )
            if tags.declared_encodings
            else msg(
                "The file declares no character set, so the name may be garbled. Give the encoding in the settings."
            )
        )
    elif tags.declared_encodings and not all(map(tags.is_legible, _OTHER_TEXTS)):
        warnings.append(
            msg(
                "Some of the header's text does not fit the file's character set, and may be garbled. "
                "Give the encoding in the settings, and open the file again."
            )
        )
    return tuple(warnings)

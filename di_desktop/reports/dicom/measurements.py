"""The content tree of the structured report: TID 1500, with a private code where no public one exists."""

from collections.abc import Iterator, Sequence

import numpy as np
from highdicom import sr
from pydicom import DataElement, Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from di_desktop.clinical.final_age import final_age
from di_desktop.clinical.lower_limit import is_lower_limit, reported_interval
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.staging import StagingStandard
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.geometry import Points
from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import is_first_edition
from di_desktop.domain.standards import GREULICH_PYLE, Origin
from di_desktop.reports.dicom import valid
from di_desktop.reports.dicom.figures import Figures, Maturity, Stage, Version, derived_uid
from di_desktop.reports.wording import bone_name

PRIVATE_SCHEME = "99DIDESKTOP"


def private(value: str, meaning: str) -> Code:
    return Code(value, PRIVATE_SCHEME, meaning)


PROCEDURE = Code("24724-7", "LN", "XR Wrist and Hand Bone age Views")
BONE_AGE = Code("85151-9", "LN", "XR Bone age")
METHOD = Code("85150-1", "LN", "Bone age method")
EVALUATIONS = Code("C0034375", "UMLS", "Qualitative Evaluations")
MONTHS = Code("mo", "UCUM", "month")
NO_UNITS = Code("1", "UCUM", "no units")
STANDARDS = {
    GREULICH_PYLE: Code("252956001", "SCT", "Greulich and Pyle bone age assessment"),
    **{key: private(own.name, f"{own.name} method") for key, own in STAGING.items()},
}
ORIGINS = {
    Origin.NETWORKS: private("NETWORKS", "Computed automatically (AI)"),
    Origin.WORKSHEET: private("WORKSHEET", "From the stages that the reader confirmed"),
    Origin.READER: private("READER", "Given by the reader"),
}
LANGUAGES = {
    "en": sr.CodedConcept("en-US", "RFC5646", "English (United States)"),
    "zh_CN": sr.CodedConcept("zh-CN", "RFC5646", "Chinese (China)"),
}
AT_LEAST = private("AT-LEAST", "At least")
ORIGIN = private("ORIGIN", "Origin")
AUTOMATIC = private("AUTOMATIC", "Automatic; not confirmed by the reader")
ESTIMATE = private("ESTIMATE", "Estimated from the ROIs' scores; not a second opinion")
_FIRST_MEANINGS = {
    "NETWORKS": "Computed by the networks",
    "CALENDAR-AGE": "Calendar age at the exposure",
    "NETWORKS-AGE": "Networks' Greulich-Pyle age",
    "INTERVAL-LOW": "Lower limit of the 90% interval of the networks' age",
    "INTERVAL-HIGH": "Upper limit of the 90% interval of the networks' age",
    "UNEDITED-AGE": "Networks' age before the reader changed ROIs",
}
"""A report of the first edition keeps these, because its UID stands for its content."""

Group = sr.MeasurementsAndQualitativeEvaluations | sr.PlanarROIMeasurementsAndQualitativeEvaluations
Values = Sequence[tuple[Code, Code]]


def measurement_report(reading: Reading, figures: Figures, version: Version, image: Dataset | None) -> Dataset:
    """`image` is an item that references the source, where there is one to reference."""
    groups: list[Group] = [_final_group(reading, figures, version)]
    if assessment := reading.current_assessment:
        groups.append(_networks_group(assessment, reading.found, version))
    groups += [_maturity_group(maturity, STAGING[key], version) for key, maturity in figures.staged.items()]
    if assessment and not version.is_preliminary:
        groups += _roi_groups(assessment, figures, version, image)
    language = sr.LanguageOfContentItemAndDescendants(LANGUAGES[figures.language])
    root = sr.MeasurementReport(_observers(version), PROCEDURE, groups, None, language)[0]
    if texts := list(_texts(reading, figures, version)):
        container = sr.ContainerContentItem(EVALUATIONS, relationship_type="CONTAINS")
        container.ContentSequence = sr.ContentSequence(texts)
        root.ContentSequence.append(container)
    if is_first_edition(version.verification):
        root.walk(_restore_meaning)
    return root


def _restore_meaning(item: Dataset, element: DataElement) -> None:
    if element.keyword == "CodeMeaning":
        element.value = _FIRST_MEANINGS.get(item.get("CodeValue"), element.value)


def _observers(version: Version) -> sr.ObservationContext:
    device = sr.DeviceObserverIdentifyingAttributes(derived_uid(PRODUCT_NAME), PRODUCT_NAME)
    person = None
    if version.verification:
        name = sr.PersonObserverIdentifyingAttributes(valid.typed_name(version.verification.signer))
        person = sr.ObserverContext(codes.DCM.Person, name)
    return sr.ObservationContext(person, sr.ObserverContext(codes.DCM.Device, device))


def _final_group(reading: Reading, figures: Figures, version: Version) -> Group:
    final = final_age(reading)  # Not the reader's choice itself: an incomplete one gives way to the networks' age.
    assert final is not None
    standard, scored = STANDARDS[final.standard], reading.assessment
    algorithm = _algorithm(scored, version) if scored and final.origin is Origin.NETWORKS else None
    numbers = [
        sr.Measurement(
            BONE_AGE, round(float(figures.final_months), 1), MONTHS, method=standard, algorithm_id=algorithm
        ),
        *_number(private("CALENDAR-AGE", "Chronological age at the exposure"), figures.calendar_age_months, MONTHS),
        *_number(codes.DCM.ZScoreOfMeasurement, figures.z_score, digits=2),
    ]
    if final.is_lower_limit:
        _mark_at_least(numbers[0])
    values = [(METHOD, standard), (ORIGIN, ORIGINS[final.origin])]
    if reading.sex:
        values.append((private("STANDARD-SEX", "Sex of the standard used"), _word(reading.sex)))
    if figures.verdict:
        values.append((private("VERDICT", "Skeletal maturation"), _word(figures.verdict)))
    band = figures.customary_band
    remarks = {
        "borderline": figures.is_borderline,
        "mature": figures.is_mature,
        "customary": band is not None,
        "over-2-years": band in (-2, 2),
    }
    values += [(private("REMARK", "Remark on maturation"), _word(word)) for word, holds in remarks.items() if holds]
    return _group("Final bone age", version, numbers, values)


def _networks_group(assessment: Assessment, found: Assessment | None, version: Version) -> Group:
    low, high = reported_interval(assessment)
    unedited = found.bone_age_months if found and found.placement != assessment.placement else None
    numbers = [
        *_number(private("NETWORKS-AGE", "Automatic (AI) Greulich-Pyle age"), assessment.bone_age_months, MONTHS),
        *_number(private("INTERVAL-LOW", "Lower limit of the 90% interval of the AI bone age"), low, MONTHS),
        *_number(private("INTERVAL-HIGH", "Upper limit of the 90% interval of the AI bone age"), high, MONTHS),
        *_number(private("UNEDITED-AGE", "AI bone age before the reader changed ROIs"), unedited, MONTHS),
    ]
    if is_lower_limit(assessment):
        _mark_at_least(numbers[0])
    return _group("Networks", version, numbers, algorithm=_algorithm(assessment, version))


def _mark_at_least(age: sr.Measurement) -> None:
    modifier = sr.CodeContentItem(private("COMPARATOR", "Comparator"), AT_LEAST, "HAS CONCEPT MOD")
    _modify(age, modifier)


def _modify(number: sr.Measurement, *modifiers: sr.ContentItem) -> None:
    number[0].ContentSequence = sr.ContentSequence([*modifiers, *number[0].get("ContentSequence", ())])


def _maturity_group(maturity: Maturity, standard: StagingStandard, version: Version) -> Group:
    name = standard.name
    total = Code(*standard.total_code) if standard.total_code else private(f"{name}-TOTAL", f"{name} maturity total")
    low, high = maturity.interval_months or (None, None)
    age = _number(private(f"{name}-AGE", f"{name} age"), maturity.age_months, MONTHS)
    if maturity.is_lower_limit:
        _mark_at_least(age[0])
    numbers = [
        *_number(total, maturity.total),
        *age,
        *_number(private(f"{name}-LOW", f"Lower limit of the 90% interval of the {name} age"), low, MONTHS),
        *_number(private(f"{name}-HIGH", f"Upper limit of the 90% interval of the {name} age"), high, MONTHS),
        *(_stage(stage, standard) for stage in maturity.stages),
    ]
    return _group(name, version, numbers, [(ORIGIN, ESTIMATE if maturity.is_estimate else ORIGINS[Origin.WORKSHEET])])


def _stage(stage: Stage, standard: StagingStandard) -> sr.Measurement:
    """Gives a bone's stage under a code such as `STAGE-RADIUS` or `STAGE-PP3`, with its label and who set it."""
    words = stage.bone.upper().split("_")
    short = "".join(word[0] for word in words) if words[1:] else words[0]
    number = sr.Measurement(
        private(f"STAGE-{short}", f"{bone_name(stage.bone)} stage, counted from 0"), stage.number, NO_UNITS
    )
    label = standard.stage_labels(stage.bone)[stage.number]
    origin = AUTOMATIC if stage.is_automatic else ORIGINS[Origin.READER]
    _modify(
        number,
        sr.TextContentItem(private("STAGE-LABEL", "Stage as the standard prints it"), label, "HAS CONCEPT MOD"),
        sr.CodeContentItem(private("STAGE-ORIGIN", "Origin of the stage"), origin, "HAS CONCEPT MOD"),
    )
    return number


def _roi_groups(assessment: Assessment, figures: Figures, version: Version, image: Dataset | None) -> Iterator[Group]:
    placement = assessment.placement
    for roi, centre, score in zip(ROIS, placement.centres, assessment.scores, strict=True):
        name = f"{roi.label} {roi.name}"
        numbers = _number(private("ROI-WEIGHT", "ROI weight"), score.weight, digits=4)
        if roi.name not in placement.excluded:
            numbers += _number(private("ROI-SCORE", "ROI score"), score.months, MONTHS)
            numbers += _number(private("ROI-CHN-SCORE", "ROI CHN standard score"), figures.chn_scores.get(roi.name))
        states = {
            private("PLACED", "Placed by the reader"): placement.by_reader,
            private("MOVED", "Moved by the reader"): roi.name in placement.moved,
            private("EXCLUDED", "Excluded by the reader"): roi.name in placement.excluded - placement.outside,
            private("OUTSIDE", "Excluded, being outside the image"): roi.name in placement.excluded & placement.outside,
            private("OFF-JOINT", "May not lie on its joint"): score.is_off_joint,
        }
        values = [(private("ROI-STATE", "ROI state"), state) for state, holds in states.items() if holds]
        point = np.array([centre]) + 0.5  # DICOM counts from the first pixel's corner, and we from its centre
        if image is None:
            pixels = Code("{pixels}", "UCUM", "pixels")
            numbers += _number(private("ROI-COLUMN", "ROI centre column"), point[0, 0], pixels)
            numbers += _number(private("ROI-ROW", "ROI centre row"), point[0, 1], pixels)
            yield _group(name, version, numbers, values)
        else:
            source = sr.SourceImageForRegion(
                image.ReferencedSOPClassUID, image.ReferencedSOPInstanceUID, version.frame_numbers
            )
            yield sr.PlanarROIMeasurementsAndQualitativeEvaluations(
                _tracking(name, version),
                _centre(point, source),
                geometric_purpose=codes.DCM.Center,
                measurements=numbers,
                qualitative_evaluations=[sr.QualitativeEvaluation(*pair) for pair in values],
            )


def _centre(point: Points, source: sr.SourceImageForRegion) -> sr.ImageRegion:
    """A point on the source image. ImageRegion's own constructor would load the tables that `objects` avoids."""
    item = sr.ScoordContentItem(codes.DCM.ImageRegion, "POINT", point, relationship_type="CONTAINS")
    item.ContentSequence = sr.ContentSequence([source])
    return sr.ImageRegion.from_dataset(item, copy=False)


def _texts(reading: Reading, figures: Figures, version: Version) -> Iterator[sr.TextContentItem]:
    for name, text in (
        (codes.LN.IndicationsForProcedure, reading.indication),
        (codes.DCM.Finding, reading.findings),
        (codes.DCM.Impression, reading.impression),
        (private("AMENDMENT", "Reason for the amendment"), version.signature.reason if version.signature else ""),
        *((codes.DCM.Comment, note) for note in figures.notes),
    ):
        if written := valid.paragraph(text):
            yield sr.TextContentItem(name, written, "CONTAINS")


def _group(
    name: str,
    version: Version,
    numbers: list[sr.Measurement],
    values: Values = (),
    algorithm: sr.AlgorithmIdentification | None = None,
) -> Group:
    return sr.MeasurementsAndQualitativeEvaluations(
        _tracking(name, version),
        algorithm_id=algorithm,
        measurements=numbers,
        qualitative_evaluations=[sr.QualitativeEvaluation(*pair) for pair in values],
    )


def _number(name: Code, value: float | None, unit: Code = NO_UNITS, digits: int = 1) -> list[sr.Measurement]:
    return [] if value is None else [sr.Measurement(name, round(float(value), digits), unit)]


def _word(word: str) -> Code:
    return private(word.upper(), word.capitalize())


def _tracking(name: str, version: Version) -> sr.TrackingIdentifier:
    return sr.TrackingIdentifier(derived_uid(version.image_key, name), name)


def _algorithm(assessment: Assessment, version: Version) -> sr.AlgorithmIdentification:
    return sr.AlgorithmIdentification(PRODUCT_NAME, f"{version.release}, model {assessment.model_version}")

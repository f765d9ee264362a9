import shutil
import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest
from highdicom._standard_utils import get_module_attribute_map
from highdicom.sr import srread
from highdicom.sr.utils import find_content_items
from hypothesis import given
from hypothesis import strategies as st
from pydicom import Dataset, config
from pydicom.uid import MultiFrameGrayscaleWordSecondaryCaptureImageStorage
from pydicom.valuerep import validate_value

from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.domain.geometry import Point
from di_desktop.domain.identity import is_own_export
from di_desktop.domain.patient import Patient, Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.domain.signature import Withdrawal
from di_desktop.domain.standards import GREULICH_PYLE
from di_desktop.imaging.reader import read_dataset
from di_desktop.imaging.source import Source
from di_desktop.reports.dicom import valid
from di_desktop.reports.dicom.figures import Figures, Maturity, Stage, Version
from di_desktop.reports.dicom.objects import file_bytes, result_objects
from tests.imaging.builders import dicom_bytes, read, set_tags, write
from tests.pacs.samples import FIGURES, PDF, PICTURE, SIGNATURE, image, parsed, reading_of, signed_objects

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydicom")

SIGNED = Version("key", SIGNATURE)
AMENDED = Version("key", replace(SIGNATURE, version=2, signed_at=SIGNATURE.signed_at + timedelta(hours=1)), SIGNATURE)
MANUAL = {"assessment": None, "found": None, "final": FinalChoice(Origin.READER, GREULICH_PYLE, 90.0)}


@pytest.fixture
def export(tmp_path):
    """The objects as read back from their files, once dciodvfy and dsrdump have found no error in them."""
    if not (shutil.which("dciodvfy") and shutil.which("dsrdump")):
        pytest.skip("needs dicom3tools and dcmtk")

    def run(source, reading=None, figures=FIGURES, version=SIGNED):
        objects = result_objects(source, reading or reading_of(source), figures, version, PICTURE, PDF)
        files = [file_bytes(each) for each in objects]
        for index, content in enumerate(files):
            (path := tmp_path / f"{index}.dcm").write_bytes(content)
            output = subprocess.run(["dciodvfy", path], capture_output=True, errors="replace").stderr
            assert [line for line in output.splitlines() if "Error" in line or "Abort" in line] == []
        subprocess.run(["dsrdump", tmp_path / "0.dcm"], capture_output=True, check=True)
        return [parsed(content) for content in files]

    return run


def walk(item):
    for child in item.get("ContentSequence", []):
        yield child
        yield from walk(child)


def values(item, code):
    found = [each for each in walk(item) if each.ConceptNameCodeSequence[0].CodeValue == code]
    return [
        float(each.MeasuredValueSequence[0].NumericValue)
        if each.ValueType == "NUM"
        else each.get("TextValue") or each.ConceptCodeSequence[0].CodeValue
        for each in found
    ]


def group(report, name):
    return next(each for each in walk(report) if values(each, "112039") == [name])


def test_stages_and_a_customary_verdict_are_valid_dicom(export):
    stages = tuple(Stage(bone, 5, bone != "radius") for bone in RUS_CHN.bones)
    staged = {"tw3c_rus": Maturity(1000, 192, True, (186, 192), True, stages)}
    report = export(image(), figures=replace(FIGURES, customary_band=2, staged=staged))[0]
    assert [values(group(report, "TW3-C RUS"), code) for code in ("STAGE-DP5", "COMPARATOR")] == [[5], ["AT-LEAST"]]
    assert "OVER-2-YEARS" in values(report, "REMARK")


def test_the_objects_join_the_source_study_in_series_of_their_own(export):
    source = image(PatientName="Zhang^San=张^三")
    objects = export(source)
    for each in objects:
        for keyword in ("PatientName", "PatientID", "StudyInstanceUID", "StudyDate", "StudyTime", "AccessionNumber"):
            assert each.get(keyword) == source.get(keyword)
        assert is_own_export(each.Manufacturer, each.ManufacturerModelName)
    assert len({each.SeriesInstanceUID for each in (source, *objects)}) == 4
    assert (objects[1].pixel_array == PICTURE).all()
    assert objects[2].EncapsulatedDocument[: objects[2].EncapsulatedDocumentLength] == PDF


def test_the_report_holds_the_figures(export, tmp_path):
    source = image()
    report, *_ = export(source, reading_of(source, impression="正常\n\tsecond\0line"))
    expected = {
        "121058": ["24724-7"],
        "85151-9": [128.0],
        "85150-1": ["252956001"],
        "INTERVAL-LOW": [116.0],
        "INTERVAL-HIGH": [140.0],
        "VERDICT": ["NORMAL"],
        "93189-9": [712.0],
        "ROI-SCORE": [120.0 + index for index in range(17)],
        "ROI-CHN-SCORE": [61.5],
        "121073": ["正常\r\n second line"],
    }
    assert {code: values(report, code) for code in expected} == expected
    assert values(group(report, "CHN"), "ORIGIN") == ["ESTIMATE"]
    assert values(report, "111003")[0].endswith("model m1")
    rois = srread(tmp_path / "0.dcm").content.get_planar_roi_measurement_groups()
    assert (len(rois), rois[0].roi.value.tolist()) == (17, [[10.5, 400.75]])
    images = find_content_items(report, value_type="IMAGE", recursive=True)
    assert {each.ReferencedSOPSequence[0].ReferencedSOPInstanceUID for each in images} == {source.SOPInstanceUID}


@pytest.mark.parametrize(("standard", "code"), [(CHN.key, "CHN"), (RUS_CHN.key, "RUS-CHN")])
def test_a_final_age_from_a_worksheet_names_its_standard(export, standard, code):
    source = image()
    figures = Figures(119.5, staged={"chn": Maturity(700, 119.5), "rus_chn": Maturity(400, 119.5)})
    staged = {"stages": {standard: dict.fromkeys(STAGING[standard].bones, 5)}}
    report, *_ = export(source, reading_of(source, final=FinalChoice(Origin.WORKSHEET, standard), **staged), figures)
    final = group(report, "Final bone age")
    assert [values(final, each) for each in ("85151-9", "85150-1", "ORIGIN")] == [[119.5], [code], ["WORKSHEET"]]
    assert values(final, "111001") == values(report, "VERDICT") == []
    assert values(report, "NETWORKS-AGE") == [128.0]


@pytest.mark.parametrize("origin", [Origin.WORKSHEET, Origin.READER])
def test_the_networks_age_never_goes_under_the_name_of_an_incomplete_choice(origin):
    reading = reading_of(source := image(), final=FinalChoice(origin, CHN.key))
    report, *_ = result_objects(source, reading, FIGURES, Version("key"), PICTURE, PDF)
    assert [values(group(report, "Final bone age"), each) for each in ("85150-1", "ORIGIN")] == [
        ["252956001"],
        ["NETWORKS"],
    ]


def test_scores_by_the_other_sexs_standard_are_left_out():
    reading = reading_of(source := image(), standard_sex=Sex.FEMALE, final=MANUAL["final"])
    report, *_ = result_objects(source, reading, Figures(90.0), Version("key"), PICTURE, PDF)
    assert values(report, "NETWORKS-AGE") == values(report, "ROI-SCORE") == []


def test_a_manual_age_has_no_rois_and_no_algorithm(export):
    source = image()
    report, *_ = export(source, reading_of(source, **MANUAL), Figures(90.0))
    assert [values(report, each) for each in ("85151-9", "ORIGIN", "ROI-SCORE", "111001")] == [[90], ["READER"], [], []]


def test_moved_and_excluded_rois_are_marked(export):
    reading = reading_of(source := image())
    placement = replace(reading.placement.with_centre("dip5", Point(3, 4)), excluded=frozenset({"wrist"}))
    report, *_ = export(source, replace(reading, assessment=replace(reading.assessment, placement=placement)))
    assert values(group(report, "A5 dip5"), "ROI-STATE") == ["MOVED"]
    assert [values(group(report, "D2 wrist"), each) for each in ("ROI-STATE", "ROI-SCORE")] == [["EXCLUDED"], []]
    assert values(report, "UNEDITED-AGE") == [128.0]


def test_only_a_signed_report_is_verified(export):
    source = image()
    draft, _, draft_pdf = export(source, version=Version("key"))
    assert draft.VerificationFlag == draft_pdf.VerificationFlag == "UNVERIFIED"
    assert "VerifyingObserverSequence" not in draft
    signed = result_objects(source, reading_of(source), FIGURES, SIGNED, PICTURE, PDF).structured_report
    assert signed.VerificationFlag == "VERIFIED"
    assert [each.VerifyingObserverName.family_name for each in signed.VerifyingObserverSequence] == ["王医生", "Dr Li"]


def test_a_withdrawn_report_is_not_verified_and_does_not_pass_for_the_one_sent(export):
    source = image()
    version = Version("key", replace(SIGNATURE, withdrawal=Withdrawal("Dr Li", SIGNATURE.signed_at, "wrong child")))
    report, *_ = export(source, reading_of(source, **MANUAL), version=version)
    assert (report.VerificationFlag, report.SeriesDescription) == ("UNVERIFIED", "Bone age measurements (withdrawn)")
    assert report.SOPInstanceUID != SIGNED.uid(report.SOPClassUID)


def test_a_signed_version_is_the_same_bytes_every_time():
    source = image()
    assert [*map(file_bytes, signed_objects(source))] == [*map(file_bytes, signed_objects(source))]


def test_uids_never_change_between_releases():
    assert SIGNED.uid("role") == "2.25.29365631365396797008998350979451552829"


def test_an_amendment_of_a_png_cites_its_predecessor_in_the_same_study(export):
    reading = reading_of(image(), patient=Patient("Typed^Name", "T1", sex=Sex.MALE))
    first, second = export(None, reading), export(None, reading, version=AMENDED)
    assert not {each.SOPInstanceUID for each in first} & {each.SOPInstanceUID for each in second}
    for index in (0, 2):
        study = second[index].PredecessorDocumentsSequence[0]
        series = study.ReferencedSeriesSequence[0]
        assert study.StudyInstanceUID == first[index].StudyInstanceUID
        assert series.SeriesInstanceUID == first[index].SeriesInstanceUID
        assert series.ReferencedSOPSequence[0].ReferencedSOPInstanceUID == first[index].SOPInstanceUID
    assert (first[0].PatientID, values(group(first[0], "A5 dip5"), "ROI-COLUMN")) == ("T1", [10.5])


def test_corrections_do_not_change_the_identity_that_the_pacs_files_by(export):
    source = image()
    report, *_ = export(source, reading_of(source, patient=Patient("Other^Name", "X"), **MANUAL))
    assert (report.PatientName, report.PatientID) == ("Test^Hand", "P1")


@pytest.mark.parametrize(
    ("declared", "site", "written"), [("GB18030", "", "张^三"), (None, "GBK", "张^三"), (None, "", "")]
)
def test_a_name_in_an_unknown_character_set_is_not_guessed(export, tmp_path, declared, site, written):
    content = dicom_bytes(PatientName="张^三".encode("gbk"), SpecificCharacterSet=declared)
    file = Source(write(tmp_path / "source.dcm", content))
    reading = reading_of(image(), header_patient=read(content, encoding=site).patient, **MANUAL)
    report, *_ = export(read_dataset(file, site), reading)
    assert (report.PatientName, report.PatientID) == (written, "P1")


def test_a_source_without_tags_gives_valid_objects(export):
    source = image()
    source.clear()
    reading = reading_of(source, header_patient=Patient(), patient=Patient(sex=Sex.MALE))
    report, *_ = export(source, replace(reading, study=replace(reading.study, laterality="")))
    assert (report.PatientName, report.PatientSex, report.StudyDate) == ("", "", "")


@pytest.mark.parametrize(
    ("keyword", "value", "written"),
    [
        ("StudyDate", "2026.01.15", "20260115"),
        ("StudyDate", "20261341", ""),
        ("StudyTime", "10:15:00", "101500"),
        ("StudyTime", "256199", ""),
        ("StudyID", "S" * 17, ""),
        ("AccessionNumber", "A" * 17, ""),
        ("AccessionNumber", "检查1", "检查1"),
        ("PatientID", "9" * 65, ""),
        ("PatientBirthDate", "15.01.2015", "20150115"),
        ("PatientName", "a^b^c^d^e^f\x07", "a^b^c^d^e"),
        ("PatientName", "张" * 30, "张" * 21),
        ("PatientName", "Yamada^Tarou=山田^太郎=やまだ^たろう", "Yamada^Tarou=山田^太郎=やまだ^たろう"),
        ("PatientName", "<b>O'Neil&</b>^Zoë", "<b>O'Neil&</b>^Zoë"),
    ],
)
def test_invalid_values_are_written_validly_or_left_empty(export, keyword, value, written):
    source = image(**{keyword: value})
    assert {str(each.get(keyword)) for each in export(source, reading_of(source, **MANUAL))} == {written}


@pytest.mark.parametrize("keyword", ["StudyInstanceUID", "SOPInstanceUID"])
@pytest.mark.parametrize("uid", ["1.2.03.4", "../../x", "1." + "2" * 70, "9.9"])
def test_invalid_uids_are_not_referenced(export, keyword, uid):
    source = image(**{keyword: uid})
    assert "SourceImageSequence" not in export(source, reading_of(source, **MANUAL))[1]


@given(st.text(st.characters() | st.sampled_from("^=\\ ")))
def test_any_text_becomes_valid(text):
    for vr, value in (("PN", valid.person_name(text)), ("PN", valid.typed_name(text)), ("LO", valid.line(text))):
        validate_value(vr, value.encode(), config.RAISE)
        assert "\\" not in value


@pytest.mark.parametrize(("count", "named"), [(3, 2), (1, None)])
def test_the_points_and_the_overlay_name_the_frame_that_was_read(export, count, named):
    source = image(SOPClassUID=MultiFrameGrayscaleWordSecondaryCaptureImageStorage)
    source.NumberOfFrames = count
    report, capture, _ = export(source, version=replace(SIGNED, frame=1))
    references = [each.ReferencedSOPSequence[0] for each in walk(report) if each.ValueType == "IMAGE"]
    assert [each.get("ReferencedFrameNumber") for each in (*references, *capture.SourceImageSequence)] == [named] * 18


def order(**tags):
    set_tags(item := Dataset(), **tags)
    return item


def test_the_report_names_each_order_that_the_source_names(export):
    code = order(CodeValue="XHAND", CodingSchemeDesignator="99SITE", CodeMeaning="左手正位")
    orders = [
        order(RequestedProcedureID="RP1", RequestedProcedureDescription="骨龄", RequestedProcedureCodeSequence=[code]),
        order(RequestedProcedureID="RP2", AccessionNumber="A2", StudyInstanceUID="1.2.3"),
    ]
    source = image(
        SpecificCharacterSet="GB18030", RequestAttributesSequence=orders, PlacerOrderNumberImagingServiceRequest="PL1"
    )
    first, second = export(parsed(file_bytes(source)), reading_of(source))[0].ReferencedRequestSequence
    assert [(each.StudyInstanceUID, each.AccessionNumber, each.RequestedProcedureID) for each in (first, second)] == [
        (source.StudyInstanceUID, "A1", "RP1"),
        ("1.2.3", "A2", "RP2"),
    ]
    assert (first.RequestedProcedureDescription, first.RequestedProcedureCodeSequence) == ("骨龄", [code])
    assert (first.PlacerOrderNumberImagingServiceRequest, second.PlacerOrderNumberImagingServiceRequest) == ("PL1", "")


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"AccessionNumber": "A1"}, [("A1", "")]),
        ({"RequestedProcedureID": "RP1"}, [("", "RP1")]),
        ({"RequestAttributesSequence": [order(RequestedProcedureID="RP1")] * 2}, [("", "RP1")]),
        ({"AccessionNumber": "A1", "RequestAttributesSequence": [order(RequestedProcedureID="R" * 17)]}, [("A1", "")]),
        ({"AccessionNumber": "A1", "RequestedProcedureCodeSequence": [order(CodeValue="X")]}, [("A1", "")]),
        ({"RequestAttributesSequence": [order()]}, []),
        ({}, []),
    ],
)
def test_an_order_is_named_once_and_validly_or_not_at_all(export, tags, expected):
    source = image(**{"AccessionNumber": ""} | tags)
    requests = export(source, reading_of(source, **MANUAL))[0].get("ReferencedRequestSequence", [])
    assert [(each.AccessionNumber, each.RequestedProcedureID) for each in requests] == expected


@pytest.mark.parametrize(
    ("declared", "codec", "site", "text", "written"),
    [
        ("ISO_IR 100", "latin_1", "", "Zoë", "Zoë"),
        ("ISO_IR 144", "iso8859_5", "", "Иван", "Иван"),
        ("ISO_IR 192", "utf8", "", "张𠮷", "张𠮷"),
        ("GB18030", "gb18030", "", "张乗", "张乗"),
        ("GBK", "gbk", "", "张乗", "张乗"),
        (["", "ISO 2022 IR 87"], "iso2022_jp", "", "山田", "山田"),
        (None, "gbk", "GBK", "张三", "张三"),
        (None, "gbk", "", "张三", ""),
        ("ISO_IR 192", "gbk", "", "张三", ""),
    ],
)
def test_text_of_any_character_set_is_carried_whole_or_left_out(export, tmp_path, declared, codec, site, text, written):
    keywords, encoded = ("PatientName", "PatientID", "AccessionNumber", "StudyID"), text.encode(codec)
    source, request = image(SpecificCharacterSet=declared), order(RequestedProcedureID="RP1")
    request.RequestedProcedureDescription = encoded
    source.update(dict.fromkeys(keywords, encoded) | {"RequestAttributesSequence": [request]})
    content = file_bytes(source)
    radiograph = read(content, encoding=site)
    reading = reading_of(image(), header_patient=radiograph.patient, header_study=radiograph.study, **MANUAL)
    objects = export(read_dataset(Source(write(tmp_path / "source.dcm", content)), site), reading)
    assert {str(each.get(keyword)) for each in objects for keyword in keywords} == {written}
    assert objects[0].ReferencedRequestSequence[0].RequestedProcedureDescription == written


def test_building_the_objects_does_not_load_highdicoms_tables_which_would_hold_the_window():
    get_module_attribute_map.cache_clear()
    signed_objects(image())
    assert get_module_attribute_map.cache_info().currsize == 0

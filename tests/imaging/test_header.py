from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import uid

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.patient import Sex, StatedAge
from di_desktop.imaging.reader import check_encoding, read_header
from di_desktop.imaging.source import Source
from di_desktop.imaging.spellings import parse_age, parse_date, parse_sex
from tests.imaging.builders import dataset, dicom_bytes, gradient, item, read, to_bytes

IMPLICIT = uid.ImplicitVRLittleEndian


def with_character_set(term, name):
    """pydicom will not write a malformed character set, so it is put in afterwards."""
    term += b" " * (len(term) % 2)
    content = dicom_bytes(syntax=IMPLICIT, SpecificCharacterSet="ISO_IR 100", PatientName=name)
    return content.replace(b"\x0a\0\0\0ISO_IR 100", len(term).to_bytes(4, "little") + term)


@pytest.mark.parametrize(
    ("term", "raw", "name"),
    [
        (b"ISO_IR 100", b"M\xfcller^J\xf6rg", "Müller^Jörg"),
        (b"ISO_IR 192", "Wang^Wei=王^伟".encode(), "Wang^Wei=王^伟"),
        (b"GB18030", "王^𠮷乗乛".encode("gb18030"), "王^𠮷乗乛"),
        (b"GBK", "测试^手骨".encode("gbk"), "测试^手骨"),
        (b"\\ISO 2022 IR 58", b"Zhang=\x1b$)A\xd5\xc5^\x1b$)A\xd0\xa1\xb6\xab", "Zhang=张^小东"),
        (b"\\ISO 2022 IR 87", b"Yamada=\x1b$B;3ED\x1b(B^\x1b$BB@O:\x1b(B", "Yamada=山田^太郎"),
        (b"\\ISO 2022 IR 149", b"Hong=\x1b$)C\xc8\xab^\x1b$)C\xb1\xe6\xb5\xbf", "Hong=홍^길동"),
        (b"\\ISO 2022 IR 58", "张^小东".encode("gb2312"), "张^小东"),
        (b"ISO_IR 144", "Иванов".encode("iso8859_5"), "Иванов"),
        (b"iso-ir 192", "王^伟".encode(), "王^伟"),
        (b"KLINGON", b"Doe^Sam", "Doe^Sam"),
        (b"ISO\0_IR", b"Doe^Sam", "Doe^Sam"),
        (b"hex\\rot13", b"Doe^Sam", "Doe^Sam"),
        (b"ISO_IR 192", b"Doe\xff^Sam\r\n", "Doe�^Sam"),
    ],
)
def test_names(term, raw, name):
    assert read(with_character_set(term, raw)).patient.name == name


def test_the_site_encoding_applies_where_none_is_declared():
    content = dicom_bytes(PatientName="测试^手骨".encode("gbk"), PatientSex="男".encode("gbk"))
    assert read(content).patient.sex is None
    assert "no character set" in str(read(content).warnings[0])
    radiograph = read(content, encoding="GBK")
    assert (radiograph.patient.name, radiograph.patient.sex, radiograph.warnings) == ("测试^手骨", Sex.MALE, ())
    assert read(with_character_set(b"ISO_IR 100", b"J\xf6rg"), encoding="GBK").patient.name == "Jörg"


@pytest.mark.parametrize("name", ["GBX", "hex"])
def test_an_unknown_site_encoding_is_named(name):
    with pytest.raises(ProductError, match=name):
        check_encoding(name)


def test_sexes():
    assert {parse_sex(text) for text in ("M", "m ", "Male", "男", "男性", "\uff2d")} == {Sex.MALE}
    assert {parse_sex(text) for text in ("F", "f", "FEMALE", "女")} == {Sex.FEMALE}
    assert {parse_sex(text) for text in ("", "O", "U", "W", "1", "0", "M\\F", "MF", "not male", "未知")} == {None}


@given(st.dates(date(1971, 1, 1), date(2024, 12, 31)))
def test_unambiguous_spellings_of_any_date(day):
    patterns = ("%Y%m%d", "%Y.%m.%d", "%Y-%m-%d 10:15", "%Y/%m/%d", "%Y%m%d101500.25+0800", "%d-%b-%Y", "%B %d, %Y")
    spellings = [*(day.strftime(pattern) for pattern in patterns), f"{day.year}年{day.month}月{day.day}日"]
    assert {parse_date(text) for text in spellings} == {day}


@given(st.dates(date(1971, 1, 1), date(2024, 12, 31)))
def test_day_and_month_are_never_guessed(day):
    expected = day if day.day > 12 or day.day == day.month else None
    assert parse_date(day.strftime("%d.%m.%Y")) == parse_date(day.strftime("%m/%d/%Y")) == expected


def test_placeholder_and_impossible_dates_are_unknown():
    next_week = f"{date.today() + timedelta(days=7):%Y%m%d}"
    texts = [
        "",
        "00000000",
        "00010101",
        "18991230",
        "19000101",
        "19111111",
        "19700101",
        "99991231",
        "20140230",
        "20140000",
    ]
    assert {parse_date(text) for text in (*texts, "2014", "201407", "140715", "07-15-14", next_week)} == {None}


def test_ages():
    assert parse_age("011Y") == parse_age("11 years") == parse_age("11岁") == StatedAge(132, in_whole_years=True)
    assert parse_age("132M") == StatedAge(132, in_whole_years=False)
    assert [round(parse_age(text).months, 1) for text in ("052W", "365D")] == [12.0, 12.0]
    assert {parse_age(text) for text in ("", "000Y", "000D", "999Y", "11", "-01Y", "11Y13M")} == {None}
    assert parse_age("11Y3M") == parse_age("11岁3个月") == StatedAge(135, in_whole_years=False)


@pytest.mark.parametrize(
    ("tags", "day"),
    [
        ({"AcquisitionDate": "20250116", "ContentDate": "20250301"}, date(2025, 1, 16)),
        ({"AcquisitionDateTime": "20250116093000"}, date(2025, 1, 16)),
        ({"AcquisitionDate": "19000101", "ContentDate": "20250301"}, date(2025, 1, 15)),
        ({"StudyDate": "", "SeriesDate": "20250117"}, date(2025, 1, 17)),
        ({"StudyDate": None, "InstanceCreationDate": "20250301"}, None),
        ({"StudyDate": None, "ContentDate": "20250301"}, date(2025, 3, 1)),
        ({"StudyDate": None, "ContentDate": "20250301", "SOPClassUID": uid.SecondaryCaptureImageStorage}, None),
    ],
)
def test_the_day_of_the_exposure(tags, day):
    assert read(dicom_bytes(**tags)).study.exposure_date == day


def test_dates_of_the_exposure_that_disagree_are_warned_of():
    assert read(dicom_bytes(AcquisitionDate="20250116")).warnings == ()
    assert "over a month apart" in str(read(dicom_bytes(AcquisitionDate="20200116")).warnings[0])


def test_malformed_tags_that_are_not_needed_change_nothing():
    bad = {"PatientWeight": b"heavy", "KVP": b"\xff\xfe", "SeriesNumber": b"1.5x", "VOILUTSequence": b"\xfe\xff\0\xe0x"}
    radiograph = read(dicom_bytes(syntax=IMPLICIT, SourceImageSequence=b"junk", **bad))
    np.testing.assert_array_equal(radiograph.pixels, gradient())
    assert radiograph.warnings == ()


@pytest.mark.parametrize("syntax", [IMPLICIT, uid.DeflatedExplicitVRLittleEndian, uid.JPEGLSLossless])
@pytest.mark.parametrize("private_bytes", [0, 40_000, 2_200_000])
def test_the_header_alone_agrees_with_the_whole(syntax, private_bytes):
    data = dataset(syntax=syntax, InstitutionName="St Anne", ImageLaterality="L", IssuerOfPatientID="A")
    data.add_new(0x00091001, "OB", np.random.default_rng(0).bytes(private_bytes))
    header, radiograph = read_header(Source.of_bytes(to_bytes(data))), read(to_bytes(data))
    assert (header.patient, header.study) == (radiograph.patient, radiograph.study)
    assert (header.patient.issuer, header.study.institution, header.study.laterality) == ("A", "St Anne", "L")


def test_another_modality_is_refused_by_name():
    with pytest.raises(RefusedError, match="MR"):
        read(dicom_bytes(Modality="MR"))


def test_raw_detector_data_is_warned_of():
    assert "FOR PROCESSING" in str(read(dicom_bytes(SOPClassUID=uid.DigitalXRayImageStorageForProcessing)).warnings[0])


def methods(*codes):
    return {
        "DeidentificationMethodCodeSequence": [item(CodeValue=code, CodingSchemeDesignator="DCM") for code in codes]
    }


@pytest.mark.parametrize(
    ("tags", "are_modified"),
    [
        ({}, False),
        ({"LongitudinalTemporalInformationModified": "MODIFIED"}, True),
        ({"LongitudinalTemporalInformationModified": "REMOVED"}, True),
        ({"LongitudinalTemporalInformationModified": "REMOVED", "StudyDate": "", "PatientBirthDate": ""}, False),
        ({"LongitudinalTemporalInformationModified": "UNMODIFIED"} | methods("113100"), False),
        ({"LongitudinalTemporalInformationModified": "UNMODIFIED"} | methods("113100", "113107"), True),
        (methods("113100"), True),
        (methods("113100", "113106"), False),
        ({"DeidentificationMethod": "113100/113107/113108"}, True),
        ({"PatientIdentityRemoved": "YES"}, False),
    ],
)
def test_dates_that_the_header_calls_modified(tags, are_modified):
    assert read_header(Source.of_bytes(dicom_bytes(**tags))).study.dates_modified is are_modified


@pytest.mark.parametrize(("value", "has_text"), [("YES", True), ("NO", False), (None, False)])
def test_burnt_in_text(value, has_text):
    assert read(dicom_bytes(BurnedInAnnotation=value)).has_burnt_in_text is has_text

import pytest
from pydicom import uid

from di_desktop.domain.patient import Sex
from di_desktop.imaging.reader import read_dataset
from di_desktop.imaging.source import Source
from tests.imaging.builders import dataset, dicom_bytes, item, read, to_bytes

LATIN, UTF_8 = "ISO_IR 100", "ISO_IR 192"
CHINESE = [
    "测试^手骨",
    "张三",
    "张^三",
    "王伟",
    "李娜",
    "陈^静",
    "欧阳^修",
    "Zhang^San=张^三",
    "ZHANG SAN 张三",
    "陆^毛",
    "薛^诗",
]
RIGHT = {
    (LATIN, "latin_1"): [
        *("Müller^Jörg", "MÜLLER^JÖRG", "Okafor-Smith^Zoë", "JOÃO^CONCEIÇÃO", "Sæþór^Guðríður", "Jääskeläinen^Päivi"),
        *("O´Néill^Éabha", "Nuñez^Mª José", "Weiß^Änne", "Lê^Ý", "Marcel·lí", "D'HÉRÈ^É"),  # noqa: RUF001
    ],
    ("ISO_IR 101", "iso8859_2"): ["Żółć^Łukasz", "Dvořák^Jiří"],
    ("ISO_IR 144", "iso8859_5"): ["Иванов^Пётр", "ИВАНОВ^ПЕТР"],
    ("ISO_IR 126", "iso8859_7"): ["Παπαδόπουλος^Νίκος"],
    ("ISO_IR 127", "iso8859_6"): ["قباني^نزار"],
    ("ISO_IR 138", "iso8859_8"): ["שרון^דבורה"],
    ("ISO_IR 148", "iso8859_9"): ["Işığ^Çağrı"],  # noqa: RUF001
    ("ISO_IR 166", "tis_620"): ["นามสกุล^ชื่อ"],
    ("GB18030", "gb18030"): [*CHINESE, "买买提·艾力", "张三B", "李四之子2"],
    (UTF_8, "utf-8"): [
        *CHINESE,
        "Nguyễn^Thị Hường",
        "Müller^Jörg",
        "O’Brien^Seán",
        "山田^たろう",
        "홍^길동",
        "张三baby",
    ],
}


def named(term, name, encoding, **tags):
    return dicom_bytes(SpecificCharacterSet=term, PatientName=name.encode(encoding), **tags)


@pytest.mark.parametrize(("term", "encoding"), RIGHT)
@pytest.mark.parametrize("site", ["", "GBK", "UTF-8", "Big5", "Windows-1252"])
def test_a_rightly_declared_name_is_neither_warned_of_nor_overridden(term, encoding, site):
    for name in RIGHT[term, encoding]:
        radiograph = read(named(term, name, encoding), encoding=site)
        assert (radiograph.patient.name, radiograph.warnings) == (name, ())


@pytest.mark.parametrize(
    ("term", "encoding", "names"),
    [
        (LATIN, "GBK", CHINESE),
        (UTF_8, "GBK", CHINESE),
        (LATIN, "UTF-8", [*CHINESE, "Müller^Jörg", "René"]),
        ("GB18030", "UTF-8", CHINESE),
        (UTF_8, "Windows-1252", ["Müller^Jörg", "René"]),
        (LATIN, "Windows-1252", ["Šimon"]),
        (LATIN, "Windows-1251", ["Иванов^Пётр"]),
        (LATIN, "Big5", ["陳^小明", "林志玲"]),
        (LATIN, "Shift_JIS", ["山田^太郎"]),
        (LATIN, "EUC-KR", ["홍^길동"]),
    ],
)
def test_a_wrongly_declared_name_is_warned_of_until_the_site_gives_its_encoding(term, encoding, names):
    for name in names:
        content = named(term, name, encoding)
        assert ["does not fit" in str(warning) for warning in read(content).warnings] == [True], name
        radiograph = read(content, encoding=encoding)
        assert (radiograph.patient.name, radiograph.warnings) == (name, ())


@pytest.mark.parametrize(
    ("term", "name", "encoding"), [(LATIN, "张三", "utf-8"), (LATIN, "Šimon", "cp1252"), (None, "Jörg", "latin_1")]
)
def test_a_site_encoding_that_does_not_fit_either_leaves_the_warning(term, name, encoding):
    assert "garbled" in str(read(named(term, name, encoding), encoding="GBK").warnings[0])


def test_each_value_is_judged_by_itself():
    content = named(LATIN, "Müller", "latin_1", PatientSex="男".encode("gbk"), InstitutionName="儿童医院".encode("gbk"))
    assert "header's text does not fit" in str(read(content).warnings[0])
    mended = read(content, encoding="GBK")
    assert (mended.patient.name, mended.patient.sex, mended.study.institution) == ("Müller", Sex.MALE, "儿童医院")


@pytest.mark.parametrize("is_open", [False, True])
def test_exports_copy_text_in_the_encoding_of_the_name(is_open):
    order = item(RequestedProcedureDescription="左手".encode("gbk"))
    name = "测试^手骨".encode("gbk")
    data = dataset(syntax=uid.ImplicitVRLittleEndian, SpecificCharacterSet=LATIN, PatientName=name)
    data.RequestAttributesSequence = [order]
    data["RequestAttributesSequence"].is_undefined_length = is_open
    source = Source.of_bytes(to_bytes(data))
    assert read_dataset(source, "GBK").RequestAttributesSequence[0].RequestedProcedureDescription == "左手"
    assert read_dataset(source).original_character_set == "iso8859"

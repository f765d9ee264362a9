"""A wrong length in one element gives the right image or names the damage."""

import struct
from io import BytesIO

import numpy as np
import pytest
from pydicom import dcmread, uid
from pydicom.tag import Tag

from di_desktop.imaging.errors import CorruptHeaderError, NoLayoutError
from di_desktop.imaging.reader import read_header
from di_desktop.imaging.source import Source
from tests.imaging.builders import dataset, gradient, item, read, to_bytes

SYNTAXES = [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian, uid.JPEGLSLossless]
UNNEEDED = [
    "StationName",
    "ProcedureCodeSequence",
    "CodeMeaning",
    "PatientWeight",
    "ImageComments",
    "IconImageSequence",
]


def clean_file(syntax, has_open_sequences=False):
    icon = item(Rows=2, Columns=2)
    icon.add_new("PixelData", "OB", bytes(4))
    data = dataset(
        4095 - gradient(),
        syntax,
        PhotometricInterpretation="MONOCHROME1",
        StationName="ROOM 2 EAST",
        ProcedureCodeSequence=[item(CodeValue="XR1", CodeMeaning="Hand for bone age")],
        PatientWeight="35.25",
        ImageComments="Left hand, second attempt.",
        IconImageSequence=[icon],
        SOPInstanceUID="1.2.3",
        SeriesInstanceUID="1.2.4",
        StudyInstanceUID="1.2.5",
    )
    for sequence in (data["ProcedureCodeSequence"], data["IconImageSequence"]):
        sequence.is_undefined_length = sequence.value[0].is_undefined_length_sequence_item = has_open_sequences
    return to_bytes(data)


def with_length_off(content, syntax, keyword, error):
    order, tag = "<" if syntax.is_little_endian else ">", Tag(keyword)
    start = content.index(struct.pack(f"{order}HH", tag.group, tag.element), 132)
    form, offset = ("L", 4) if syntax.is_implicit_VR else ("L", 8) if keyword.endswith("Sequence") else ("H", 6)
    changed = bytearray(content)
    (length,) = struct.unpack_from(order + form, content, start + offset)
    struct.pack_into(order + form, changed, start + offset, (length + error) % 256 ** struct.calcsize(order + form))
    return bytes(changed)


@pytest.mark.parametrize("syntax", SYNTAXES, ids=lambda syntax: syntax.keyword)
@pytest.mark.parametrize("has_open_sequences", [False, True])
@pytest.mark.parametrize("keyword", [*UNNEEDED, "PhotometricInterpretation"])
def test_the_file_is_never_misread_nor_called_cut_short(syntax, has_open_sequences, keyword):
    content = clean_file(syntax, has_open_sequences)
    clean = read(content)
    for error in (-4, -2, -1, 1, 2, 3, 6, 101, 60_000):
        try:
            radiograph = read(with_length_off(content, syntax, keyword, error))
        except (CorruptHeaderError, NoLayoutError):
            continue
        assert (radiograph.patient, radiograph.study) == (clean.patient, clean.study)
        np.testing.assert_array_equal(radiograph.pixels, gradient())


@pytest.mark.parametrize("syntax", SYNTAXES, ids=lambda syntax: syntax.keyword)
@pytest.mark.parametrize(
    ("keyword", "last_swallowed"),
    [
        ("PatientName", "PatientID"),
        ("PatientID", "PatientSex"),
        ("ProcedureCodeSequence", "PatientName"),
        ("SamplesPerPixel", "PhotometricInterpretation"),
        ("PhotometricInterpretation", "Rows"),
    ],
)
def test_a_length_that_takes_in_whole_neighbours_is_noticed(syntax, keyword, last_swallowed):
    content = clean_file(syntax)
    parsed = dcmread(BytesIO(content))
    first, last = (parsed.get_item(each) for each in (keyword, last_swallowed))
    broken = with_length_off(content, syntax, keyword, last.value_tell + last.length - first.value_tell - first.length)
    for reader in (read, lambda content: read_header(Source.of_bytes(content))):
        with pytest.raises((CorruptHeaderError, NoLayoutError)):
            reader(broken)

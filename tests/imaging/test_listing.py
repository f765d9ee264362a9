import gzip
import os
import struct
import tracemalloc
from zipfile import ZIP_BZIP2

import pytest
from pydicom import uid

from di_desktop.domain.identity import MANUFACTURER, MODEL_NAME
from di_desktop.imaging.listing import list_images
from di_desktop.imaging.reader import read_radiograph
from tests.imaging.builders import dataset, dicom_bytes, gradient, item, picture_bytes, to_bytes, write, zip_bytes

REPORT = dicom_bytes(SOPClassUID=uid.ComprehensiveSRStorage, PixelData=None, Rows=None, Modality="SR")


def names(items):
    return [each.source.name for each in items]


def reason(path):
    listing = list_images([path])
    assert listing.images == ()
    (refusal,) = listing.refused
    return str(refusal.reason)


def disc_index(*file_ids):
    records = [item(DirectoryRecordType="IMAGE", ReferencedFileID=file_id) for file_id in file_ids]
    tags = {"SOPClassUID": uid.MediaStorageDirectoryStorage, "PixelData": None, "Rows": None}
    return dicom_bytes(DirectoryRecordSequence=[item(DirectoryRecordType="PATIENT"), *records], **tags)


@pytest.fixture
def files():
    return {
        "a/1": dicom_bytes(PatientName="Young"),
        "a/2.dcm": dicom_bytes(PatientName="Adams", StudyDate="20250601"),
        "b/deep/3": dicom_bytes(PatientName="Adams", StudyDate="20240601"),
        "b/cut.dcm": dicom_bytes(ImageComments="x" * 999)[:1200],
        "b/empty.dcm": b"",
        "b/report.dcm": REPORT,
        "b/header.dcm": dicom_bytes(PixelData=None),
        "b/ours.dcm": dicom_bytes(Manufacturer=MANUFACTURER, ManufacturerModelName=MODEL_NAME),
        "b/._3.dcm": b"\0\5\x16\7",
        "DICOMDIR": disc_index(["A", "1"]),
        "viewer.exe": b"MZ" + bytes(500),
    }


@pytest.mark.parametrize("is_zipped", [False, True])
def test_images_come_by_patient_and_study_and_only_real_faults_are_told(tmp_path, files, is_zipped):
    for name, content in {"手 骨.ZIP": zip_bytes(files.items())}.items() if is_zipped else files.items():
        write(tmp_path / name, content)
    listing = list_images([tmp_path])
    assert names(listing.images) == ["3", "2.dcm", "1"]
    assert names(listing.refused) == ["cut.dcm", "empty.dcm"]
    assert sorted(names(listing.passed_over)) == ["DICOMDIR", "header.dcm", "ours.dcm", "report.dcm", "viewer.exe"]
    assert [read_radiograph(entry.source).study for entry in listing.images] == [e.header.study for e in listing.images]


def test_a_path_that_gives_no_image_says_why(tmp_path):
    assert "No radiograph" in reason(tmp_path)
    assert "no such file" in reason(tmp_path / "missing")
    assert "no such file" in reason(tmp_path / "missing.zip")
    assert "not a DICOM" in reason(write(tmp_path / "notes.txt", b"hello"))
    assert "Comprehensive SR" in reason(write(tmp_path / "report", REPORT))
    assert "index is damaged" in reason(write(tmp_path / "DICOMDIR", b"junk"))


def test_copies_are_listed_once_but_images_that_share_a_uid_are_both_kept(tmp_path):
    data = dataset()
    write(tmp_path / "1", to_bytes(data))
    write(tmp_path / "2", to_bytes(data))
    write(tmp_path / "3.zip", zip_bytes([("copy", to_bytes(data))]))
    data.PixelData = gradient()[::-1].tobytes()
    write(tmp_path / "4", to_bytes(data))
    for name in ("5.png", "6.png"):
        write(tmp_path / name, picture_bytes(gradient(), "PNG"))
    assert sorted(names(list_images([tmp_path, tmp_path / "1", tmp_path / ".." / tmp_path.name]).images)) == [
        "1",
        "4",
        "5.png",
    ]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_zip_members_may_share_a_name(tmp_path):
    path = write(tmp_path / "a.zip", zip_bytes([("1", dicom_bytes(PatientID=number)) for number in "AB"]))
    assert [read_radiograph(entry.source).patient.id for entry in list_images([path]).images] == ["A", "B"]


def test_zip_names_follow_the_site_encoding(tmp_path):
    content = zip_bytes([("XXXX.dcm", dicom_bytes())]).replace(b"XXXX.dcm", "手骨.dcm".encode("gbk"))
    assert names(list_images([write(tmp_path / "a.zip", content)], "GBK").images) == ["手骨.dcm"]


@pytest.mark.filterwarnings("ignore:Invalid value")
def test_a_disc_index_finds_files_in_any_case_and_tells_of_missing_ones(tmp_path):
    disc = tmp_path / "disc"
    for name in ("disc/dicom/im1", "disc/dicom/IM2.;1", "disc/dicom/unlisted", "OUTSIDE"):
        write(tmp_path / name, dicom_bytes())
    index = disc_index(["DICOM", "IM1"], ["DICOM", "IM2"], ["DICOM", "IM3"], ["..", "OUTSIDE"])
    listing = list_images([write(disc / "dicomdir", index)])
    assert sorted(names(listing.images)) == ["IM2.;1", "im1"]
    assert names(listing.refused) == ["IM3", "OUTSIDE"]


def test_for_presentation_is_preferred_to_its_own_raw_twin_only(tmp_path):
    def add(name, intent, study, **tags):
        write(tmp_path / name, dicom_bytes(PresentationIntentType=f"FOR {intent}", StudyInstanceUID=study, **tags))

    add("raw twin", "PROCESSING", "1.1", ImageLaterality="L")
    add("shown", "PRESENTATION", "1.1", ImageLaterality="L")
    add("raw other hand", "PROCESSING", "1.1", ImageLaterality="R")
    add("raw source", "PROCESSING", "1.2", SOPInstanceUID="1.2.1")
    add("derived", "PRESENTATION", "1.2", SourceImageSequence=[item(ReferencedSOPInstanceUID="1.2.1")])
    add("raw retake", "PROCESSING", "1.2")
    add("raw alone", "PROCESSING", "1.3", ImageLaterality="L")
    assert sorted(names(list_images([tmp_path]).passed_over)) == ["raw source", "raw twin"]


def test_progress_and_cancelling(tmp_path):
    write(tmp_path / "a.zip", zip_bytes((str(number), dicom_bytes()) for number in range(9)))
    steps = []
    assert not list_images([tmp_path], progress=lambda *step: steps.append(step)).is_cancelled
    assert steps[-1] == (10, 10)
    steps.clear()
    listing = list_images([tmp_path], "", lambda done, _: steps.append(done), lambda: steps[-1] >= 3)
    assert (listing.is_cancelled, len(listing.images), listing.refused) == (True, 3, ())


def test_listing_leaves_the_pixels_on_the_disk(tmp_path):
    write(tmp_path / "large", dicom_bytes(gradient(1500, 1500)))
    tracemalloc.start()
    listing = list_images([tmp_path])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(listing.images) == 1
    assert peak < 500_000


def patched_index(content, offset, value):
    start = content.index(b"PK\1\2") + offset
    return content[:start] + value + content[start + len(value) :]


def test_zips_that_are_not_read(tmp_path):
    path, content = tmp_path / "a.zip", zip_bytes([("1", dicom_bytes())])
    assert "100 times" in reason(write(path, patched_index(content, 24, struct.pack("<I", 4_000_000_000))))
    assert "password" in reason(write(path, patched_index(content, 8, b"\1")))
    assert "unusual compression" in reason(write(path, zip_bytes([("1", dicom_bytes())], ZIP_BZIP2)))
    assert "inside another" in reason(write(path, zip_bytes([("inner.zip", content)])))
    assert "damaged" in reason(write(path, content[:-30]))
    assert "damaged" in reason(write(path, patched_index(content, 24, struct.pack("<I", 1000))))


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_in_a_circle_and_pipes_do_not_hang(tmp_path):
    write(tmp_path / "1", dicom_bytes())
    (tmp_path / "circle").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    listing = list_images([tmp_path])
    assert (names(listing.images), names(listing.refused)) == (["1"], ["pipe"])


@pytest.mark.parametrize("is_zipped", [False, True])
def test_the_pictures_of_a_discs_viewer_are_passed_over(tmp_path, is_zipped):
    pictures = ("cd/VIEWER/icons/open.png", "cd/IHE_PDI/1.png", "cd/beside.png", "scans/hand.png")
    files = {name: picture_bytes(gradient(40 + index), "PNG") for index, name in enumerate(pictures)}
    files |= {"cd/dicomdir": disc_index(["A", "1"]), "cd/A/1": dicom_bytes()}
    for name, content in {"all.zip": zip_bytes(files.items())}.items() if is_zipped else files.items():
        write(tmp_path / name, content)
    listing = list_images([tmp_path])
    assert (sorted(names(listing.images)), listing.refused) == (["1", "beside.png", "hand.png"], ())


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("hand.heic", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC pictures are not read. Convert"),
        ("IMG1", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC pictures are not read. Convert"),
        ("hand.JXL", b"\xff\x0a" + bytes(20), "JXL pictures are not read. Convert"),
        ("hand.ico", b"\0\0\1\0\1\0\x10\x10" + bytes(20), "ICO pictures are not read. Convert"),
        ("study.7z.001", b"7z\xbc\xaf\x27\x1c" + bytes(20), "7z archives are not read. Unpack"),
        ("study.rar", b"Rar!\x1a\x07\x01\0", "RAR archives are not read. Unpack"),
        ("hand.dcm.gz", gzip.compress(dicom_bytes()), "gzip archives are not read. Unpack"),
        ("disc.img", bytes(32768) + b"\x01CD001" + bytes(5000), "ISO disc images are not read. Mount"),
        ("download", zip_bytes([("1", dicom_bytes())]), "Add “.zip”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_picture_or_archive_that_is_not_read_is_refused_in_a_folder_too(tmp_path, is_zipped, name, content, advice):
    files = {name: content, "hand.dcm": dicom_bytes(), "letter.docx": zip_bytes([("text", b"")])}
    for file, value in {"all.zip": zip_bytes(files.items())}.items() if is_zipped else files.items():
        write(tmp_path / file, value)
    listing = list_images([tmp_path])
    assert (names(listing.images), names(listing.refused)) == (["hand.dcm"], [name])
    assert advice in str(listing.refused[0].reason)


@pytest.mark.parametrize("name", ["hand.pdf", "scan"])
def test_a_pdf_is_refused_with_advice_only_where_it_is_named(tmp_path, name):
    write(tmp_path / name, b"%PDF-1.7")
    write(tmp_path / "hand.dcm", dicom_bytes())
    (refused,) = list_images([tmp_path / name, tmp_path / "hand.dcm"]).refused
    assert "PDF files are not read. Open the DICOM file" in str(refused.reason)
    assert list_images([tmp_path]).refused == ()


def test_a_discs_icon_is_passed_over(tmp_path):
    for name, content in (("DICOMDIR", b""), ("autorun.ico", b"\0\0\1\0\1\0\x10\x10"), ("IM1", dicom_bytes())):
        write(tmp_path / name, content)
    assert "autorun.ico" in names(list_images([tmp_path]).passed_over)

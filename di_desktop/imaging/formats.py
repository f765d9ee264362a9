"""Knowing a file's format by its first bytes, and saying what to do with one that is not read."""

import re

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.dicom.file import has_preamble, starts_with_tag
from di_desktop.imaging.errors import UnknownFormatError, UnreadPictureError

DICOM = "DICOM"
IMAGE_SUFFIXES = (
    *(".dcm", ".dicom", ".dic", ".ima", ".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".avif", ".bmp"),
    *(".webp", ".gif", ".jp2", ".j2k", ".pgm", ".ppm"),
)

_PICTURES = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "AVIF": rb".{4}ftyp.{0,32}avi[fs]",
    "BMP": rb"BM.{4}\x00{4}",
    "WEBP": rb"RIFF.{4}WEBP",
    "GIF": rb"GIF8[79]a",
    "JPEG2000": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
    "PPM": rb"P[56]\s+[#\d]",
}
"""By Pillow's names."""
_UNREAD_PICTURES = {
    "HEIC": rb".{4}ftyp(?:he[iv][cxms]|m[is]f1)",
    "JPEG XL": rb"\0\0\0\x0cJXL ",
    "Photoshop": rb"8BPS",
}
_UNREAD_PICTURE_SUFFIXES = (
    *("heic", "heif", "hif", "jxl", "jxr", "wdp", "jls", "psd", "xcf", "tga", "pcx", "exr", "emf", "wmf", "ico"),
    *("cr3", "raf", "orf", "rw2", "nii", "nrrd", "mha"),
)
_ARCHIVES = {
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ\0",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "tar": rb".{257}ustar",
}
_ARCHIVE_SUFFIXES = ("7z", "rar", "tar", "gz", "tgz", "bz2", "xz", "zst", "zipx", "z01", "lzh", "arj")
_DISC_IMAGES = {"ISO": rb".{32769}(?:CD001|BEA01)"}
_DISC_IMAGE_SUFFIXES = ("iso", "dmg", "nrg", "udf")


def format_of(start: bytes, name: str) -> str:
    """`DICOM`, or Pillow's name for a picture's format. Raises RefusedError for any other file."""
    if has_preamble(start):  # A preamble may itself be a TIFF header.
        return DICOM
    if kind := _matching(_PICTURES, start):
        return kind
    if starts_with_tag(start):
        return DICOM
    if not start:
        raise UnknownFormatError(msg("The file is empty. Copy or export it again."))
    raise _refusal(start, name.rpartition(".")[2].lower() if "." in name else "")


def _refusal(start: bytes, suffix: str) -> RefusedError:
    def known_as(signatures: dict[str, bytes], suffixes: tuple[str, ...]) -> str | None:
        return _matching(signatures, start) or (suffix.upper() if suffix in suffixes else None)

    if kind := known_as(_UNREAD_PICTURES, _UNREAD_PICTURE_SUFFIXES):
        return UnreadPictureError(
            msg("{kind} pictures are not read. Convert it to PNG or TIFF, or open the DICOM file.", kind=kind)
        )
    if kind := known_as(_ARCHIVES, _ARCHIVE_SUFFIXES):
        return RefusedError(msg("{kind} archives are not read. Unpack it, and open the folder.", kind=kind))
    if kind := known_as(_DISC_IMAGES, _DISC_IMAGE_SUFFIXES):
        return RefusedError(msg("{kind} disc images are not read. Mount or unpack it, and open the folder.", kind=kind))
    if start.startswith(b"%PDF-") or suffix == "pdf":  # Letters and reports lie in many folders of images.
        return UnknownFormatError(
            msg("PDF files are not read. Open the DICOM file, or save the radiograph in it as PNG or TIFF.")
        )
    if start.startswith(b"PK\3\4") and not suffix:  # Documents and programs are zips too, under their own names.
        return RefusedError(msg("This is a zip file without its extension. Add “.zip” to its name, or unpack it."))
    return UnknownFormatError(msg("This is not a DICOM, PNG, JPEG or TIFF image. Open the radiograph itself."))


def _matching(signatures: dict[str, bytes], start: bytes) -> str | None:
    return next((kind for kind, signature in signatures.items() if re.match(signature, start, re.DOTALL)), None)

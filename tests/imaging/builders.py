"""DICOM files built in memory."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import imagecodecs
import numpy as np
from PIL import Image
from pydicom import Dataset, FileMetaDataset, dcmread, uid
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import DataElement
from pydicom.encaps import encapsulate

from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.settings.folders import SAMPLE

ENCODERS = {
    uid.JPEGBaseline8Bit: lambda pixels, bits: imagecodecs.jpeg8_encode(pixels, level=98),
    uid.JPEGExtended12Bit: lambda pixels, bits: imagecodecs.jpeg8_encode(pixels, level=98, bitspersample=12),
    uid.JPEGLossless: lambda pixels, bits: imagecodecs.jpeg8_encode(
        pixels, lossless=True, predictor=6, bitspersample=bits
    ),
    uid.JPEGLosslessSV1: lambda pixels, bits: imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=bits),
    uid.JPEGLSLossless: lambda pixels, bits: imagecodecs.jpegls_encode(pixels),
    uid.JPEGLSNearLossless: lambda pixels, bits: imagecodecs.jpegls_encode(pixels, level=2),
    uid.JPEG2000Lossless: lambda pixels, bits: imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", bitspersample=bits),
    uid.JPEG2000: lambda pixels, bits: imagecodecs.jpeg2k_encode(pixels, 80, codecformat="j2k", reversible=False),
    uid.HTJ2KLossless: lambda pixels, bits: imagecodecs.htj2k_encode(pixels, reversible=True),
    uid.HTJ2KLosslessRPCL: lambda pixels, bits: imagecodecs.htj2k_encode(pixels, reversible=True),
    uid.HTJ2K: lambda pixels, bits: imagecodecs.htj2k_encode(pixels, reversible=False),
}


def gradient(rows=48, columns=40, top=4095, dtype=np.uint16):
    """Smooth, and unlike any turn or mirror image of itself."""
    y, x = np.mgrid[0 : 1 : rows * 1j, 0 : 1 : columns * 1j]
    return np.round(top * (0.7 * y + 0.3 * x * x)).astype(dtype)


def dataset(pixels=None, syntax=uid.ExplicitVRLittleEndian, **tags):
    """A CR image of a boy of 11. `pixels` is rows x columns, with 3 samples or a first axis of `NumberOfFrames`.

    A tag given as None is left out, and one given as bytes is written as it is, however malformed.
    """
    pixels = gradient() if pixels is None else pixels
    frames = pixels if int(tags.get("NumberOfFrames") or 0) > 1 else pixels[None]
    is_colour = frames.ndim == 4
    bits = tags.get("BitsStored") or (12 if pixels.itemsize == 2 else 8 * pixels.itemsize)
    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian if syntax.is_compressed else syntax
    defaults = {
        "SOPClassUID": uid.ComputedRadiographyImageStorage,
        "SOPInstanceUID": uid.generate_uid(),
        "StudyInstanceUID": uid.generate_uid(),
        "SeriesInstanceUID": uid.generate_uid(),
        "Modality": "CR",
        "StudyDate": "20250115",
        "PatientName": "Doe^Sam",
        "PatientID": "P1",
        "PatientSex": "M",
        "PatientBirthDate": "20140115",
        "SamplesPerPixel": 3 if is_colour else 1,
        "PlanarConfiguration": 0 if is_colour else None,
        "PhotometricInterpretation": "RGB" if is_colour else "MONOCHROME2",
        "Rows": frames.shape[1],
        "Columns": frames.shape[2],
        "BitsAllocated": 8 * pixels.itemsize,
        "BitsStored": bits,
        "HighBit": bits - 1,
        "PixelRepresentation": int(pixels.dtype.kind == "i"),
    }
    order = ">" if syntax == uid.ExplicitVRBigEndian else "<"
    data.add_new(
        "PixelData", "OW" if pixels.itemsize > 1 else "OB", pixels.astype(pixels.dtype.newbyteorder(order)).tobytes()
    )
    set_tags(data, **defaults | tags)
    if syntax == uid.RLELossless:
        data.compress(syntax, encoding_plugin="pydicom", generate_instance_uid=False)
    elif syntax.is_compressed and "PixelData" not in tags:
        set_fragments(data, syntax, [bytes(ENCODERS[syntax](frame, bits)) for frame in frames])
    return data


def set_tags(data, **tags):
    for keyword, value in tags.items():
        if value is None:
            data.pop(keyword, None)
        elif isinstance(value, bytes) and keyword != "PixelData":
            element = DataElement(keyword, "OB", value + b" " * (len(value) % 2))
            element.VR = "OW" if "OW" in dictionary_VR(keyword) else "OB"
            data.add(element)
        else:
            setattr(data, keyword, value)
    return data


def set_fragments(data, syntax, frames, **options):
    data.file_meta.TransferSyntaxUID = syntax
    data.add(DataElement("PixelData", "OB", encapsulate(frames, **options), is_undefined_length=True))
    return data


def item(**tags):
    return set_tags(Dataset(), **tags)


def lut(entries, first=0, bits=16):
    descriptor = np.array([len(entries), first, bits]).astype("<u2").tobytes()
    return item(LUTDescriptor=descriptor, LUTData=entries.tobytes())


def to_bytes(data):
    buffer = BytesIO()
    data.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def dicom_bytes(pixels=None, syntax=uid.ExplicitVRLittleEndian, **tags):
    return to_bytes(dataset(pixels, syntax, **tags))


def hand_bytes(**tags):
    """The sample hand, which the networks can read, as a new image with other tags."""
    return to_bytes(set_tags(dcmread(SAMPLE), **{"SOPInstanceUID": uid.generate_uid()} | tags))


def exposure(number, **tags):
    """The sample hand with pixels of its own, so that it is taken for no copy of another."""
    image = dcmread(BytesIO(hand_bytes(**tags)))
    pixels = image.pixel_array.copy()
    pixels[:8, : 8 * number] = pixels.max() // 2
    image.set_pixel_data(pixels, image.PhotometricInterpretation, image.BitsStored)
    return to_bytes(image)


def picture_bytes(pixels, kind, **options):
    buffer = BytesIO()
    Image.fromarray(pixels).save(buffer, kind, **options)
    return buffer.getvalue()


def zip_bytes(members, compression=ZIP_DEFLATED):
    """`members` are pairs of name and content."""
    buffer = BytesIO()
    with ZipFile(buffer, "w", compression) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def read(content, frame=None, encoding=""):
    return read_radiograph(Source.of_bytes(content, frame=frame), encoding)

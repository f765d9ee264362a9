"""A parsed DICOM file to its radiograph."""

from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.dicom.file import DicomFile
from di_desktop.imaging.dicom.header import dicom_header
from di_desktop.imaging.dicom.modality import modality_greys
from di_desktop.imaging.dicom.shutters import darken_hidden
from di_desktop.imaging.dicom.spacing import pixel_shape
from di_desktop.imaging.dicom.stored import read_stored
from di_desktop.imaging.dicom.voi import stored_windows
from di_desktop.imaging.header import check_modality
from di_desktop.imaging.windows import display_windows


def dicom_radiograph(file: DicomFile, frame: int | None) -> Radiograph:
    header, tags = dicom_header(file), file.tags
    check_modality(header.study)
    assert file.pixel_data  # Or it would have no header.
    stored = read_stored(file, file.pixel_data, frame)
    greys = modality_greys(tags, stored)
    pixel_aspect, pixel_width_mm, spacing = pixel_shape(tags)
    darken_hidden(greys.pixels, tags, stored, pixel_aspect)
    return Radiograph(
        greys.pixels,
        pixel_aspect,
        pixel_width_mm,
        header.patient,
        header.study,
        display_windows(greys.pixels, stored_windows(tags, greys)),
        stored.is_lossy,
        header.warnings,
        has_burnt_in_text=tags.code("BurnedInAnnotation") in ("YES", "Y"),
        spacing=spacing,
    )

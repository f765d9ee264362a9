import pytest

from di_desktop.domain.geometry import Point
from di_desktop.domain.measurement import Measurement
from di_desktop.domain.radiograph import Spacing
from tests.imaging.builders import dicom_bytes, read

IMAGER = {"ImagerPixelSpacing": [0.2, 0.2]}


@pytest.mark.parametrize(
    ("tags", "width", "spacing"),
    [
        (IMAGER, 0.2, Spacing.DETECTOR),
        (IMAGER | {"PixelSpacing": [0.20001, 0.20001]}, 0.20001, Spacing.DETECTOR),
        (IMAGER | {"PixelSpacing": [0, 0], "PixelSpacingCalibrationType": "FIDUCIAL"}, 0.2, Spacing.DETECTOR),
        (IMAGER | {"PixelSpacing": [0.19, 0.19]}, 0.19, Spacing.CORRECTED),
        (IMAGER | {"PixelSpacing": [0.19, 0.19], "PixelSpacingCalibrationType": "FIDUCIAL"}, 0.19, Spacing.CALIBRATED),
        ({"PixelSpacing": [0.19, 0.19], "PixelSpacingCalibrationType": "GEOMETRY"}, 0.19, Spacing.CORRECTED),
        ({"PixelSpacing": [0.19, 0.19]}, 0.19, Spacing.UNSTATED),
        ({"NominalScannedPixelSpacing": [0.1, 0.1]}, 0.1, Spacing.FILM),
        ({"NominalScannedPixelSpacing": [0.1, 0.1], "PixelSpacing": [0.1, 0.1]}, 0.1, Spacing.FILM),
    ],
)
def test_the_header_says_where_a_pixel_has_its_size(tags, width, spacing):
    radiograph = read(dicom_bytes(**tags))
    assert (radiograph.pixel_width_mm, radiograph.spacing) == (width, spacing)


@pytest.mark.parametrize(("end", "millimetres"), [((100, 0), 25), ((0, 100), 30), ((120, 400 / 3), 50)])
def test_the_first_spacing_is_that_between_rows(end, millimetres):
    radiograph = read(dicom_bytes(PixelSpacing=[0.30, 0.25]))
    assert Measurement(Point(0, 0), Point(*end)).millimetres(radiograph) == pytest.approx(millimetres)


@pytest.mark.parametrize("tags", [{}, {"PixelAspectRatio": [4, 3]}, {"PixelSpacing": [0, 0]}])
def test_there_are_no_millimetres_without_a_spacing(tags):
    assert Measurement(Point(0, 0), Point(9, 9)).millimetres(read(dicom_bytes(**tags))) is None

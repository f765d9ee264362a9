import numpy as np
import pytest

from di_desktop.imaging.windows import display_windows
from tests.imaging.builders import dicom_bytes, gradient, lut, read

PLAIN = gradient()


def shown(pixels, window):
    curve = [0, 1] if window.curve is None else window.curve
    return np.interp(pixels, np.linspace(window.low, window.high, len(curve)), curve)


def first_view(content):
    radiograph = read(content)
    return shown(radiograph.pixels, radiograph.windows[0])


def names(content):
    return [str(window.name) for window in read(content).windows]


def test_stored_windows_are_offered_by_name_and_leave_the_pixels_alone():
    content = dicom_bytes(WindowCenter=[2048, 3000], WindowWidth=[4096, 1000], WindowCenterWidthExplanation="BONE")
    assert names(content) == ["Stored window: BONE", "Stored window: 2", "Automatic window"]
    np.testing.assert_array_equal(read(content).pixels, PLAIN)
    np.testing.assert_allclose(first_view(content), PLAIN / 4095)


@pytest.mark.parametrize(("centre", "width"), [(20000, 2000), (-5000, 100), (2000, 0), (2000, -5), (0, 1e9), (b"x", 9)])
def test_a_window_that_shows_nothing_gives_way(centre, width):
    assert names(dicom_bytes(WindowCenter=centre, WindowWidth=width)) == ["Automatic window"]


def test_a_window_for_soft_tissue_is_not_shown_first():
    assert names(dicom_bytes(WindowCenter=600, WindowWidth=600)) == ["Automatic window", "Stored window: 1"]


def test_a_sigmoid_follows_the_standard():
    view = first_view(dicom_bytes(WindowCenter=2000, WindowWidth=1500, VOILUTFunction="SIGMOID"))
    np.testing.assert_allclose(view, 1 / (1 + np.exp(-4 * (PLAIN - 2000.0) / 1500)), atol=0.003)


@pytest.mark.parametrize(
    ("top", "dtype", "bits"), [(255, "u1", 8), (255, "<u2", 8), (4095, "<u2", 16), (65535, "<u2", 16)]
)
@pytest.mark.parametrize("is_inverted", [False, True])
def test_a_voi_table_fills_the_greys_whatever_depth_it_declares(top, dtype, bits, is_inverted):
    table = lut(np.round(np.linspace(0, 1, 4096) ** 2 * top).astype(dtype), bits=bits)
    photometric = "MONOCHROME1" if is_inverted else "MONOCHROME2"
    view = first_view(dicom_bytes(VOILUTSequence=[table], PhotometricInterpretation=photometric))
    expected = (PLAIN / 4095) ** 2
    np.testing.assert_allclose(view, 1 - expected if is_inverted else expected, atol=0.003)


def hand(background, tissue, bone):
    pixels = np.full((400, 300), float(background))
    pixels[60:, 80:220] = tissue
    pixels[60:220, 90:125] = pixels[60:220, 175:210] = background
    pixels[80:380, 130:170] = bone
    return (pixels * np.random.default_rng(0).normal(1, 0.003, pixels.shape)).astype(np.float32)


def with_marker(pixels):
    pixels[10:50, 10:50] = 60000
    return pixels


@pytest.mark.parametrize(
    "pixels",
    [
        hand(2000, 2100, 2200),
        np.pad(hand(200, 500, 900), 150, constant_values=4095),
        np.pad(hand(200, 500, 900), 150, constant_values=4000) + np.random.default_rng(1).normal(0, 20, (700, 600)),
        np.pad(hand(2000, 2100, 2200), 150),
        with_marker(hand(200, 500, 900)),
        hand(0, 500, 900),
    ],
    ids=["flat", "white border", "noisy border", "black mask", "marker", "black background"],
)
def test_the_automatic_window_spreads_the_hand_over_the_greys(pixels):
    top = (len(pixels) - 400) // 2
    view = shown(pixels, display_windows(pixels)[0])[top:, top:]
    assert view[300:350, 10:60].mean() < 0.15
    assert 0.3 < view[300:350, 90:120].mean() < 0.6
    assert view[300:350, 140:160].mean() > 0.85


def test_the_automatic_window_lifts_a_dark_hand():
    pixels = hand(100, 600, 900)
    pixels[200:210, 130:170] = np.linspace(2500, 3000, 40)
    assert shown(900, display_windows(pixels)[0]) > 0.33


def test_a_blank_has_a_window_too():
    (window,) = display_windows(np.full((9, 9), 1e9, np.float32))
    assert np.float32(window.low) < np.float32(window.high)

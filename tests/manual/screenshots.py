"""Renews the pictures in docs/pictures/, by reading the synthetic sample in the real window in each language.

    python -m tests.manual.screenshots

The clock and the size of the window are fixed, so that a computer gives the same bytes each time.
"""

import os
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PIL import Image
from PIL.ImageQt import fromqpixmap
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from di_desktop.domain.growth import BodySize
from di_desktop.records.store import Store
from di_desktop.settings.preferences import Settings, save_settings
from di_desktop.ui.app import Shell
from di_desktop.ui.common.theme import apply_theme
from di_desktop.ui.shell.session import Session
from tests.ui.driver import Driver
from tests.ui.keys import keys

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"
WINDOW_SIZE, PAGE_WIDTH = (1366, 820), 640
SIGNED_AT = datetime(2026, 3, 14, 9, 30).astimezone()
SIZES = {"height_cm": "143.5", "weight_kg": "36", "mother_cm": "163", "father_cm": "176"}
EARLIER_SIZES = BodySize(date(2024, 3, 16), 132.5), BodySize(date(2025, 3, 15), 138.0)
SITES = {
    "en": ("Paediatric Radiology, Example Hospital", "Dr Example"),
    "zh_CN": ("示例医院放射科", "示例医师"),
}


def with_palette(image):
    """Gives half of a palette to evenly spaced greys, because an ordinary one makes a radiograph blotchy."""
    pixels = np.asarray(image := image.convert("RGB"))
    colours = image.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=2)
    is_grey = np.ptp(pixels, axis=2) == 0
    result = Image.fromarray(np.where(is_grey, pixels[..., 0] // 2, np.asarray(colours) + 128))
    result.putpalette([*np.linspace(0, 255, 128, dtype=int).repeat(3), *colours.getpalette()])
    return result


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with_palette(image).save(path, optimize=True)
    print(path.relative_to(PICTURES), f"{path.stat().st_size // 1000} kB")


def grab(reader, widget):
    reader.settle()
    reader.qtbot.wait(500)  # Some parts are drawn after a short delay.
    reader.settle()
    reader.window.status.clearMessage()
    return fromqpixmap(widget.grab())


def first_page(reader, command):
    reader.command(command)
    dialog = reader.dialog()
    reader.wait_until(lambda: dialog.pages)
    page = fromqpixmap(dialog.pages[0].pixmap())
    dialog.reject()
    reader.focus()
    return page.resize((PAGE_WIDTH, PAGE_WIDTH * page.height // page.width), Image.Resampling.LANCZOS)


def side_by_side(left, right, gap=8):
    sheet = Image.new("RGB", (left.width + right.width + 3 * gap, left.height + 2 * gap), "grey")
    sheet.paste(left, (gap, gap))
    sheet.paste(right, (left.width + 2 * gap, gap))
    return sheet


def first_study(reader, signer):
    """Takes the steps of the manual's first study, and yields each picture with its name."""
    window = reader.window
    reader.command("open_sample")
    reader.wait_until(lambda: reader.reading and reader.reading.assessment)
    yield "opened", grab(reader, window)

    keys("S", *["Down"] * 8)
    yield "atlas", grab(reader, window)
    keys("Esc")

    keys("Ctrl+3")
    yield "stages", grab(reader, window.panel)

    keys("Ctrl+4")
    window.panel.growth.same_day.click()
    for name, value in SIZES.items():
        reader.type(window.panel.growth.heights[name], value)
    reader.editor.edit(growth=replace(reader.reading.growth, other_sizes=EARLIER_SIZES))
    keys("Ctrl+4")
    yield "growth", grab(reader, window.panel)

    keys("Ctrl+5", "F5")
    yield "impression", grab(reader, window.panel)

    keys("F9")
    reader.dialog().signer.setText(signer)
    yield "signing", grab(reader, reader.dialog())
    reader.fill_in()
    yield "documents", side_by_side(first_page(reader, "preview"), first_page(reader, "family_page"))


def renew(language):
    department, signer = SITES[language]
    settings = Settings(window_language=language, report_language=language, department=department, device="cpu")
    save_settings(settings)
    session = Session(settings)
    session.window_state.setValue("worklist", True)
    session.window_state.setValue("standard_offered", True)
    reader = Driver(QtBot(None), Shell(session))
    try:
        reader.window.resize(*WINDOW_SIZE)
        reader.focus()
        session.start([])
        for name, image in first_study(reader, signer):
            save(image, PICTURES / language / f"{name}.png")
    finally:
        reader.quit()


def main():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    qt_api.set_qt_api("pyside6")
    application = QApplication([])
    application.setCursorFlashTime(0)
    apply_theme(application)
    for language in SITES:
        with (
            TemporaryDirectory() as home,
            patch.dict(os.environ, DI_DESKTOP_HOME=home),
            patch.object(Store, "now", lambda store: SIGNED_AT),
        ):
            renew(language)


if __name__ == "__main__":
    main()

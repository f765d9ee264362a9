"""The small things of a day's reading, on a laptop's screen."""

from threading import Event

import pytest
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QApplication

from di_desktop.ui.common.language import set_language
from di_desktop.ui.common.widgets import Text
from tests.reports import readings
from tests.ui.keys import keys, write


def between_two(reader):
    """Opens the middle one of three studies, and returns its id and that of the next."""
    reader.add(readings.reading(name="One^Child"), id="ONE")
    reader.show(readings.reading())
    reader.add(readings.reading(name="Other^Child"), id="OTHER")
    reader.settle()
    return reader.editor.record_id, reader.session.worklist.neighbour(reader.editor.record_id, 1)


def test_next_study_pressed_while_the_signature_is_saved_waits_for_it(empty):
    signed, following = between_two(empty)
    may_save = Event()
    keys("F9")
    dialog = empty.dialog()
    empty.wait_until(lambda: dialog.isActiveWindow() and dialog.ok.isEnabled())
    empty.session.saving.worker.run(lambda: may_save.wait(30), lambda _: None, lambda _: None)
    write("rao")
    keys("F3", "Return", "F4")
    assert (dialog.is_busy, empty.editor.record_id) == (True, signed)
    may_save.set()
    empty.wait_until(lambda: QApplication.activeModalWidget() is None)
    empty.settle()
    assert (empty.editor.record_id, empty.stored(signed).signature.signer) == (following, "rao")


def test_next_study_is_dropped_if_the_signature_fails(empty):
    shown, _ = between_two(empty)
    keys("F9")
    dialog = empty.dialog()
    empty.wait_until(lambda: dialog.isActiveWindow() and dialog.ok.isEnabled())
    keys("Return", "F4")  # Nobody is named.
    empty.wait_until(lambda: not dialog.is_busy)
    empty.fill_in(signer="rao")
    assert (empty.editor.record_id, bool(empty.stored().signature)) == (shown, True)


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_every_key_is_listed_whole_without_scrolling(empty, language):
    set_language(language)
    keys("F1")
    dialog = empty.dialog()
    QApplication.processEvents()
    assert [each.verticalScrollBar().maximum() for each in dialog.lists] == [0, 0, 0]
    assert all(each.columnWidth(0) >= each.sizeHintForColumn(0) for each in dialog.lists)


@pytest.mark.parametrize(
    "text", ["A line\n" * 9, "A sentence that is long enough to be wrapped at the edge of the box, and goes on.\n" * 4]
)
def test_a_text_box_grows_with_its_text_and_shrinks_again(reader, text):
    keys("Ctrl+5")
    box = reader.window.panel.conclusion.texts["impression"]
    least = box.height()
    reader.editor.edit(impression=text)
    reader.wait_until(lambda: box.height() > least and box.verticalScrollBar().maximum() == 0)
    keys("F6", "Ctrl+Z")
    reader.wait_until(lambda: box.height() == least)


@pytest.mark.parametrize(
    ("text", "age"),
    [
        ("from 11 y 10 m to 13 y", "11 y 10 m"),
        ("it is 7 months ahead", "7 months"),
        ("骨龄 10 岁 10 个月至", "10 岁 10 个月"),
    ],
)
def test_no_line_breaks_within_an_age(themed, text, age):
    label = Text(text)
    shown = label.property("text")
    for width in range(label.fontMetrics().horizontalAdvance(age) + 12, 200, 3):
        layout, lines = QTextLayout(shown, label.font()), []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            lines.append(shown[line.textStart() :][: line.textLength()].replace("\xa0", " ").replace("\u2060", ""))
        layout.endLayout()
        assert any(age in line for line in lines)
    assert label.text() == text


def test_a_height_without_its_day_asks_for_the_day(reader):
    keys("Ctrl+4")
    page = reader.window.panel.growth
    assert not page.undated.isVisible()
    reader.type(page.heights["height_cm"], "140")
    assert page.undated.isVisible()
    page.same_day.click()
    assert (page.undated.isVisible(), reader.editor.report.growth.figures.height_cm) == (False, 140)


def test_both_languages_are_chosen_on_the_first_page_of_the_settings(empty):
    empty.command("settings")
    dialog = empty.dialog()
    assert dialog.pages[0].report_language.isVisible()
    dialog.pages[0].report_language.put("zh_CN")
    dialog.accept()
    settings = empty.session.preferences.settings
    assert (settings.window_language, settings.report_language) == ("en", "zh_CN")

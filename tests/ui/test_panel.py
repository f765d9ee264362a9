"""The final age, free text and growth, worked by keyboard."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from di_desktop.domain.growth import GrowthInputs, HeightUnit
from tests.reports import readings


@pytest.mark.parametrize(
    ("years", "months", "expected"), [("11", "3", 135), ("", "30", 30), ("10.6", "", None), ("9", "14", None)]
)
def test_an_override_is_taken_only_where_it_is_clear(reader, years, months, expected):
    reader.command("page_conclusion")
    page = reader.window.panel.conclusion
    reader.type(page.years, years)
    reader.type(page.months, months)
    assert reader.editor.report.final.months == (expected or 120)
    assert bool(reader.window.panel.summary.warnings.text()) == (expected is None)


def test_typing_findings_triggers_no_shortcut_and_nothing_reaches_the_next_child(reader):
    reader.click(reader.spot_of("pip3"))
    reader.command("page_conclusion")
    reader.press(*"x <b>on</b>")
    assert (reader.reading.findings, reader.reading.placement.excluded) == ("x <b>on</b>", set())
    reader.show(readings.reading(name="Other^Child"))
    reader.press("z", modifier=Qt.KeyboardModifier.ControlModifier)
    assert reader.reading.findings == reader.window.panel.conclusion.texts["findings"].toPlainText() == ""


def test_heights_give_a_chart_and_keep_their_size_in_inches(reader):
    reader.command("page_growth")
    page = reader.window.panel.growth
    page.same_day.click()
    for name, text in (("height_cm", "139,7"), ("mother_cm", "160"), ("father_cm", "175")):
        reader.type(page.heights[name], text)
    section = reader.editor.report.growth
    assert (section.figures.height_cm, section.figures.target.cm, bool(section.chart)) == (139.7, 174, True)
    reader.qtbot.keyClick(page.unit, Qt.Key.Key_Down)
    assert (page.heights["height_cm"].text(), reader.reading.growth.unit) == ("55", HeightUnit.INCH)
    page.date.setFocus()
    assert (reader.reading.growth.height_cm, reader.reading.growth.father_cm) == (139.7, 175)


def test_an_implausible_height_is_used_only_once_confirmed(reader):
    reader.command("page_growth")
    page = reader.window.panel.growth
    page.same_day.click()
    reader.type(page.heights["height_cm"], "95")
    assert (reader.editor.report.growth.figures.height_cm, page.confirm.isVisible()) == (None, True)
    page.confirm.click()
    assert (reader.editor.report.growth.figures.height_cm, page.confirm.isVisible()) == (95, False)


def test_a_half_typed_height_does_not_reach_the_next_child(reader):
    reader.command("page_growth")
    reader.type(reader.window.panel.growth.heights["height_cm"], "13")
    reader.show(readings.reading(name="Other^Child"))
    reader.press(Qt.Key.Key_Tab)
    assert reader.reading.growth.height_cm is None


def test_no_page_names_or_dates_a_hidden_child(reader):
    reader.editor.edit(growth=GrowthInputs(140.0, reader.reading.study.exposure_date))
    reader.sign()
    reader.command("amend")
    reader.fill_in(reason="Not Daniel's hand")
    reader.sign()
    reader.command("hide_identity")
    for page in ("joints", "growth", "conclusion", "follow_up"):
        reader.command(f"page_{page}")
        typed = (field.displayText() for field in reader.window.findChildren(QLineEdit) if field.isVisible())
        shown = " ".join([reader.texts(reader.window), *typed])
        assert [part for part in ("Daniel", "2026-03-14") if part in shown] == []

"""The growth page over several visits, worked by keyboard."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from di_desktop.domain.growth import BodySize, GrowthInputs, GrowthReference, Treatment
from di_desktop.settings.preferences import Settings
from tests.growth_cases import short_boy, visit
from tests.reports.readings import EXPOSURE, born, reading
from tests.ui.keys import keys, write


def growth_page(reader, hand):
    reader.show(hand)
    reader.command("page_growth")
    return reader.window.panel.growth


def test_a_visit_is_typed_from_top_to_bottom(empty):
    page = growth_page(empty, reading())
    assert not page.details.isVisible()
    keys("Tab", "Space")
    for text in ("138", "31.5", "", "160", "176"):
        write(text)
        keys("Tab")
    keys("Space", "Tab", "Tab", "Down", "Tab", "Down", "Tab")
    write("2025-06-01")
    treated = {"treatment": Treatment.GROWTH_HORMONE, "treatment_start": born(9).replace(day=1)}
    assert empty.reading.growth == GrowthInputs(138, EXPOSURE, 160, 176, weight_kg=31.5, tanner_stage=1, **treated)


def test_the_parents_show_as_carried_over_and_are_not_copied(empty):
    empty.add(visit(12, 108, 120, height_cm=132.0, mother_cm=160.0, father_cm=176.0, reference=GrowthReference.CDC))
    page = growth_page(empty, reading())
    assert (page.heights["mother_cm"].text(), page.details.reference.value) == ("160", GrowthReference.CDC)
    assert "From an earlier visit: Mother’s height" in empty.texts(page)
    keys("Tab", "Space")
    write("138")
    keys(*["Tab"] * 5)
    assert empty.reading.growth == GrowthInputs(138, EXPOSURE)
    page.heights["father_cm"].setFocus()
    keys("Ctrl+A", "Backspace", "Tab")
    assert (page.heights["father_cm"].text(), empty.editor.report.growth.figures.target) == ("", None)
    empty.editor.undo()
    assert page.heights["father_cm"].text() == "176"


def test_a_chinese_site_starts_on_china_2005(start, networks):
    reader = start(networks, Settings(report_language="zh_CN"))
    page = growth_page(reader, reading())
    page.same_day.click()
    reader.type(page.heights["height_cm"], "138")
    assert reader.editor.report.growth.figures.inputs.used_reference is GrowthReference.CHINA


def test_the_headers_values_wait_to_be_taken(empty):
    study = replace(reading().study, patient_height_cm=138.0, patient_weight_kg=31.0)
    page = growth_page(empty, reading(study=study, header_study=study))
    assert ("header gives 138.0 cm" in empty.texts(page), empty.editor.report.growth) == (True, None)
    page.offer.click()
    assert (page.heights["weight_kg"].text(), page.date.value, page.offer.isVisible()) == ("31", EXPOSURE, False)


def test_a_visit_without_a_radiograph_is_added_and_removed(empty):
    page = growth_page(empty, visit(0, 120, 120, height_cm=138.0))
    page.more.click()
    page.details.add.click()
    dialog = empty.dialog()
    empty.type(dialog.date, "2025-03-14")
    empty.type(dialog.length, "1.32")
    dialog.accept()
    assert "impossible" in dialog.problem.text()
    empty.type(dialog.length, "132")
    dialog.accept()
    empty.settle()
    assert (empty.reading.growth.other_sizes, "6.0 cm a year" in empty.texts(page)) == (
        (BodySize(born(12), 132),),
        True,
    )
    empty.click_button("Remove", page)
    assert empty.reading.growth.other_sizes == ()


def test_hiding_the_identity_hides_every_date(empty):
    page = growth_page(empty, short_boy()[0])
    page.more.click()
    empty.command("hide_identity")
    typed = [field.displayText() for field in page.findChildren(QLineEdit)]
    shown = " ".join([empty.texts(page), *typed])
    assert ("114.6 cm" in shown, "202" in shown) == (True, False)

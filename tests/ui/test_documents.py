from dataclasses import replace

from pypdf import PdfReader
from PySide6.QtCore import Qt

from di_desktop.domain.growth import GrowthInputs
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.settings.preferences import Settings, load_settings
from di_desktop.ui.settings.reports import ReportsPage
from tests.reports import readings

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_one_key_drafts_the_impression_in_the_reports_language_and_undo_takes_it_back(start, networks):
    reader = start(networks, Settings(report_language="zh_CN"))
    reader.show(readings.reading(impression="Mine."))
    page = reader.window.panel.conclusion
    reader.press(Qt.Key.Key_F5)
    assert reader.reading.impression.startswith("骨龄 10 岁 6 个月")
    assert (reader.reading.impression.endswith("\nMine."), page.texts["impression"].hasFocus()) == (True, True)
    reader.press(Qt.Key.Key_Z, modifier=CONTROL)
    assert page.texts["impression"].toPlainText() == "Mine."


def test_a_stale_impression_is_marked_until_it_is_kept(reader):
    page = reader.window.panel.conclusion
    reader.command("draft_impression")
    reader.type(page.texts["impression"], "Ten years.")
    reader.editor.edit(final=FinalChoice(Origin.READER, months=131))
    assert page.stale.isVisible()
    page.draft.click()
    assert "10 y 11 m" in reader.reading.impression
    assert (reader.reading.impression.endswith("\nTen years."), page.stale.isVisible()) == (True, True)
    reader.press(Qt.Key.Key_Z, modifier=CONTROL)
    assert (reader.reading.impression, page.stale.isVisible()) == ("Ten years.", True)
    reader.command("sign")
    dialog = reader.dialog()
    reader.wait_until(lambda: "Does it still hold?" in dialog.doubts.text())
    assert not dialog.ok.isEnabled()
    dialog.reject()
    page.stale.holds.click()
    assert (reader.reading.impression, page.stale.isVisible()) == ("Ten years.", False)


def test_a_phrase_is_saved_used_and_removed(reader):
    def entries(name):
        (menu := page.phrases[name].menu()).aboutToShow.emit()
        return {action.text(): action for action in menu.actions()}

    page = reader.window.panel.conclusion
    reader.command("page_conclusion")
    reader.type(page.texts["findings"], "Radius & ulna <intact>.")
    page.texts["findings"].selectAll()
    entries("findings")["Save the selected text as a phrase"].trigger()
    assert load_settings().documents.phrases == ("Radius & ulna <intact>.",)
    reader.type(page.texts["impression"], "Normal.")
    entries("impression")["Radius && ulna <intact>."].trigger()
    assert reader.reading.impression == "Normal. Radius & ulna <intact>."
    entries("impression")["Remove a phrase"].menu().actions()[0].trigger()
    assert load_settings().documents.phrases == ()


def test_the_headers_reason_is_offered_and_never_taken_unasked(empty):
    hand, page = readings.reading(), empty.window.panel.conclusion
    empty.show(replace(hand, header_study=replace(hand.study, reason="Short stature")))
    empty.command("page_conclusion")
    assert ("From the header: Short stature" in empty.texts(page), empty.reading.indication) == (True, "")
    page.use_reason.click()
    assert (empty.reading.indication, page.use_reason.isVisible()) == ("Short stature", False)


def test_the_familys_page_comes_after_signing_with_what_the_reader_chose(empty, tmp_path):
    empty.show(readings.reading(150, growth=GrowthInputs(142, readings.EXPOSURE)))
    empty.command("family_page")
    assert "Sign the report first" in empty.dialog().text()
    empty.dialog().accept()
    empty.focus()
    empty.command("page_conclusion")
    choices = empty.window.panel.conclusion.family
    empty.qtbot.keyClick(choices.next_check, Qt.Key.Key_Down)
    assert choices.adult_height.isVisible()
    choices.adult_height.click()
    empty.sign()
    assert not choices.isEnabled()
    empty.command("family_page")
    dialog = empty.dialog()
    empty.wait_until(lambda: dialog.pages)
    dialog.save.click()
    empty.save_as(path := tmp_path / "family.pdf")
    empty.wait_until(path.exists)
    (page,) = PdfReader(path).pages
    assert all(words in page.extract_text() for words in ("About 3 months after", "Likely height as an adult"))


def test_the_settings_choose_the_sections(qtbot):
    qtbot.addWidget(page := ReportsPage(Settings()))
    assert page.applied_to(Settings()) == Settings()
    page.sections["joints"].click()
    assert page.applied_to(Settings()).documents.sections == ("growth", "follow_up", "stages", "method")

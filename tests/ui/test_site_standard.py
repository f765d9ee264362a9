"""A site that reports RUS-CHN: the offer, the setting, what leads, and how many keys a case takes."""

import os

import pytest
from pypdf import PdfReader
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabBar

from di_desktop.domain.reading import FinalChoice
from di_desktop.domain.standards import Origin
from di_desktop.settings.preferences import Settings, load_settings
from di_desktop.ui.panel.panel import WIDTH
from tests.imaging.builders import dicom_bytes
from tests.reports import readings
from tests.ui.keys import keys, sign

CHINESE = Settings(window_language="zh_CN", report_language="zh_CN", standard="rus_chn")


def on_rus_chn(reader):
    reader.show(readings.unscored(fits=None, final=FinalChoice(standard="rus_chn")))
    reader.settle()
    return reader


@pytest.mark.parametrize(("correction", "strokes"), [((), 4), (("Ctrl+3", "6", "2"), 7)])
def test_a_case_goes_from_opening_to_a_signed_chinese_pdf(start, staged, tmp_path, monkeypatch, correction, strokes):
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(tmp_path))
    reader = start(staged, CHINESE)
    reader.session.window_state.setValue("signer", "王医生")
    (image := tmp_path / "hand.dcm").write_bytes(dicom_bytes(PatientBirthDate="20160314", StudyDate="20260314"))
    reader.open(image)
    pressed, click = [], QTest.keyClick
    monkeypatch.setattr(QTest, "keyClick", lambda *key: (pressed.append(key), click(*key)))
    keys(*correction)
    sign(reader)
    keys("Ctrl+E")
    reader.wait_until(reader.dialog().isActiveWindow)
    keys("Return")
    reader.wait_until(lambda: list(tmp_path.glob("*.pdf")))
    assert len(pressed) == strokes
    record = reader.stored()
    assert record.standing_signature.signer == "王医生"
    assert record.reading.stages.get("rus_chn") == ({"metacarpal_1": 8} if correction else None)
    final = reader.editor.report.final
    assert (final.standard, final.origin) == ("rus_chn", Origin.NETWORKS)
    text = "".join(PdfReader(next(tmp_path.glob("*.pdf"))).pages[0].extract_text().split())
    assert [part for part in ("骨龄", "RUS-CHN", "王医生", "".join(reader.headline.split())) if part not in text] == []


def test_the_age_is_shown_with_its_standard_and_difference(staged, empty):
    report = on_rus_chn(empty).editor.report
    span = "{} y {} m".format(*divmod(round(report.final.months) - 120, 12))
    for shown, difference in ((empty.texts(empty.window.panel.summary), f"{span} ahead"), (empty.cards[0], f"+{span}")):
        assert [part for part in (empty.headline, "RUS-CHN", difference) if part not in shown] == []


def test_signing_names_the_doubtful_bones_that_are_left(staged, empty):
    on_rus_chn(empty)
    keys("Ctrl+3", "Return", "F9")
    reminder = empty.dialog().reminders.text()
    assert ("Distal phalanx V" in reminder, "Metacarpal I" in reminder) == (True, False)


def test_the_reader_chooses_another_standard_for_one_study(staged, reader):
    keys("Ctrl+5")
    page = reader.window.panel.conclusion
    page.standard.setFocus()
    keys("End")
    assert (reader.editor.report.final.standard, reader.reading.final.origin) == ("tw3c_rus", Origin.NETWORKS)
    reader.type(page.years, "9")
    assert reader.reading.final == FinalChoice(Origin.READER, "tw3c_rus", 108)


def test_the_setting_is_saved_and_brings_its_worksheet_to_the_front(reader):
    reader.command("settings")
    dialog = reader.dialog()
    dialog.pages[0].standard.put("tw3_rus")
    dialog.accept()
    page = reader.window.panel.worksheet
    assert (load_settings().standard, page.isVisible(), page.standard.value) == ("tw3_rus", True, "tw3_rus")


@pytest.mark.parametrize(("answer", "standard"), [(0, "rus_chn"), (1, "greulich_pyle")])
def test_a_chinese_window_offers_rus_chn_once(start, staged, answer, standard):
    reader = start(staged, Settings(window_language="zh_CN"))
    reader.go_to(reader.add(readings.unscored(fits=None)))
    offer = reader.window.offer
    assert offer.isVisible()
    list(offer.answers.values())[answer].click()
    assert (load_settings().standard, reader.editor.report.final.standard) == (standard, standard)
    assert not offer.isVisible()
    reader.quit()
    assert not start(staged, Settings(window_language="zh_CN")).window.offer.isVisible()


def test_an_english_window_offers_nothing(empty):
    assert not empty.window.offer.isVisible()


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_the_tabs_and_the_final_age_fit_the_narrowest_panel(start, staged, language):
    panel = on_rus_chn(start(staged, Settings(window_language=language))).window.panel
    assert panel.findChild(QTabBar).sizeHint().width() <= WIDTH
    assert panel.conclusion.own.parentWidget().minimumSizeHint().width() <= WIDTH - 34

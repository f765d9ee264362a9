import csv
import re
import sys
from collections import Counter

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QComboBox, QLineEdit

from di_desktop.clinical.chn_fits.files import active_fits, site_fits_path, write_fits
from di_desktop.networks.description import shipped_version
from di_desktop.settings.pacs import PacsSettings
from di_desktop.settings.preferences import Settings, load_settings, save_settings
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.commands import MENUS
from di_desktop.ui.panel.stage_entry import NEVER_COMMANDS
from di_desktop.workflow.site.graded_table import columns
from tests.clinical.graded import graded_hands
from tests.imaging.builders import dicom_bytes, write
from tests.reports import readings

COMMANDS = [command for sections in MENUS.values() for section in sections for command in section]


def test_no_key_has_two_meanings(qapp):
    keys = Counter(QKeySequence(key).toString() for command in COMMANDS for key in command.keys) + Counter(
        NEVER_COMMANDS
    )
    assert [key for key, count in keys.items() if count > 1 or not key] == []


def test_every_command_is_bound_once(start, networks, monkeypatch):
    bound = []
    for method in ("bind", "bind_switch"):
        monkeypatch.setattr(Actions, method, lambda self, name, *_: bound.append(name))
    start(networks)
    assert sorted(bound) == sorted(command.name for command in COMMANDS)


def test_one_key_lists_the_shortcuts(empty):
    empty.press(Qt.Key.Key_F1)
    rows = [each.topLevelItem(row) for each in empty.dialog().lists for row in range(each.topLevelItemCount())]
    assert ("Copy as text", "F8,  Ctrl+Shift+C") in [(row.text(0).strip(), row.text(1)) for row in rows]


def test_the_window_fits_a_laptop(reader):
    reader.click(reader.spot_of("wrist"))
    least = reader.window.minimumSizeHint()
    assert (least.width() <= 1200, least.height() <= 680) == (True, True)


def test_the_two_languages_are_chosen_separately_and_the_study_stays(reader):
    reader.editor.edit(findings="Kept")
    reader.command("settings")
    reader.dialog().pages[0].language.put("zh_CN")
    old = reader.window
    with reader.qtbot.waitSignal(old.destroyed):
        reader.dialog().accept()
    assert (reader.headline.replace(" ", ""), load_settings()) == ("10岁0个月", Settings(window_language="zh_CN"))
    reader.command("copy")
    assert "Findings: Kept" in QGuiApplication.clipboard().text()
    reader.command("undo")
    reader.settle()
    assert (reader.reading.findings, reader.footer) == ("", "草稿 · 已保存")


def test_unusable_settings_are_not_saved(empty, tmp_path):
    empty.command("settings")
    dialog = empty.dialog()
    general, reports, *_ = dialog.pages
    general.encoding.setCurrentText("GBX")
    dialog.accept()
    assert "GBX" in dialog.problem.text()
    general.encoding.setCurrentText("GBK")
    reports.logo.setText(str(write(tmp_path / "logo.png", b"no picture")))
    dialog.accept()
    assert ("logo" in dialog.problem.text(), load_settings()) == (True, Settings())
    reports.logo.clear()
    dialog.accept()
    assert empty.session.preferences.settings.undeclared_encoding == load_settings().undeclared_encoding == "GBK"


def test_the_preview_shows_the_pages_and_hides_what_the_screen_hides(reader, tmp_path):
    reader.command("hide_identity")
    reader.command("preview")
    dialog = reader.dialog()
    reader.wait_until(lambda: dialog.pages)
    dialog.save.click()
    reader.save_as(path := tmp_path / "a.pdf")
    reader.wait_until(path.exists)
    pages = PdfReader(path).pages
    assert (len(pages), "Okafor" in pages[0].extract_text()) == (len(dialog.pages), False)


@pytest.mark.parametrize("is_signed", [False, True])
def test_free_text_joins_an_anonymous_preview_only_when_it_is_ticked(reader, tmp_path, is_signed):
    def saved(name):
        dialog.save.click()
        reader.save_as(path := tmp_path / name)
        reader.wait_until(path.exists)
        text = PdfReader(path).pages[0].extract_text()
        return "No fracture" in text, "Okafor" in text

    reader.editor.edit(findings="No fracture.")
    if is_signed:
        reader.sign()
    reader.command("hide_identity")
    reader.command("preview")
    dialog = reader.dialog()
    assert saved("a.pdf") == (False, False)
    dialog.privacy.free_text.click()
    assert saved("b.pdf") == (True, False)
    dialog.privacy.anonymous.click()
    assert saved("c.pdf") == (True, True)
    dialog.privacy.anonymous.click()
    assert saved("d.pdf") == (False, False)


@pytest.mark.parametrize("is_anonymous", [False, True])
def test_looking_at_dicom_does_not_lose_the_tick_that_leaves_out_the_identity(reader, is_anonymous):
    reader.editor.hide_identity(is_anonymous)
    reader.command("export_records")
    dialog = reader.dialog()
    offered = []
    for kind in ("dicom", "pdf", "dicom", "csv"):
        dialog.kind.put(kind)
        offered.append(dialog.anonymous.isChecked())
    assert offered == [False, is_anonymous] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the print dialog is the system's own")
def test_printing_gives_the_printer_every_page(reader, tmp_path):
    reader.command("preview")
    preview = reader.dialog()
    reader.wait_until(lambda: preview.pages)
    count = len(preview.pages)
    preview.print.click()
    dialog = reader.dialog()
    printers = dialog.findChild(QComboBox, "printers")
    printers.setCurrentIndex(printers.count() - 1)  # the file, never a real printer
    dialog.findChild(QLineEdit, "filename").setText(str(tmp_path / "printed.pdf"))
    dialog.accept()
    reader.session.pdf_worker.close()
    assert [len(page.images) for page in PdfReader(tmp_path / "printed.pdf").pages] == [1] * count


def test_an_export_that_fails_says_why(reader, tmp_path):
    reader.command("export_pdf")
    dialog = reader.dialog()
    dialog.fileSelected.emit(str(write(tmp_path / "file", b"") / "a.pdf"))
    dialog.close()
    reader.wait_until(lambda: "Nothing can be written" in reader.alert)


def test_the_fits_show_this_hand_but_for_an_excluded_roi(reader):
    reader.press("n", "x")
    reader.settle()
    reader.command("fit_plots")
    marked = [name for name, view in reader.dialog().views.items() if view.point.getData()[0] is not None]
    assert (len(marked), "dip5" in marked) == (10, False)


def test_a_sites_fits_are_refitted_for_new_weights_and_compared_before_they_are_adopted(empty, networks):
    write_fits(site_fits_path(), readings.proportional_fits(readings.VERSION))
    rescored = (hand.assessment for hand in graded_hands(version=shipped_version()))
    networks.score = lambda *_: next(rescored)
    for hand in graded_hands():
        scored = hand.assessment
        found = {"placement": scored.placement, "assessment": scored, "found": scored}
        empty.add(readings.reading(sex=scored.sex, stages={"chn": hand.stages}, **found))
    empty.command("site_fits")
    dialog = empty.dialog()
    dialog.from_worksheets.click()
    empty.wait_until(dialog.adopt.isEnabled)
    assert (dialog.comparison.topLevelItemCount(), active_fits(readings.VERSION).model_version) == (
        44,
        readings.VERSION,
    )
    empty.type(dialog.name, "Ward 7")
    dialog.adopt.click()
    assert active_fits(shipped_version()).name == "Ward 7"
    dialog.revert.click()
    assert not active_fits(shipped_version()).is_site
    assert dialog.state.text().endswith("chn_fits_earlier_2.json.")


def test_too_few_graded_hands_are_refused_and_bad_lines_named(empty, tmp_path):
    write(tmp_path / "a.dcm", dicom_bytes())
    with (tmp_path / "graded.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns(), *([name, "male", *[4] * 14] for name in ("a.dcm", "missing.dcm"))])
    empty.command("site_fits")
    dialog = empty.dialog()
    dialog.read_table(str(tmp_path / "graded.csv"))
    empty.wait_until(lambda: dialog.state.property("tone") == "warning")
    assert dialog.left_out.toPlainText().startswith("Line 3")
    assert not dialog.adopt.isEnabled()


def test_copy_and_export_leave_out_what_the_screen_hides_and_say_so(reader, tmp_path):
    reader.editor.edit(findings="Danny is well")
    reader.command("hide_identity")
    reader.command("copy")
    assert reader.window.status.currentMessage().endswith("The identity is left out.")
    reader.export(path := tmp_path / "a.pdf")
    for text in (QGuiApplication.clipboard().text(), PdfReader(path).pages[0].extract_text()):
        assert [part for part in ("10 y 0 m", "Okafor", "Daniel", "Danny", "PID-4711") if part in text] == ["10 y 0 m"]


def test_a_sites_fits_from_a_csv_file(empty, networks, tmp_path):
    hands = graded_hands(version=shipped_version())
    assessments = (hand.assessment for hand in hands)
    networks.score = lambda *_: next(assessments)
    rows = [
        [
            write(tmp_path / f"{number}.dcm", dicom_bytes(PatientSex=None)).name,
            hand.assessment.sex,
            *hand.stages.values(),
        ]
        for number, hand in enumerate(hands)
    ]
    with (tmp_path / "graded.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns(), *rows])
    empty.command("site_fits")
    dialog = empty.dialog()
    dialog.read_table(str(tmp_path / "graded.csv"))
    empty.wait_until(dialog.adopt.isEnabled)
    dialog.adopt.click()
    assert {fit.n for fit in active_fits(shipped_version()).rois} == {40}


@pytest.mark.parametrize("command", ["open", "open_folder"])
def test_the_open_dialogs_speak_chinese_and_open_what_is_chosen(start, networks, tmp_path, command):
    reader = start(networks, Settings(window_language="zh_CN"))
    path = write(tmp_path / "光盘" / "IM1", dicom_bytes(PatientID="42"))
    reader.command(command)
    assert not re.search("[a-z]{2}", reader.texts(reader.dialog()))
    reader.save_as(path if command == "open" else path.parent)
    reader.settle()
    assert reader.reading.patient.id == "42"


def test_the_settings_dialog_keeps_what_another_window_has_saved(start, networks):
    reader = start(networks, Settings(pacs=PacsSettings(timeout_seconds=2.5)))
    reader.command("settings")
    save_settings(Settings(paper="Letter", pacs=PacsSettings(own_ae_title="THEIRS", timeout_seconds=7)))
    reader.dialog().pages[1].department.setText("Ours")
    reader.dialog().accept()
    pacs = PacsSettings(own_ae_title="THEIRS", timeout_seconds=7)
    assert load_settings() == Settings(paper="Letter", department="Ours", pacs=pacs)

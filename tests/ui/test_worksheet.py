"""The worksheets, worked by key events alone."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.standards import Origin
from di_desktop.ui.panel.stage_entry import Entry, with_key
from tests.reports import readings
from tests.ui.keys import keys, write


@pytest.fixture
def filled(staged, reader):
    return reader


def labels(reader, standard):
    """Returns the confirmed stages as the standard prints them."""
    stages = reader.reading.stages.get(standard, {})
    return {bone: STAGING[standard].stage_labels(bone)[stage] for bone, stage in stages.items()}


def listed(reader, column):
    bones = reader.window.panel.worksheet.bones
    return [bones.topLevelItem(index).text(column) for index in range(bones.topLevelItemCount())]


@pytest.mark.parametrize("standard", STAGING)
def test_every_stage_is_reached_by_its_printed_label(standard):
    for bone in worksheet(readings.reading(), standard).rows:
        for stage, label in enumerate(bone.stage_labels):
            entry = Entry()
            for key in label.replace("(", "").replace(")", ""):
                assert not entry.is_complete
                entry = with_key(entry, key, bone)
            needs_enter = (standard, bone.bone, label) == ("chn", "radius", "1")
            assert (entry.stage, entry.is_complete) == (stage, not needs_enter)


def test_it_opens_filled_with_the_doubtful_bones_first_and_stays_in_that_order(filled):
    keys("Ctrl+3")
    page, names = filled.window.panel.worksheet, listed(filled, 0)
    assert names[:3] == ["Metacarpal I", "Distal phalanx V", "Radius"]
    assert listed(filled, 1)[:3] == ["5(2) ?", "5(2) ?", "5(2)"]
    assert [tile.caption for tile in page.pictures.grid.tiles] == [
        "This child",
        "5(2) · 40%",
        "5(0) · 30%",
        "6(0) · 30%",
    ]
    assert filled.reading.stages == {}
    keys("Return", "Right", "Return")
    assert (listed(filled, 0), listed(filled, 1)[:3]) == (names, ["5(2) ✓", "6(0) ✓", "5(2)"])
    assert page.bones.currentItem().text(0) == "Radius"
    assert labels(filled, "chn") == {"metacarpal_1": "5", "distal_phalanx_5": "6"}
    keys("Up", "Backspace")
    assert labels(filled, "rus_chn") == {"metacarpal_1": "5(2)"}


def test_a_worksheet_that_is_opened_before_the_scoring_ends_is_lined_up_then(staged, empty):
    staged.may_answer.clear()
    empty.show(readings.unscored(fits=None))
    empty.command("page_rus_chn")
    staged.may_answer.set()
    empty.settle()
    assert empty.window.panel.worksheet.bones.currentItem().text(0) == listed(empty, 0)[0] == "Metacarpal I"


@pytest.mark.parametrize(
    ("page", "standard", "typed", "expected"),
    [
        ("Ctrl+3", "rus_chn", "8 4 7 0 6 2 5", ["8(4)", "7(0)", "6(2)", "5"]),
        ("Ctrl+3", "rus_chn", "6 5 ( 2 ) 4", ["6", "5(2)", "4"]),
        ("Ctrl+3", "rus_chn", "8", []),
        ("Ctrl+3", "rus_chn", "8 Return Return", ["8(0)"]),
        ("Ctrl+3", "rus_chn", "8 Backspace 6", ["6"]),
        ("Ctrl+3", "rus_chn", "8 Down Up 4", ["4"]),
        ("Ctrl+3", "rus_chn", "8 7 6 4 Return 4", []),
        ("Ctrl+3", "rus_chn", "5 5 Esc 5 2", ["5(2)"]),
        ("Ctrl+3", "rus_chn", "E 4", []),
        ("Ctrl+2", "chn", "1 0 7", ["10", "7"]),
        ("Ctrl+2", "chn", "1 Return 0", ["1", "0"]),
        ("Ctrl+2", "chn", "1 2 2", []),
        ("Ctrl+2", "chn", "9 8 8 8", ["9"]),
        ("Ctrl+8", "tw3_rus", "I H G F", ["I", "H", "G", "F"]),
        ("Ctrl+9", "tw3c_rus", "H I 5", ["H"]),
    ],
)
def test_no_stage_is_set_that_was_not_typed_for_its_bone(reader, page, standard, typed, expected):
    keys(page, *typed.split())
    assert labels(reader, standard) == dict(zip(STAGING[standard].bones, expected, strict=False))
    assert not reader.window.commands["invert"].isChecked()


def test_a_sub_stage_that_does_not_exist_does_not_reach_the_next_bone(filled):
    keys("Ctrl+3", "Down", "Down")
    write("60")
    assert labels(filled, "rus_chn") == {"radius": "6"}
    assert "far from the automatic" in filled.window.panel.worksheet.hint.text()
    keys("Return")
    assert labels(filled, "rus_chn") == {"radius": "6", "ulna": "0"}


def test_a_digit_too_many_leaves_the_last_bone_alone(reader):
    keys("Ctrl+3")
    write("3" * 13 + "2")
    assert list(labels(reader, "rus_chn").values()) == ["3"] * 13


def test_a_begun_stage_does_not_reach_the_next_child(reader):
    keys("Ctrl+3", "8")
    assert listed(reader, 1)[0] == "8…"
    reader.show(readings.reading(name="Other^Child"))
    keys("Ctrl+3", "4")
    assert labels(reader, "rus_chn") == {"radius": "4"}


def test_a_key_held_down_accepts_nothing(reader):
    keys("Ctrl+2")
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier, "\r", autorep=True)
    QApplication.sendEvent(reader.window.focusWidget(), held)
    assert reader.reading.stages == {}


def test_each_worksheet_starts_at_its_first_open_bone(reader):
    write("nnn")
    keys("Ctrl+2")
    write("3" * 5)
    keys("Ctrl+5", "Ctrl+2")
    write("2" * 9)
    assert [bone.confirmed_stage for bone in reader.editor.report.chn.rows] == [3] * 5 + [2] * 9


def test_a_finished_worksheet_is_asked_about_until_it_is_the_final_age(filled):
    keys("Ctrl+3", *["Return"] * 13, "F9")
    dialog = filled.dialog()
    assert ("RUS-CHN worksheet" in dialog.doubts.text(), dialog.ok.isEnabled()) == (True, False)
    dialog.reject()
    filled.window.panel.worksheet.make_final.click()
    final = filled.editor.report.final
    assert (final.origin, final.standard) == (Origin.WORKSHEET, "rus_chn")
    filled.sign()

from threading import Event

import pytest
from PySide6.QtCore import Qt

from di_desktop.workflow.audit import run
from tests.reports import readings
from tests.workflow.audited import keep, of_child, typed
from tests.workflow.day import pdf_text


@pytest.fixture
def dialog(empty):
    for number in range(12):
        reading = of_child(typed(readings.reading(), 120 + number), f"P{number}")
        empty.session.archive.write(keep, reading, "Dr Rao", unit="<b>ROOM" if number else "")
    empty.command("audit")
    empty.settle()
    return empty.dialog()


def shown(dialog):
    rows = dialog.section.rows
    return {
        rows.topLevelItem(each).text(0): rows.topLevelItem(each).text(1) for each in range(rows.topLevelItemCount())
    }


def test_each_group_has_its_figures_and_its_plot(dialog):
    assert shown(dialog)["Compared with the signed age"] == "12"
    dialog.contents.setCurrentRow(1)
    view = dialog.section
    assert (view.rows.topLevelItem(0).text(2), shown(dialog)["Unit: <b>ROOM"]) == ("+0.5", "11")
    assert sorted(view.plot.points.getData()[1]) == list(range(-5, 7))
    view.rows.setCurrentItem(view.rows.topLevelItem(4))
    assert (view.plot.isVisible(), view.caption.text()) == (False, "This group is too small to plot.")


def test_a_period_and_a_table_change_what_is_shown_and_saved(empty, dialog, tmp_path):
    (table := tmp_path / "r.csv").write_text("patient_id,exposure_date,bone_age_months,standard\nP1,2026-03-14,99,gp\n")
    empty.click_button("Independent readings…", dialog)
    empty.save_as(table)
    empty.settle()
    assert shown(dialog)["Compared with the automatic age"] == "1"
    for label, name in (("Save PDF…", "a.pdf"), ("Save CSV with patient IDs…", "a.csv")):
        empty.click_button(label, dialog)
        empty.save_as(tmp_path / name)
        empty.settle()
    assert "AI against independent readings" in pdf_text((tmp_path / "a.pdf").read_bytes())
    assert len((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()) == 13
    empty.click_button("Without the table", dialog)
    for text, expected in (("3/4/2026", None), ("2026-04-01", "0")):
        empty.type(dialog.since, text)
        empty.qtbot.keyClick(dialog.since, Qt.Key.Key_Return)
        empty.settle()
        assert shown(dialog).get("Archived images") == expected


def test_closing_the_dialog_stops_the_work_and_leaves_no_file(empty, dialog, tmp_path, monkeypatch):
    begun, closed = Event(), Event()
    monkeypatch.setattr(run, "csv_row", lambda *_: [begun.set(), closed.wait(10)])
    (folder := tmp_path / "out").mkdir()
    empty.click_button("Save CSV with patient IDs…", dialog)
    empty.save_as(folder / "a.csv")
    empty.wait_until(begun.is_set)
    dialog.reject()
    closed.set()
    empty.settle()
    assert list(folder.iterdir()) == []

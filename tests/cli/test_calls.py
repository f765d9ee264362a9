import re
import sys

import pytest

from di_desktop.cli.main import COMMANDS, main
from di_desktop.settings.preferences import Settings, save_settings


def stopped(words, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words)
    return stop.value.code, "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "call",
    ["-h", *(f"{name} -h" for name in COMMANDS), "assess", "assess a --sex x", "assess a --csv", "assess a --d", "--x"],
)
def test_help_and_wrong_calls_are_in_the_windows_language(call, capsys):
    two_english_words = re.compile(r" [a-z]{2,} [a-z]{2,}[ :]")
    assert stopped(call.split(), capsys)[1].startswith("usage: ")
    save_settings(Settings(window_language="zh_CN"))
    _, text = stopped(call.split(), capsys)
    assert text.startswith("命令使用方法：di-desktop ")
    assert not two_english_words.search(text)


@pytest.mark.parametrize(("word", "meant"), [("asses", "assess"), ("Doctor", "doctor"), ("help", "--help")])
def test_a_mistyped_command_opens_no_window_but_a_folder_of_that_name_does(word, meant, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("di_desktop.cli.window.run", lambda arguments: 0)
    code, text = stopped([word, "hand.dcm"], capsys)
    assert (code, text.endswith(f"did you mean {meant}?\n")) == (2, True)
    (tmp_path / word).mkdir()
    assert main([word]) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_points_to_assess(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 1
    assert "di-desktop assess" in capsys.readouterr().err

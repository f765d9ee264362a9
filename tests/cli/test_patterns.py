import json
import shutil
import sys
from pathlib import Path

import pytest

from di_desktop.cli.main import main
from di_desktop.cli.patterns import expanded
from di_desktop.settings.folders import SAMPLE


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("b.dcm", "a.dcm", "._a.dcm", "a.txt", "[1] 手/IM1", "[1] 手/IM22", "1 手/IM3"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("given", "found"),
    [
        (["a.txt", "*.dcm"], ["a.txt", "a.dcm", "b.dcm"]),
        (["[1] 手/IM?"], ["[1] 手/IM1"]),
        (["*/IM?"], ["1 手/IM3", "[1] 手/IM1"]),
        (["[ab].dcm", "gone.dcm"], ["[ab].dcm", "gone.dcm"]),
    ],
)
def test_stars_and_question_marks_expand_and_brackets_do_not(folder, given, found):
    assert expanded(map(Path, given)) == list(map(Path, found))
    assert expanded(folder / name for name in given) == [folder / name for name in found]


@pytest.mark.skipif(sys.platform == "win32", reason="no file can have that name")
def test_a_file_of_that_very_name_wins(folder):
    Path("*.dcm").touch()
    assert expanded([Path("*.dcm")]) == [Path("*.dcm")]


def test_assess_reads_the_matches_and_fails_on_a_pattern_without_any(tmp_path, capfd):
    shutil.copy(SAMPLE, tmp_path / "hand.dcm")
    assert main(["assess", "--json", str(tmp_path / "*.dcm"), str(tmp_path / "*.png")]) == 1
    out, err = capfd.readouterr()
    results = {Path(each["file"]).name: each for each in map(json.loads, out.splitlines())}
    assert {name: each["status"] for name, each in results.items()} == {"hand.dcm": "ok", "*.png": "refused"}
    assert "no such file" in results["*.png"]["reason"]
    assert f"No file matches {tmp_path / '*.png'}." in err


def test_the_window_gets_the_matches(folder, monkeypatch):
    opened = []
    monkeypatch.setattr("di_desktop.ui.app.run", lambda paths: opened.extend(paths) or 0)
    assert main(["*.dcm"]) == 0
    assert opened == [Path("a.dcm"), Path("b.dcm")]

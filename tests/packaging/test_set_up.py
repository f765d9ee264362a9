import tomllib
from importlib import import_module
from pathlib import Path, PureWindowsPath

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]
HOME = PureWindowsPath(r"C:\Users\wang.xiaoming")


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return import_module


@pytest.mark.parametrize(
    ("computer", "said"),
    [
        (("3.11", "linux-x86_64", "", "2.36"), None),
        (("3.13", "win-amd64", "", ""), None),
        (("3.12", "macosx-arm64", "14.0", ""), None),
        (("3.9", "macosx-arm64", "15.1", ""), "Python 3.11 to 3.13, and this is 3.9"),
        (("3.14", "win-amd64", "", ""), "Python 3.11 to 3.13, and this is 3.14"),
        (("3.12", "win32", "", ""), "64-bit Python"),
        (("3.12", "win-arm64", "", ""), "Intel and AMD"),
        (("3.12", "macosx-x86_64", "14.5", ""), "Apple silicon"),
        (("3.12", "macosx-arm64", "13.6.1", ""), "macOS 14 or later, and this is 13.6.1"),
        (("3.12", "linux-armv7l", "", "2.36"), "64-bit"),
        (("3.12", "linux-x86_64", "", "2.17"), "glibc 2.28"),
        (("3.12", "linux-aarch64", "", "2.28"), "glibc 2.31"),
        (("3.12", "linux-x86_64", "", ""), "glibc 2.28"),
    ],
)
def test_it_names_what_a_computer_lacks(script, computer, said):
    found = script("support").obstacle(*computer)
    assert said in found if said else found is None


def test_pip_accepts_the_same_pythons(script):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    accepted = SpecifierSet(project["requires-python"]).filter(f"3.{minor}" for minor in range(30))
    assert tuple(accepted) == script("support").PYTHONS


@pytest.mark.parametrize("length", [10, 67, 68, 69, 120, 200])
def test_the_environment_lies_where_windows_can_hold_torch(script, length):
    usual = PureWindowsPath("C:/" + "d" * (length - 3), ".venv")
    place = script("environment").shallow_place(usual, HOME)
    assert len(str(place / "Lib" / "site-packages" / ("t" * 167))) < 260
    assert (place == usual) == (length <= 67)


def test_deep_checkouts_do_not_share_an_environment(script):
    places = {script("environment").shallow_place(HOME / (name * 80), HOME) for name in "ab"}
    assert len(places) == 2


def test_it_stops_where_the_home_is_too_deep_as_well(script):
    with pytest.raises(SystemExit, match="Move the checkout"):
        script("environment").shallow_place(HOME / ("d" * 80), HOME / ("d" * 60))

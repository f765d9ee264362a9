import os
import shutil

import pytest

from di_desktop.service import folder as module
from di_desktop.service.folder import Folder


def write(path, content=b"x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return str(path)


def seen(folder):
    return {path: stamp and stamp.size for path, stamp in folder.changes().items()}


def test_it_tells_of_each_new_changed_and_vanished_file_once(tmp_path):
    deep, top = write(tmp_path / "a/b/IM1"), write(tmp_path / "IM2")
    for name in (".hidden", "IM3.part", ".snapshot/IM4", "$RECYCLE.BIN/IM5"):
        write(tmp_path / name)
    if os.name == "posix":
        (tmp_path / "a/b/loop").symlink_to(tmp_path)
        os.mkfifo(tmp_path / "pipe")
    folder = Folder(tmp_path)
    assert [seen(folder), seen(folder)] == [{deep: 1, top: 1}, {}]
    write(tmp_path / "IM2", b"longer")
    (tmp_path / "IM3.part").rename(tmp_path / "IM3")
    shutil.rmtree(tmp_path / "a")
    assert seen(folder) == {top: 6, str(tmp_path / "IM3"): 1, deep: None}
    write(tmp_path / "a/b/IM1", b"back")
    assert [seen(folder), seen(folder)] == [{deep: 4}, {}]


def test_a_share_that_goes_away_is_named_and_its_files_are_found_when_it_is_back(tmp_path):
    root = tmp_path / "share"
    path, folder = write(root / "day/IM1"), Folder(root)
    seen(folder)
    root.rename(tmp_path / "away")
    assert (seen(folder), folder.unreadable) == ({path: None}, {str(root)})
    (tmp_path / "away").rename(root)
    assert (seen(folder), folder.unreadable) == ({path: 1}, set())


@pytest.mark.parametrize("layout", ["IM{}", "study{}/IM1"])
def test_a_look_is_bounded_and_still_comes_to_every_old_file(tmp_path, monkeypatch, layout):
    for name, value in (("_RECENT_COUNT", 5), ("_TURN_COUNT", 20), ("_COARSE_SECONDS", -1)):
        monkeypatch.setattr(module, name, value)
    old, folder = [write(tmp_path / layout.format(number)) for number in range(400)], Folder(tmp_path)
    assert len(seen(folder)) == 400
    new, calls, stat = write(tmp_path / layout.format("new")), [], os.stat
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda path, **options: calls.append(path) or stat(path, **options))
        assert seen(folder) == {new: 1}
    assert len(calls) < 60
    write(tmp_path / layout.format(7), b"overwritten")
    assert [found for _ in range(45) if (found := seen(folder))] == [{old[7]: 11}]

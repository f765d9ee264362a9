import os
import stat
import sys

import pytest

from di_desktop.settings.files import check_writable, new_folder, write_atomically

MAKERS = [check_writable, lambda folder: new_folder(folder, "a"), lambda folder: write_atomically(folder / "a", b"")]


@pytest.mark.parametrize("make", MAKERS)
def test_a_folder_that_refuses_is_tried_once(make, tmp_path, monkeypatch):
    """Windows calls such a folder writable, and then refuses every name in it."""
    tried = []

    def refuse(path, *arguments):
        tried.append(path)
        raise PermissionError

    with monkeypatch.context() as patched, pytest.raises(PermissionError):
        patched.setattr(os, "open", refuse)
        patched.setattr(os, "mkdir", refuse)
        make(tmp_path)
    assert len([path for path in tried if str(path) != str(tmp_path)]) == 1


def test_they_leave_nothing_else_behind(tmp_path):
    check_writable(tmp_path)
    write_atomically(tmp_path / "file", b"old")
    write_atomically(tmp_path / "file", b"new\n")
    folders = {new_folder(tmp_path, "copy-"), new_folder(tmp_path, "copy-")}
    assert set(tmp_path.iterdir()) - folders == {tmp_path / "file"}
    assert [folder.name[:5] for folder in folders] == ["copy-", "copy-"]
    assert (tmp_path / "file").read_bytes() == b"new\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has access lists instead")
def test_what_they_make_is_private(tmp_path):
    write_atomically(tmp_path / "file", b"")
    assert stat.S_IMODE((tmp_path / "file").stat().st_mode) == 0o600
    assert stat.S_IMODE(new_folder(tmp_path, "").stat().st_mode) == 0o700

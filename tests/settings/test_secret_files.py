import sys

import pytest

from di_desktop.domain.errors import ProductError
from di_desktop.settings.secret_files import read_secret

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")


def secret(path, mode, text="\ufeffs3 cret \r\n"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(mode)
    return str(path)


def test_a_secret_is_read_by_its_path_or_beside_the_settings_or_as_a_credential(home, tmp_path, monkeypatch):
    secret(home / "settings" / "pacs", 0o600, "one\n")
    assert [read_secret(secret(tmp_path / "pacs", 0o400)), read_secret("pacs")] == ["s3 cret ", "one"]
    secret(tmp_path / "credentials" / "pacs", 0o440, "two")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path / "credentials"))
    assert read_secret("pacs") == "two"


@pytest.mark.parametrize("mode", [0o640, 0o604, 0o620])
def test_a_file_that_others_can_get_at_is_refused(tmp_path, mode):
    with pytest.raises(ProductError, match="chmod 600"):
        read_secret(secret(tmp_path / "pacs", mode))


def test_a_missing_or_empty_file_is_named(tmp_path):
    for path in (str(tmp_path / "none"), str(tmp_path), secret(tmp_path / "empty", 0o600, "\n")):
        with pytest.raises(ProductError, match="missing, empty"):
            read_secret(path)

from contextlib import closing

from di_desktop.cli.main import main
from di_desktop.records.archive import Archive
from di_desktop.settings.folders import archive_folder
from tests.records.builders import add


def test_backup_and_restore_are_one_command_each(tmp_path, capsys):
    assert main(["backup", str(tmp_path)]) == 1
    assert "no archive" in capsys.readouterr().err
    with closing(Archive(archive_folder())) as archive:
        add(archive)
        assert main(["backup", str(tmp_path)]) == 0
        (backup,) = tmp_path.iterdir()
        assert main(["restore", str(backup)]) == 1
        assert "in use" in capsys.readouterr().err
    assert main(["restore", str(backup)]) == 0
    assert f"is kept in {archive_folder()}" in capsys.readouterr().err

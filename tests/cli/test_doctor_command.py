import shutil
import sys
from contextlib import closing
from types import SimpleNamespace

import imagecodecs
import numpy as np
import pytest

from di_desktop.cli.main import main
from di_desktop.clinical.chn_fits.files import SHIPPED_FITS, site_fits_path, write_fits
from di_desktop.networks import description
from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import Settings, save_settings, settings_path
from tests.imaging.builders import write
from tests.records.builders import add, run_sql
from tests.reports.readings import proportional_fits


@pytest.fixture
def faults(capsys):
    def run():
        code = main(["doctor"])
        lines = capsys.readouterr().out.splitlines()
        found = dict(line.removeprefix("[FAULT] ").split(": ", 1) for line in lines if line.startswith("[FAULT]"))
        assert code == bool(found)
        return found

    return run


def test_a_sound_installation_passes_every_check_and_is_left_as_it_was(capsys, home):
    assert main(["doctor"]) == 0
    said = capsys.readouterr().out
    assert all(f"{name} {version}" in said for name, version in description.read_description().versions.items())
    parts = [line.split(":")[0] for line in said.splitlines()[1:]]
    names = "Libraries", "Settings", "Weights", "Decoders", "Font", "Device", "Report", "Archive", "Log"
    assert parts == [f"[ok] {name}" for name in names]
    assert list(home.iterdir()) == []


def test_it_speaks_the_language_of_the_window(capsys):
    save_settings(Settings(window_language="zh_CN"))
    assert main(["doctor"]) == 0
    assert "[正常] 解码器" in capsys.readouterr().out


def test_it_names_no_patient(capsys):
    with closing(Archive(archive_folder())) as archive:
        add(archive)
        ((name, patient_id),) = run_sql(archive.folder, "SELECT name, patient_id FROM worklist")
        assert main(["doctor"]) == 0
    said = capsys.readouterr().out
    assert "undamaged" in said
    assert [word for word in (*name.replace("^", " ").split(), patient_id) if word in said] == []


def test_it_counts_damaged_images_and_names_none(department, capsys):
    with closing(Archive(archive_folder())) as archive:
        add(archive)
        ((uid,),) = run_sql(archive.folder, "SELECT instance_uid FROM worklist")
        run_sql(archive.folder, "UPDATE files SET content = x'00'")
    add(department.open("rao"))
    department.sql("SET ROLE boneage_owner; UPDATE files SET content = 'rotten'")
    for settings, command in ((Settings(), "backup"), (department.settings("rao"), "database check")):
        save_settings(settings)
        assert main(["doctor"]) == 1
        said = " ".join("".join(capsys.readouterr()).split())
        assert (f"checksums: 1. To learn which, run: di-desktop {command}" in said, uid in said) == (True, False)
    assert main(["database", "check"]) == 1
    assert uid in capsys.readouterr().err


def test_each_fault_is_told_with_its_remedy(faults):
    write(settings_path(), b"{")
    write(site_fits_path(), SHIPPED_FITS.read_bytes()[:100])
    write(archive_folder() / FILE_NAME, b"no database" * 1000)
    found = faults()
    assert list(found) == ["Settings", "Weights", "Archive"]
    assert "Mend or delete" in found["Settings"]
    assert "Refit" in found["Weights"]
    assert "di-desktop restore" in found["Archive"]


def test_damaged_weights(faults, monkeypatch, tmp_path):
    monkeypatch.setattr(description, "weights_path", lambda name, folder: write(tmp_path / name, b"cut short"))
    assert "Install the program again" in faults()["Weights"]


def test_a_sites_fits_for_former_weights(faults):
    write_fits(site_fits_path(), proportional_fits("former"))
    assert "until they are refitted" in faults()["Weights"]


def test_a_decoder_that_gives_other_pixels(faults, monkeypatch):
    monkeypatch.setattr(imagecodecs, "jpegls_decode", lambda content: np.zeros((64, 64)))
    assert "JPEG-LS" in faults()["Decoders"]


def test_a_missing_library_spoils_no_other_check(faults, monkeypatch):
    monkeypatch.setitem(sys.modules, "di_desktop.pacs.secrets", None)
    assert list(faults()) == ["Libraries"]


@pytest.mark.parametrize(
    ("settings", "part"),
    [(Settings(device="cuda:99"), "Device"), (Settings(logo="gone.png"), "Report")],
)
def test_settings_that_cannot_work(faults, settings, part):
    save_settings(settings)
    assert list(faults()) == [part]


def test_a_full_disk(faults, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=3_000_000))
    assert "Only 3 MB" in faults()["Archive"]


def test_it_checks_the_shared_archive_where_one_is_set(faults, department, monkeypatch, capsys, home):
    save_settings(department.settings("rao"))
    assert main(["doctor"]) == 0
    assert "[ok] Archive: The department's archive answers" in capsys.readouterr().out
    monkeypatch.setenv("PGPASSWORD", "wrong")
    assert "did not let rao in" in faults()["Archive"]
    department.server.stop()
    assert list(faults()) == ["Archive"]
    assert not (archive_folder() / FILE_NAME).exists()

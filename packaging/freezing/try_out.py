"""Uses the bundle as a reader would: from a folder with spaces and Chinese in its name, and without Python."""

import json
import lzma
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from di_desktop.records.archive import Archive
from di_desktop.records.record import State
from di_desktop.records.worklist import Selection
from di_desktop.settings.folders import HOME_VARIABLE, SAMPLE, archive_folder, log_folder
from di_desktop.workflow.studies.editing import lines, search

ROOT = Path(__file__).resolve().parents[2]
BUNDLE = ROOT / "dist" / "di-desktop"
OLDEST_ARCHIVE = ROOT / "tests" / "records" / "stored" / "version_1.sqlite.xz"
PATIENCE_SECONDS = 120


def expect(condition: object, what: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def try_commands(program: Path, sample: Path) -> None:
    expect(subprocess.call([program, "doctor"]) == 0, "its doctor finds all well")
    folder = sample.with_name("报告 reports")
    command = [program, "assess", sample, "--json", "--pdf", folder, "--dicom", folder]
    result = json.loads(subprocess.check_output(command))
    expect(abs(result["bone_age_months"] - 132) < 24, f"it reads the sample as {result['bone_age_months']} months")
    expect(Path(result["pdf"]).read_bytes().startswith(b"%PDF") and result["dicom"], "it writes PDF and DICOM")


def try_window(program: Path, sample: Path) -> None:
    on_xvfb = ["xvfb-run", "--auto-servernum"] if shutil.which("xvfb-run") else []
    platform = {"QT_QPA_PLATFORM": "xcb" if on_xvfb else "offscreen"}
    deadline, states = time.monotonic() + PATIENCE_SECONDS, []
    with closing(Archive(archive_folder())) as archive:
        window = subprocess.Popen([*on_xvfb, program, sample], env=os.environ | platform, start_new_session=True)
        try:
            while window.poll() is None and time.monotonic() < deadline and states != [State.DRAFT]:
                time.sleep(0.5)
                states = [line.state for line in lines(archive, search(archive, Selection()))]
            expect(window.poll() is None, f"its window runs on {platform['QT_QPA_PLATFORM']}")
        finally:
            if window.poll() is None:
                os.killpg(window.pid, signal.SIGTERM) if on_xvfb else window.terminate()
            window.wait()
    expect(states == [State.DRAFT], "its window scores the sample into the archive")
    logged = "".join(path.read_text(encoding="utf-8") for path in log_folder().iterdir())
    expect("ERROR" not in logged and "CRITICAL" not in logged, f"it logs no error {logged}".strip())


def try_migrations(program: Path, backup: Path) -> None:
    backup.write_bytes(lzma.decompress(OLDEST_ARCHIVE.read_bytes()))
    expect(subprocess.call([program, "restore", backup]) == 0, "it brings the oldest archive format up to date")


def try_desktop_entry(program: Path, home: Path) -> None:
    subprocess.run([program.with_name("install.sh")], check=True, stdout=subprocess.DEVNULL)
    entry = (home / ".local/share/applications/di-desktop.desktop").read_text(encoding="utf-8")
    expect(f'Exec="{program}" %F' in entry, "its desktop entry names it")
    expect(subprocess.call([home / ".local/bin/di-desktop", "--version"]) == 0, "it starts through its link")


with TemporaryDirectory(prefix="骨龄 try ", dir=BUNDLE.parent) as scratch:
    home = Path(scratch)
    shutil.copytree(BUNDLE, home / BUNDLE.name, symlinks=True, copy_function=os.link)
    for name in [name for name in os.environ if name.startswith(("PYTHON", "QT_", "XDG_"))]:
        del os.environ[name]
    os.environ |= {"HOME": scratch, HOME_VARIABLE: scratch}
    program, sample = home / BUNDLE.name / "di-desktop", Path(shutil.copy(SAMPLE, home / "左手 left hand.dcm"))
    try_commands(program, sample)
    try_window(program, sample)
    try_migrations(program, home / "old.sqlite")
    if sys.platform == "linux":
        try_desktop_entry(program, home)
print(f"The bundle is in {BUNDLE}.")

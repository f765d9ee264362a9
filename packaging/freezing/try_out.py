"""Uses a bundle or an installer in dist/ as a reader would: without Python, in a folder with Chinese in its name."""

import json
import lzma
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from di_desktop.records.archive import Archive
from di_desktop.records.record import State
from di_desktop.records.worklist import Selection
from di_desktop.settings.folders import HOME_VARIABLE, MODELS, RESOURCES, SAMPLE, archive_folder, log_folder
from di_desktop.settings.preferences import Settings, save_settings
from di_desktop.workflow.studies.editing import search, worklist_rows

ROOT = Path(__file__).resolve().parents[2]
MADE, HAS_TORCH = ROOT / "dist" / sys.argv[1], "--gpu" in sys.argv
OLDEST_ARCHIVE = ROOT / "tests" / "records" / "stored" / "version_1.sqlite.xz"
PATIENCE_SECONDS = 120
MOST_MB_WITHOUT_TORCH = 550


def expect(condition: object, what: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def try_contents(folder: Path) -> None:
    inside = folder / "_internal"
    size = sum(path.lstat().st_size for path in folder.rglob("*")) // 10**6
    expect(HAS_TORCH or size <= MOST_MB_WITHOUT_TORCH, f"it takes {size} MB")
    expect((inside / "torch").exists() == HAS_TORCH, "it holds torch" if HAS_TORCH else "it leaves torch out")
    places = {MODELS: "models", RESOURCES: "resources", ROOT / "di_desktop" / "records": "records"}
    needed = [
        inside / "di_desktop" / place / path.relative_to(source)
        for source, place in places.items()
        for path in source.rglob("*.*")
        if path.suffix not in (".py", ".pyc") or path.match("migrations/versions/*.py")
    ]
    needed += [inside / "onnxruntime" / "ThirdPartyNotices.txt", inside / "licences" / "PostgreSQL.txt"]
    missing = [str(path) for path in needed if not path.is_file()]
    expect(not missing, " ".join(["it holds the weights, graphs, atlas, SQL and notices", *missing]))


def try_commands(program: Path, sample: Path) -> None:
    expect(subprocess.call([program, "doctor"]) == 0, "its doctor finds all well")
    folder = sample.with_name("报告 reports")
    command = [program, "assess", sample.with_name("*.dcm"), "--json", "--pdf", folder, "--dicom", folder]
    result = json.loads(subprocess.check_output(command))
    expect(abs(result["bone_age_months"] - 132) < 24, f"it reads the sample as {result['bone_age_months']} months")
    expect(Path(result["pdf"]).read_bytes().startswith(b"%PDF") and result["dicom"], "it writes PDF and DICOM")


def try_database_driver(program: Path) -> None:
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://reader@127.0.0.1:{closed.getsockname()[1]}/bone_age"
        said = subprocess.run([program, "database", "users", "--url", url], capture_output=True).stderr
    expect(b"cannot be reached" in said, f"its PostgreSQL driver tells of a closed port: {said.decode().strip()}")


def try_chinese(program: Path) -> None:
    save_settings(Settings(window_language="zh_CN"))
    said = subprocess.run([program, "--help"], capture_output=True, check=True).stdout
    expect(b"usage" not in said and b"assess" in said, "it speaks Chinese, as its window will")


@contextmanager
def scoring_window(program: Path, sample: Path) -> Iterator[None]:
    """Keeps the window open after it has scored the sample."""
    deadline, states = time.monotonic() + PATIENCE_SECONDS, []
    with closing(Archive(archive_folder())) as archive:
        window = subprocess.Popen([program, sample])
        try:
            while window.poll() is None and time.monotonic() < deadline and states != [State.DRAFT]:
                time.sleep(0.5)
                states = [row.state for row in worklist_rows(archive, search(archive, Selection()))]
            expect(window.poll() is None, "its window runs")
            expect(states == [State.DRAFT], "its window scores the sample into the archive")
            yield
        finally:
            window.terminate()
            window.wait()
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


def try_program(program: Path, sample: Path) -> None:
    try_contents(program.parent)
    try_commands(program, sample)
    try_database_driver(program)
    try_chinese(program)


def try_bundle(home: Path, sample: Path) -> None:
    program = Path(shutil.copytree(MADE, home / MADE.name, symlinks=True, copy_function=os.link), "di-desktop")
    try_program(program, sample)
    with scoring_window(program, sample):
        pass
    try_migrations(program, home / "old.sqlite")
    if sys.platform == "linux":
        try_desktop_entry(program, home)


def is_installed() -> bool:
    import winreg

    try:
        winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Microsoft\Windows\CurrentVersion\Uninstall\di-desktop")
    except FileNotFoundError:
        return False
    return True


def try_installer(home: Path, sample: Path) -> None:
    """Installs beside the archive and the settings, where removing the program would put them most at risk."""

    def install() -> int:
        return subprocess.call(f'"{MADE}" /S /D={home}')  # NSIS takes a folder without quotes, as the last word.

    def users_files() -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in (sample, *home.glob("archive/*.sqlite"), *home.glob("settings/*"))}

    program, uninstaller = home / "di-desktop.exe", home / "Uninstall Doctor Imitator.exe"
    shortcut = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Doctor Imitator.lnk")
    expect(not is_installed(), "this user has no installation that the trial would replace")
    try:
        expect(install() == 0 and is_installed() and shortcut.exists(), "it installs silently, with a menu entry")
        try_program(program, sample)
        with scoring_window(home / "Doctor Imitator.exe", sample):
            expect(install() == 2, "it refuses to replace the running program")
        try_migrations(program, home / "old.sqlite")
        before, stale = users_files(), home / "_internal" / "stale.dll"
        stale.touch()
        expect(install() == 0 and not stale.exists(), "an upgrade replaces the libraries")
        expect(len(before) > 2 and users_files() == before, "an upgrade leaves the archive and the settings")
    finally:
        if uninstaller.exists():  # With `_?` it works in place, and so can be waited for.
            subprocess.call(f'"{uninstaller}" /S _?={home}')
    expect(not any((is_installed(), shortcut.exists(), program.exists(), stale.parent.exists())), "it uninstalls")
    expect(users_files() == before, "uninstalling leaves the archive and the settings")


sys.stdout.reconfigure(encoding="utf-8")
with TemporaryDirectory(prefix="骨龄 try ", dir=MADE.parent) as scratch:
    for name in [name for name in os.environ if name.startswith(("PYTHON", "QT_", "XDG_", "WINEPATH"))]:
        del os.environ[name]
    os.environ |= {"HOME": scratch, HOME_VARIABLE: scratch}
    if sys.platform == "win32":  # A library that the bundle lacks must not be found beside Python.
        os.environ["PATH"] = str(Path(os.environ["SYSTEMROOT"], "system32"))
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    trial = try_installer if sys.platform == "win32" else try_bundle
    trial(Path(scratch), Path(shutil.copy(SAMPLE, Path(scratch, "左手 left hand.dcm"))))
print(f"It is ready: {MADE}")

import subprocess
import sys

from di_desktop.settings.folders import log_folder
from di_desktop.settings.logs import FILE_NAME

SCRIPT = """
from di_desktop.cli import backup, main
backup.run = lambda arguments: {}["Doe^Sam"]
raise SystemExit(main.main(["backup", "anywhere"]))
"""


def test_it_gives_one_plain_line_and_a_log_entry_and_names_no_child():
    ended = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    (line,), logged = ended.stderr.splitlines(), (log_folder() / FILE_NAME).read_text()
    assert ended.returncode == 1
    assert "di-desktop doctor" in line
    assert "KeyError" in logged
    assert "Doe" not in line + logged

import subprocess
import sys

import pytest

PROGRAM = """
import logging, threading, warnings
from di_desktop.settings.logs import start_logging

NAME = "Zhang^Wei"

def read():
    try:
        open(f"/discs/{NAME}/IM1")
    except OSError as error:
        raise ValueError(NAME) from error

start_logging()
logging.getLogger("pynetdicom.association").error(f"(0010,0010) {NAME}")
logging.getLogger("di_desktop.ui").warning("cannot open %s", NAME, stack_info=True)
warnings.warn(f"invalid value {NAME}")
try:
    read()
except ValueError:
    logging.getLogger("di_desktop.ui").exception(NAME)
worker = threading.Thread(target=read, name=NAME)
worker.start()
worker.join()
read()
"""


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "Zhang^Wei" / "program.py"
    path.parent.mkdir()
    path.write_text(PROGRAM)
    return lambda: subprocess.run([sys.executable, path], capture_output=True, text=True)


def test_the_log_names_places_in_the_code_and_no_patient(program, home):
    finished = program()
    log = (home / "logs" / "di-desktop.log").read_text()
    assert "Zhang" not in log + finished.stdout + finished.stderr
    assert "ERROR pynetdicom.association" in log
    assert log.count("FileNotFoundError (code 2)\n    __main__.read:9") == 3
    assert finished.returncode == 1


def test_a_log_that_cannot_be_written_neither_stops_nor_leaks(program, home):
    (home / "logs").write_text("a file in the folder's place")
    errors = program().stderr
    assert "Zhang" not in errors
    assert errors.count("ValueError") == 2


def test_the_log_is_not_held_open_so_that_another_process_can_set_it_aside(home):
    script = """
import logging
from di_desktop.settings.logs import FILE_NAME, log_folder, start_logging

start_logging()
for name in ("empty", "first", "second"):
    (log_folder() / FILE_NAME).rename(log_folder() / name)
    logging.warning("")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    counts = {path.name: path.read_text().count("WARNING") for path in (home / "logs").iterdir()}
    assert counts == {"empty": 0, "first": 1, "second": 1, "di-desktop.log": 1}

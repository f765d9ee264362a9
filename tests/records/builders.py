"""Archives with studies in them, made without the networks."""

import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pytest

from di_desktop.records import pixels, studies
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record
from di_desktop.settings.folders import archive_folder
from di_desktop.workflow.studies.editing import put
from tests.reports.readings import reading

ROOT = Path(__file__).parents[2]


@pytest.fixture
def archive():
    with closing(Archive(archive_folder())) as opened:
        yield opened


def add(archive, stored=None, content=b"", exposure_date=..., **patient):
    """A scored study's id. Keywords change its patient. Whatever its content, it counts as an image of its own."""
    stored = stored or reading()
    study = stored.study if exposure_date is ... else replace(stored.study, exposure_date=exposure_date)
    stored = replace(stored, patient=replace(stored.patient, **patient), study=study)
    with archive.writing() as db:
        added = studies.add_file(db, content, uuid4().hex)
        pixels.put(db, added, uuid4().hex)
        return put(db, Record(added, "IM1", stored)).id


def contents(folder):
    """Of every file, read by another process: closing a file here would drop this process's locks on it."""
    program = "import sys, pathlib; [sys.stdout.buffer.write(p.read_bytes()) for p in pathlib.Path().glob('*')]"
    return subprocess.check_output([sys.executable, "-S", "-c", program], cwd=folder)


def python(program, *arguments, prefix=()):
    command = [*prefix, sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

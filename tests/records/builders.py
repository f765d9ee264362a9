"""Archives with records in them, made without the networks."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pytest

from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.record import Record
from di_desktop.records.sqlite import database
from di_desktop.settings.folders import archive_folder
from di_desktop.workflow.studies.storing import put
from tests.reports.readings import reading

ROOT = Path(__file__).parents[2]


@pytest.fixture
def archive():
    with closing(Archive(archive_folder())) as opened:
        yield opened


class _Shared(Archive):
    @property
    def folder(self):
        pytest.skip("is about the embedded archive's file")


@pytest.fixture(name="archive", params=["sqlite", "postgresql"])
def archive_on_both_engines(request):
    """On PostgreSQL it is open to Dr Rao, who has every role of a person."""
    if request.param == "sqlite":
        with closing(Archive(archive_folder())) as opened:
            yield opened
    else:
        opened = request.getfixturevalue("department").open("solo")
        opened.__class__ = _Shared
        yield opened


embedded_only = pytest.mark.parametrize("archive", ["sqlite"], indirect=True)


def add(archive, stored=None, content=b"", exposure_date=..., **patient):
    """Adds a scored record and returns its id. Keywords change its patient. It always counts as an image of its own."""
    stored = stored or reading()
    study = stored.study if exposure_date is ... else replace(stored.study, exposure_date=exposure_date)
    stored = replace(stored, patient=replace(stored.patient, **patient), study=study)

    def keep(store):
        record_id = store.records.add_file(content, uuid4().hex)
        store.pixels.put(record_id, uuid4().hex)
        return put(store, Record(record_id, "IM1", stored)).id

    return archive.write(keep)


def run_sql(folder, statement, *parameters):
    """Runs a statement on the archive's file behind the product's back, and returns its rows."""
    with closing(sqlite3.connect(folder / FILE_NAME)) as db, db:
        return db.execute(statement, parameters).fetchall()


@contextmanager
def with_pragma(archive, pragma):
    """Sets a pragma on the archive's connections for the block. `query_only = ON` makes SQLite refuse every write."""

    def connect(path, mode, connect=database.connect):
        db = connect(path, mode)
        db.execute(f"PRAGMA {pragma}")
        return db

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "connect", connect)
        archive.close()
        yield
    archive.close()


def contents(folder):
    """Returns every file's bytes. Another process reads them, since closing a file here would drop our locks."""
    program = "import sys, pathlib; [sys.stdout.buffer.write(p.read_bytes()) for p in pathlib.Path().glob('*')]"
    return subprocess.check_output([sys.executable, "-S", "-c", program], cwd=folder)


def python(program, *arguments, prefix=()):
    command = [*prefix, sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

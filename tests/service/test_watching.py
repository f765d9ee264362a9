"""A watched folder's files on their way into the archive, under a clock that the test turns."""

import os
import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from msgspec.structs import replace
from pydicom import uid

from di_desktop.records.archive import Archive
from di_desktop.records.errors import FullError
from di_desktop.records.record import State
from di_desktop.records.worklist import Selection
from di_desktop.service import watching as module
from di_desktop.service.watching import Watcher
from di_desktop.workflow.studies import watching
from di_desktop.workflow.studies.editing import delete, search
from di_desktop.workflow.studies.sending import to_remove
from tests.imaging.builders import dicom_bytes, gradient, picture_bytes, zip_bytes
from tests.records.builders import archive
from tests.workflow.day import state
from tests.workflow.test_preliminary import score, server, settings

__all__ = ["archive", "server", "settings"]

PIXELS = gradient(120, 100) + 257


class Site:
    def __init__(self, archive, settings, folder, monkeypatch):
        self.archive, self.settings, self.folder, self.now, self.refusals = archive, settings, folder, 0.0, []
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: self.now, time_ns=time.time_ns))
        self.restart()

    def restart(self):
        self.watcher = Watcher(self.archive, lambda: self.settings, self.folder)
        self.watcher.turned_away.subscribe(self.refusals.append)

    def put(self, name, content):
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        return path

    def after(self, seconds):
        """Returns the archived files once the watcher has looked now, and again after that time."""
        for step in (0, seconds):
            self.now += step
            self.watcher._step()
        return [self.archive.read(lambda store, i: store.records.file(i), each) for each in self.ids()]

    def ids(self):
        return sorted(search(self.archive, Selection()))

    def due(self):
        return self.archive.read(lambda store: store.preliminaries.due([]))


@pytest.fixture
def site(archive, settings, tmp_path, monkeypatch):
    return Site(archive, settings, tmp_path, monkeypatch)


KINDS = {
    "plain.dcm": lambda: dicom_bytes(PIXELS),
    "jpeg.dcm": lambda: dicom_bytes(PIXELS, uid.JPEGLosslessSV1),
    "deflated.dcm": lambda: dicom_bytes(PIXELS, uid.DeflatedExplicitVRLittleEndian),
    "picture.png": lambda: picture_bytes(np.random.default_rng(0).integers(1, 255, (90, 80), np.uint8), "PNG"),
}


@pytest.mark.parametrize("is_preallocated", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_that_stalls_anywhere_is_waited_for(site, kind, is_preallocated):
    whole = KINDS[kind]()
    for count in (0, 100, 300, len(whole) // 3, len(whole) * 2 // 3):
        path = site.put(kind, whole[:count] + bytes((len(whole) - count) * is_preallocated))
        assert site.after(60) == []
    site.put(kind, whole)
    assert (site.after(0.5), site.after(2), site.refusals) == ([], [whole], [])
    assert path.read_bytes() == whole


def test_a_zip_is_read_once_it_is_whole(site):
    images = [dicom_bytes(PIXELS + number) for number in range(2)]
    whole = zip_bytes((f"IM{number}", image) for number, image in enumerate(images))
    site.put("disc.zip", whole[:-30])
    assert site.after(2) == []
    site.put("disc.zip", whole)
    assert sorted(site.after(2)) == sorted(images)


@pytest.mark.parametrize("degrees", [0, 2, -2, 5, 30])
def test_a_black_border_is_not_taken_for_a_preallocated_end(site, degrees):
    turn = cv2.getRotationMatrix2D((89.5, 99.5), degrees, 1)
    site.put("IM1", dicom_bytes(cv2.warpAffine(np.pad(PIXELS, 40), turn, (180, 200))))
    assert len(site.after(2)) == 1


@pytest.mark.parametrize("border", [0, 40])
@pytest.mark.parametrize(("start", "end"), [(-10.5, None), (-60.5, -50)], ids=["tail", "hole"])
def test_a_copy_that_lacks_a_few_rows_gets_the_whole_wait(site, border, start, end):
    whole, row = dicom_bytes(np.pad(PIXELS, border)), 2 * (100 + 2 * border)
    part = np.frombuffer(whole, np.uint8).copy()
    part[round(row * (start - border)) : end and row * (end - border)] = 0
    site.put("IM1", part.tobytes())
    assert site.after(590) == []
    site.put("IM1", whole)
    assert site.after(2) == [whole]


def test_a_left_out_file_is_taken_once_the_procedures_include_it(site, settings):
    def limit_to(procedure):
        site.settings = replace(settings, pacs=replace(settings.pacs, procedures=(procedure,)))
        site.restart()
        site.watcher.left_out.subscribe(lambda: left_out.append(procedure))
        return len(site.after(2))

    left_out = []
    site.put("IM1", dicom_bytes(PIXELS, StudyDescription="Skeletal age"))
    assert ([limit_to(each) for each in ("bone age", "bone age", "skeletal age")], left_out) == (
        [0, 0, 1],
        ["bone age"],
    )


def test_a_file_that_several_services_read_at_once_is_not_lost(site, monkeypatch):
    def while_the_next_reads(source):
        watching.take(site.archive, str(path), watching.Stamp.of(path.stat()), 1, True, site.settings)
        return 30

    path = site.put("IM1", dicom_bytes(PIXELS))
    with monkeypatch.context() as patch:
        patch.setattr(watching, "patience_seconds", while_the_next_reads)
        assert site.after(2) == []
    assert len(site.after(30)) == 1


def test_a_file_that_stays_cut_short_is_refused_in_the_end(site):
    site.put("IM1", dicom_bytes(PIXELS)[:-999])
    assert [len(site.after(500)), len(site.after(200))] == [0, 1]
    assert state(site.archive, *score(site.archive, site.settings)) is State.REFUSED


def test_a_part_that_was_scored_is_taken_back_when_the_rest_comes(site, server):
    whole = dicom_bytes(PIXELS)
    site.put("IM1", whole[:-4000] + bytes(4000))
    site.after(3600)
    score(site.archive, site.settings)
    server.take(site.archive)
    site.put("IM1", whole)
    site.after(2)
    score(site.archive, site.settings)
    assert [state(site.archive, each) for each in site.ids()] == [State.REFUSED, State.DRAFT]
    assert [item.uid for item in to_remove(site.archive)] == [each.SOPInstanceUID for each in server.stored]


def test_a_restart_reads_nothing_again_and_a_deleted_study_stays_deleted(site, monkeypatch):
    path = site.put("day/IM1", dicom_bytes(PIXELS))
    site.put("notes.txt", b"nothing")
    site.put("ct.dcm", dicom_bytes(Modality="CT"))
    assert (len(site.after(2)), len(site.refusals)) == (1, 1)
    delete(site.archive, site.ids())
    with monkeypatch.context() as patch:
        patch.setattr(module, "take", lambda *arguments: pytest.fail("a file was read again"))
        site.restart()
        assert site.after(2) == []
    path.rename(site.folder / "moved")
    assert site.after(2) == []


@pytest.mark.parametrize(("count", "due"), [(3, 4), (6, 1)])
def test_an_archive_that_is_copied_in_gets_no_preliminary_results(site, monkeypatch, count, due):
    monkeypatch.setattr(module, "_BULK_COUNT", 5)
    for number in range(count):
        os.utime(old := site.put(f"old{number}", dicom_bytes(PIXELS + number)), (1e9, 1e9))
    if old.stat().st_ctime <= 1e9:
        pytest.skip("this file system keeps no time of a file's arrival")
    site.put("today", dicom_bytes(PIXELS + 99))
    assert (len(site.after(2)), len(site.due())) == (count + 1, due)


def test_files_that_lay_there_before_yesterday_get_none(site):
    site.put("IM1", dicom_bytes(PIXELS))
    module.time.time_ns = lambda: time.time_ns() + 90_000 * 10**9
    assert (len(site.after(2)), site.due()) == (1, [])


def test_a_full_disk_loses_no_file_however_long_it_lasts(site, monkeypatch):
    site.put("IM1", dicom_bytes(PIXELS))
    site.after(0)

    def fail(*arguments, **options):
        raise FullError(site.folder)

    with monkeypatch.context() as patch:
        patch.setattr("di_desktop.records.queries.records.Records.add_file", fail)
        patch.setattr("di_desktop.records.queries.unattended.Watched.end", fail)
        for _ in range(5):
            with pytest.raises(FullError):
                site.after(20)
    assert "is full" in str(site.watcher.failure.message)
    assert (len(site.after(20)), site.watcher.failure) == (1, None)


def test_a_file_that_kills_its_reader_three_times_is_passed_over(settings, tmp_path_factory, monkeypatch):
    def die(source):
        monkeypatch.setattr(archive, "write", lambda *arguments: None)  # A dead process stores no more.
        raise SystemExit

    with closing(Archive(tmp_path_factory.mktemp("archive"))) as archive:
        site, write = Site(archive, settings, tmp_path_factory.mktemp("in"), monkeypatch), archive.write
        site.put("IM1", dicom_bytes(PIXELS))
        monkeypatch.setattr(watching, "patience_seconds", die)
        for _ in range(3):
            with pytest.raises(SystemExit):
                site.after(2)
            monkeypatch.setattr(archive, "write", write)
            site.restart()
        assert (site.after(2), len(site.refusals), site.watcher.failure) == ([], 1, None)

"""Stores an archive of the present format for later releases to open: `python -m tests.records.stored.make`.

Run it once for each new format. The files of released formats are never made again.
"""

import lzma
import os
import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.geometry import Point
from di_desktop.domain.growth import GrowthInputs
from di_desktop.records.archive import FILE_NAME, Archive
from di_desktop.records.database import FORMAT
from di_desktop.settings.folders import HOME_VARIABLE
from di_desktop.workflow.studies.editing import load
from di_desktop.workflow.studies.follow_up import follow_up, link
from di_desktop.workflow.studies.signing import amend, withdraw
from tests.workflow.day import arrive, edit, score_all, signed


def fill(archive):
    headers = {"StudyDate": "20240115", "PatientID": "OLD"}, {}, {"PatientID": "P2"}, {"PatientSex": ""}
    for exposure, tags in enumerate(headers):
        arrive(archive, exposure, SpecificCharacterSet="ISO_IR 192", PatientName="测试^手骨", **tags)
    score_all(archive)
    link(archive, 2, 1, True)
    moved = replace(
        load(archive, 2).reading.placement.with_centre("dip3", Point(1.0, 2.0)), excluded=frozenset(["ip1"])
    )
    growth, typed = GrowthInputs(140.0, date(2025, 1, 15)), (EarlierResult(date(2023, 1, 15), 100.0),)
    edit(archive, 2, placement=moved, stages={"chn": {"radius": 5}}, growth=growth, typed_earlier=typed)
    score_all(archive)
    signed(archive, 2, accepted=follow_up(archive, 2).results)
    amend(archive, 2, "Finding overlooked")
    edit(archive, 2, findings="Short fourth metacarpal")
    signed(archive, 2)
    archive.write(lambda store: store.outbox.add(2, 2, "pdf", "2.25.1", b"stands for a DICOM object"))
    signed(archive, 3)
    withdraw(archive, 3, "Dr Rao", "Wrong patient")
    arrive(archive, len(headers))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        with closing(Archive(Path(home))) as made:
            fill(made)
        with Path(__file__).with_name(f"version_{FORMAT}.sqlite.xz").open("xb") as file:
            file.write(lzma.compress((Path(home) / FILE_NAME).read_bytes()))

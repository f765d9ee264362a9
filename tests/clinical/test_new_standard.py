"""One entry in the registry and two tables make a standard. It runs in a copy of the tables, in another process."""

import json
import shutil
import subprocess
import sys

from di_desktop.clinical.standards.registry import FINEST, STAGING
from di_desktop.settings.folders import RESOURCES
from di_desktop.settings.preferences import known_standards
from tests.records.builders import ROOT

PROGRAM = """
import json, pathlib, sys
from di_desktop.settings import folders
folders.RESOURCES = pathlib.Path(sys.argv[1])

from di_desktop.clinical.standards.registry import FINEST, STAGING
from di_desktop.clinical.standards.staging import StagingStandard, interpolated_years
STAGING["toy"] = StagingStandard(
    "toy", "TOY", "toy_scores", interpolated_years, FINEST.describe,
    lambda bone: tuple(min(fine // 5, 2) for fine in FINEST.from_finest(bone)), customary_from_months=36,
)

from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.reports.build import build_report
from di_desktop.reports.dicom.measurements import STANDARDS
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.assess import Standing, Status
from di_desktop.workflow.exports.spreadsheet import COLUMNS
from di_desktop.workflow.exports.summary import summarise
from tests.reports.readings import automatic

report = build_report(confirmed(automatic(Settings(standard="toy").standard), "rus_chn", "ulna", 11))
staged = summarise("", Standing(Status.OK), report, "en")["staged"]["toy"]
print(json.dumps([report_text(report, "en"), staged, COLUMNS, STANDARDS["toy"].value]))
"""


def test_the_settings_know_the_registrys_standards():
    assert set(known_standards()) == {"greulich_pyle", *STAGING}
    assert STAGING[FINEST.key] is FINEST


def test_an_entry_and_its_tables_are_enough(tmp_path):
    shutil.copytree(RESOURCES / "translations", tmp_path / "translations")
    tables = shutil.copytree(RESOURCES / "tables", tmp_path / "tables")
    scores = (f"male,{bone},{stage},{250 * stage}" for bone in ("radius", "ulna") for stage in range(3))
    (tables / "toy_scores.csv").write_text("\n".join(("sex,bone,stage,score", *scores)))
    (tables / "toy_age.csv").write_text("sex,score,bone_age_years\nmale,0,0\nmale,1000,18")
    output = subprocess.check_output([sys.executable, "-c", PROGRAM, tmp_path], cwd=ROOT)
    text, staged, columns, code = json.loads(output)
    assert staged == {
        "stages": {"radius": 1, "ulna": 2},
        "total": 750,
        "age_months": 162,
        "interval_months": [156, 168],
    }
    assert "Bone age: 13 y 6 m (TOY standard for boys" in text
    assert "Advanced by 1 to 2 years (borderline), by convention" in text
    assert "TOY stages set by the reader: Ulna stage 2" in text
    assert ({"toy_age_months", "toy_ulna_stage"} <= set(columns), code) == (True, "TOY")

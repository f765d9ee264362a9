import csv
from dataclasses import replace

import pytest

from di_desktop.domain.errors import ProductError
from di_desktop.domain.reading import FinalChoice
from di_desktop.domain.standards import Origin
from di_desktop.records.record import Record, State
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.documents import document_of
from di_desktop.workflow.exporting import export_csv
from di_desktop.workflow.signing import obstacle
from di_desktop.workflow.states import state_of
from di_desktop.workflow.studies import lines
from tests.reports.readings import placement, reading
from tests.workflow.day import draft, edit, off_joints, signed, state


@pytest.mark.parametrize(("count", "expected"), [(0, State.DRAFT), (8, State.DRAFT), (9, State.NEEDS_INPUT)])
def test_most_rois_must_be_on_their_joints(count, expected):
    assert state_of(Record(1, "", off_joints(reading(), count))) is expected


def test_an_excluded_roi_is_not_held_against_the_rest():
    placed = replace(placement(), excluded=frozenset({"dip5", "dip4"}))
    assert state_of(Record(1, "", off_joints(reading(placed=placed), 9))) is State.DRAFT


def test_a_withheld_age_is_not_listed_exported_or_signed_but_the_readers_own_is(archive, tmp_path):
    study = draft(archive, off_joints(reading(), 17))
    assert lines(archive, [study])[0].final is None
    for deed in (lambda: signed(archive, study), lambda: document_of(archive, study, Settings())):
        with pytest.raises(ProductError, match="off their joints"):
            deed()
    list(export_csv(archive, [study], path := tmp_path / "a.csv", Settings()))
    (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["status"], row["bone_age_months"], row["final_age_months"]) == ("needs_input", "", "")
    edit(archive, study, final=FinalChoice(Origin.READER, months=100.0))
    signed(archive, study)
    assert state(archive, study) is State.SIGNED


def test_the_window_is_not_told_of_the_command_line():
    for record in (Record(1, "", reading(sex=None)), Record(1, "", reading(), frame_count=2)):
        assert "--" not in str(obstacle(record))

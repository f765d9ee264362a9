from contextlib import closing

from di_desktop.domain.geometry import Point
from di_desktop.domain.patient import Sex
from di_desktop.records.archive import Archive
from di_desktop.records.record import State
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.editing import load
from di_desktop.workflow.studies.follow_up import follow_up
from di_desktop.workflow.studies.importing import import_paths
from di_desktop.workflow.studies.signing import history
from tests.imaging.builders import exposure, write
from tests.workflow.day import correct, edit, pdf_text, score_all, signed, state


def test_a_morning_with_the_real_networks(archive, analyser, tmp_path):
    child = {"PatientID": "P7", "PatientBirthDate": "20140115", "PatientAge": None}
    write(tmp_path / "1.dcm", exposure(1, **child, AcquisitionDate="20240115"))
    write(tmp_path / "2.dcm", exposure(2, **child, AcquisitionDate="20250115", PatientSex=""))
    earlier, current = (record_id for record_id, _ in import_paths(archive, [tmp_path]).arrivals)
    score_all(archive, analyser)
    assert (state(archive, earlier), state(archive, current)) == (State.DRAFT, State.NEEDS_INPUT)
    placed = correct(archive, current, sex=Sex.MALE).reading.placement
    x, y = placed.centres[0]
    edit(archive, current, placement=placed.with_centre("dip5", Point(x + 3, y)))
    score_all(archive, analyser)
    record = signed(archive, current, accepted=follow_up(archive, current).results)
    archive.close()

    with closing(Archive(archive.folder)) as restarted:
        assert load(restarted, current) == record
        assert history(restarted, current)[0].reading.assessment.placement.moved == {"dip5"}
        assert [each.row.id for each in follow_up(restarted, current).earlier] == [earlier]
        assert "2024-01-15" in pdf_text(document_of(restarted, current, Settings()).pdf)

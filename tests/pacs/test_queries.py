from types import SimpleNamespace

from di_desktop.pacs.queries import answer_of, earlier_hands
from tests.pacs.samples import image, reading_of


def test_a_placeholder_for_the_date_of_birth_hides_no_earlier_hand():
    matches = [image(PatientBirthDate=day, StudyDescription=day) for day in ("19000101", "20150115", "20150116")]
    pacs, today = SimpleNamespace(search=lambda *_: answer_of(matches, True)), reading_of(image())
    found = earlier_hands(pacs, today.patient, today.study).studies
    assert [each.study.description for each in found] == ["19000101", "20150115"]

from dataclasses import replace
from datetime import date

import pytest

from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.workflow.studies.case import case_of, citing_lapsed, needing_check
from di_desktop.workflow.studies.editing import ConflictError, delete, load
from di_desktop.workflow.studies.follow_up import MOST_SHOWN, follow_up, link
from di_desktop.workflow.studies.signing import amend, history, withdraw
from tests.records.builders import add
from tests.reports.readings import reading
from tests.workflow.day import correct, draft, edit, signed

LAST_YEAR, YEAR_BEFORE = date(2025, 3, 14), date(2024, 3, 14)


def found(archive, record_id):
    """Linked, and to ask about."""
    known = follow_up(archive, record_id)
    return [earlier.row.id for earlier in known.earlier], [line.id for line in known.doubtful]


def months(archive, record_id):
    return [result.months for result in follow_up(archive, record_id).results]


@pytest.mark.parametrize(
    ("both", "other", "expected"),
    [
        ({}, {}, ([1], [])),
        ({}, {"name": "OKAFOR Daniel^^"}, ([1], [])),
        ({}, {"name": "Okafor^David"}, ([], [1])),
        ({}, {"name": ""}, ([], [1])),
        ({"name": ""}, {}, ([1], [])),
        ({}, {"issuer": "ELSEWHERE"}, ([], [1])),
        ({}, {"sex": Sex.FEMALE}, ([], [1])),
        ({}, {"birth_date": date(2016, 3, 15)}, ([], [1])),
        ({}, {"id": "NEW"}, ([], [1])),
        ({"id": ""}, {}, ([], [1])),
        ({"sex": None}, {}, ([], [1])),
        ({"birth_date": None}, {}, ([], [1])),
        ({}, {"id": "NEW", "name": "Okafor^Twin"}, ([], [])),
        ({"id": "", "name": "", "birth_date": None}, {}, ([], [])),
    ],
)
def test_studies_are_linked_only_where_all_agrees(archive, both, other, expected):
    add(archive, exposure_date=LAST_YEAR, **both | other)
    assert found(archive, add(archive, **both)) == expected


def test_an_answer_holds_for_the_childs_next_record(archive):
    same, stranger = (add(archive, exposure_date=YEAR_BEFORE, id=each) for each in ("OLD", "OTHER"))
    second = add(archive, exposure_date=LAST_YEAR)
    link(archive, second, same, True)
    link(archive, second, stranger, False)
    assert found(archive, second) == ([same], [])
    assert found(archive, add(archive)) == ([same, second], [])


def test_a_no_undoes_an_automatic_link_and_the_next_record_asks(archive):
    first, second = add(archive, exposure_date=YEAR_BEFORE), add(archive, exposure_date=LAST_YEAR)
    link(archive, second, first, False)
    assert (found(archive, second), [line.id for line in follow_up(archive, second).denied]) == (([], []), [first])
    third = add(archive)
    assert found(archive, third) == ([], [first, second])
    link(archive, third, second, True)
    link(archive, third, first, False)
    assert found(archive, third) == ([second], [])


def test_correcting_the_patient_ends_a_link(archive):
    first, second = add(archive, exposure_date=LAST_YEAR, id="OLD"), add(archive)
    link(archive, second, first, True)
    edit(archive, second, findings="no change of patient")
    assert found(archive, second) == ([first], [])
    correct(archive, second, name="Other^Child", id="OTHER")
    assert found(archive, second) == ([], [])


def test_only_studies_known_to_be_earlier_are_shown(archive):
    undated, first, _ = add(archive, exposure_date=None), add(archive, exposure_date=LAST_YEAR), add(archive)
    assert [found(archive, record_id)[0] for record_id in (undated, first, add(archive))] == [[], [], [first]]


def test_a_placeholder_id_does_not_flood_the_reader(archive):
    for _ in range(MOST_SHOWN + 5):
        add(archive, exposure_date=LAST_YEAR, birth_date=None)
    assert len(found(archive, add(archive))[1]) == MOST_SHOWN


def test_the_signed_result_counts_until_it_is_withdrawn(archive):
    first, current = draft(archive, reading(110.0), exposure_date=LAST_YEAR), draft(archive)
    signed(archive, first)
    draft(archive, reading(99.0), exposure_date=LAST_YEAR)
    assert months(archive, current) == [110]
    signed(archive, current)
    assert "9 y 2 m" in history(archive, current)[0].text
    amend(archive, first, "Second look")
    edit(archive, first, final=FinalChoice(Origin.READER, months=115.0))
    assert months(archive, current) == [110]
    withdraw(archive, first, "Dr Rao", "Wrong patient")
    assert months(archive, current) == [99]


def test_a_typed_result_is_typed_once(archive):
    add(archive, replace(reading(110.0), typed_earlier=(EarlierResult(YEAR_BEFORE, 95.0),)), exposure_date=LAST_YEAR)
    assert months(archive, add(archive)) == [95, 110]


def test_a_signed_report_cites_a_draft_only_if_its_signer_accepts_it(archive):
    draft(archive, reading(110.0), exposure_date=LAST_YEAR)
    current = draft(archive)
    assert "not signed" in str(case_of(archive, current).report().follow_up.studies.rows[0][3])
    for accepted in ((), case_of(archive, current).unaccepted, ()):
        signed(archive, current, accepted=accepted)
        amend(archive, current, "Second look")
    cited = [("9 y 2 m" in version.text, len(version.earlier)) for version in history(archive, current)]
    assert cited == [(False, 0), (True, 1), (True, 1)]


def withdrawn(archive, first, later):
    withdraw(archive, first, "Dr Rao", "Wrong patient")


def amended(archive, first, later, **changes):
    amend(archive, first, "Second look")
    edit(archive, first, **changes or {"final": FinalChoice(Origin.READER, months=115.0)})
    signed(archive, first)


def unlinked(archive, first, later):
    link(archive, later, first, False)


@pytest.mark.parametrize(
    "event", [withdrawn, amended, unlinked, lambda archive, first, later: delete(archive, [first])]
)
def test_a_report_whose_cited_result_no_longer_stands_is_flagged_until_it_is_amended(archive, event):
    first, later = draft(archive, reading(110.0), exposure_date=LAST_YEAR), draft(archive)
    for record_id in (first, later):
        signed(archive, record_id)
    amended(archive, first, later, findings="The same age")
    assert needing_check(archive, [first, later]) == set()
    before = history(archive, later)
    event(archive, first, later)
    assert [result.months for result in case_of(archive, later).lapsed] == [110]
    assert (needing_check(archive, [first, later]), history(archive, later)) == ({later}, before)
    if event in (withdrawn, amended):
        assert [line.id for line in citing_lapsed(archive, first)] == [later]
    amend(archive, later, "The earlier study changed")
    signed(archive, later)
    assert needing_check(archive, [later]) == set()


def test_an_answer_about_a_patient_who_was_corrected_meanwhile_is_refused(archive):
    first, second = add(archive, exposure_date=LAST_YEAR, id="OLD"), add(archive)
    shown = {first: load(archive, first).reading.patient}
    correct(archive, first, name="Other^Child")
    with pytest.raises(ConflictError):
        link(archive, second, first, True, shown)

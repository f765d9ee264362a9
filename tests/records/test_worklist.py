import random
from dataclasses import replace
from datetime import date

import pytest

from di_desktop.clinical.verdict import Category
from di_desktop.domain.patient import Sex
from di_desktop.records.queries import worklist as queries
from di_desktop.records.record import State
from di_desktop.records.worklist import Order, Selection
from di_desktop.workflow.studies.editing import confirmed_worksheets, delete, load, matches, save, search, worklist_rows
from tests.records.builders import add
from tests.reports.readings import reading, unscored


@pytest.fixture
def three(archive):
    add(archive, reading(80.0, name="Müller^Zoë", sex=Sex.FEMALE), id="A-100%")
    add(archive, reading(126.0, name="Zhang^Wei=张^伟"), exposure_date=date(2026, 1, 2), id="B_7")
    add(archive, unscored(), exposure_date=None, name="", id="")
    return archive


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("", [1, 2, 3]),
        ("zoe MULLER", [1]),
        ("Müller, Zoë", [1]),
        ("张伟", [2]),
        ("\uff5a\uff48ang", [2]),
        ("%", [1]),
        ("_", [2]),
        ("2026-01", [2]),
        ("acc-90210 wei", [2]),
        ("' OR 1=1 --", []),
        (" 1.2.3.4.5 ", [1, 2, 3]),
        ("zhang " * 5000, [2]),
        ("z" * 60_000, []),
        ("/", []),
    ],
    ids=lambda value: str(value)[:12],
)
def test_search(three, text, found):
    assert search(three, Selection(text)) == found


@pytest.mark.parametrize(
    ("selection", "found"),
    [
        (Selection(states=frozenset([State.WAITING])), [3]),
        (Selection(states=frozenset()), []),
        (Selection(sex=Sex.MALE), [2, 3]),
        (Selection(verdict=Category.DELAYED), [1]),
        (Selection(since=date(2026, 1, 2), until=date(2026, 1, 2)), [2]),
        (Selection(order=Order.DATE), [2, 1, 3]),
        (Selection(order=Order.NAME), [1, 2, 3]),
        (Selection(order=Order.BONE_AGE, is_descending=True), [2, 1, 3]),
        (Selection(is_descending=True), [3, 2, 1]),
    ],
)
def test_filter_and_sort_with_the_unknown_last(three, selection, found):
    assert search(three, selection) == found


def test_a_page_keeps_its_order_and_drops_the_deleted(three):
    delete(three, [2])
    waiting, delayed = worklist_rows(three, [3, 2, 1])
    assert (waiting.state, waiting.final) == (State.WAITING, None)
    assert (delayed.final.months, delayed.calendar_age.months, delayed.verdict.category) == (80, 120, Category.DELAYED)


def test_a_page_may_ask_for_more_records_than_sqlite_takes_parameters(three):
    assert [line.id for line in worklist_rows(three, range(300_000, 0, -1))] == [3, 2, 1]


def test_no_age_is_listed_while_it_is_out_of_date(three):
    before = load(three, 1).reading
    save(three, 1, before, replace(before, placement=replace(before.placement, excluded=frozenset(["dip2"]))))
    assert [(line.state, line.final, line.verdict) for line in worklist_rows(three, [1])] == [
        (State.WAITING, None, None)
    ]


def test_only_whole_worksheets_count_as_confirmed(archive):
    bones = [bone for fit in reading().fits.for_sex(Sex.MALE).values() for bone in fit.bones]
    whole = reading(stages={"chn": dict.fromkeys(bones, 3)})
    add(archive, reading(stages={"chn": dict.fromkeys(bones[1:], 3)}))
    scored, waiting = add(archive, whole), add(archive, replace(whole, assessment=None))
    assert confirmed_worksheets(archive) == [scored, waiting]


def test_a_list_that_is_kept_up_to_date_equals_a_new_search(archive, monkeypatch):
    monkeypatch.setattr(queries, "_FEWEST_MENDED", 0)
    chance, ids = random.Random(1), []
    selections = [Selection(order=order, is_descending=down) for order in Order for down in (False, True)]
    selections += [Selection("an", order=Order.NAME), Selection(sex=Sex.MALE, order=Order.DATE, is_descending=True)]

    def drawn():
        patient = {"name": chance.choice(["", "Ann", "Dan", "张^伟"]), "id": chance.choice(["", "P1", "P2"])}
        return patient | {"sex": chance.choice(list(Sex))}

    def arrive():
        day = chance.choice([None, date(2026, 1, 2), date(2026, 1, 3)])
        ids.append(add(archive, chance.choice([unscored(), reading(80.0), reading(126.0)]), b"", day, **drawn()))

    def correct():
        before = load(archive, record_id := chance.choice(ids)).reading
        save(archive, record_id, before, replace(before, patient=replace(before.patient, **drawn())))

    def remove():
        delete(archive, [ids.pop(chance.randrange(len(ids)))])

    kept = dict.fromkeys(selections)
    for changes in ([arrive] * 8, [correct], [arrive] * 3, [remove], [correct, correct, remove, arrive, correct], []):
        for change in changes:
            change()
        kept = {selection: matches(archive, selection, before) for selection, before in kept.items()}
        assert [each.ids for each in kept.values()] == [search(archive, selection) for selection in selections]
    assert matches(archive, Selection("nobody"), kept[Selection()]).ids == []


def test_a_shared_archive_is_not_searched_again_for_a_change_that_no_list_shows(department):
    record_id = add(archive := department.open("rao"))
    first, before = matches(archive, Selection()), load(archive, record_id).reading
    save(archive, record_id, before, replace(before, findings="Typed"))
    assert matches(archive, Selection(), first) is first

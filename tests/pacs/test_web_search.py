"""Searching and fetching from DICOMweb services that are not Orthanc."""

from datetime import date

import pytest

from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import PacsError, Query, Retrieval
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.pacs import PacsSettings, WebServer
from tests.pacs.samples import series
from tests.pacs.strict_server import arguments, listing, strict, study

CHILDREN = [
    study(1, "Zhang^San=张^三", AccessionNumber="ACC-1", StudyDate="20200301"),
    study(2, "张三", StudyDate="20200302"),
    study(3, "ZHANGSAN", StudyDate="20200303"),
    study(4, "Zhang^Wei=张^伟", StudyDate="20200304"),
    study(5, "Müller^Zoë", StudyDate="20200305"),
    study(16, "Li^Zhang", StudyDate="20200306"),
]
MORE = {"Warning": "299 pacs: There are 4 additional results that can be requested"}


@pytest.fixture
def serve(web_server):
    return lambda answer: connect(PacsSettings(WebServer(web_server(answer).url)))


def found(answer):
    return sorted(each.patient.id for each in answer.studies), answer.is_complete


@pytest.mark.parametrize("poorer", [{}, {"fuzzy": "ignored"}, {"fuzzy": "refused"}, {"wildcards": "refused"}])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (Query(name="张三"), ["P1", "P2"]),
        (Query(name="zhang san"), ["P1", "P3"]),
        (Query(name="Zha", since=date(2020, 3, 3)), ["P3", "P4"]),
        (Query(name="muller, zoe"), ["P5"]),
        (Query(name="M?ller"), ["P5"]),
        (Query(name="*wei"), ["P4"]),
        (Query(name="Nobody"), []),
        (Query(patient_id="P1"), ["P1"]),
        (Query(patient_id="P1*"), ["P1", "P16"]),
        (Query(name="张", accession_number="ACC-?"), ["P1"]),
        (Query(until=date(2020, 3, 2)), ["P1", "P2"]),
    ],
)
def test_a_server_without_wildcards_finds_the_same_children(serve, poorer, query, expected):
    assert found(serve(strict(CHILDREN, **poorer)).search(query)) == (expected, True)


def test_a_server_with_a_largest_limit_passes_the_connection_test_and_is_paged(serve):
    pacs = serve(strict([study(number) for number in range(450)]))
    answer = pacs.search(Query(name="test"))
    assert (pacs.check(), len(answer.studies), answer.is_complete) == ([], 450, True)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (Query(name="Müller"), (["P5"], True)),
        (Query(name="Zhang San"), (["P1"], False)),
        (Query(patient_id="P1*"), ([], False)),
    ],
)
def test_matching_here_is_incomplete_where_the_server_has_too_many_to_hand_over(serve, query, expected):
    crowd = [study(number, "Zhang^Wei", PatientID="crowd") for number in range(100, 1400)]
    assert found(serve(strict(crowd + CHILDREN)).search(query)) == expected


@pytest.mark.parametrize(
    ("count", "headers", "is_complete"), [(3, None, True), (3, MORE, False), (50, None, False), (100, None, False)]
)
def test_a_first_page_is_not_the_whole_where_the_offset_is_ignored(serve, count, headers, is_complete):
    answer = serve(lambda path: listing([study(number) for number in range(count)], headers)).search(Query())
    assert (len(answer.studies), answer.is_complete) == (count, is_complete)


def test_a_server_that_announces_more_and_gives_none(serve):
    pacs = serve(lambda path: listing(CHILDREN[int(arguments(path).get("offset", 0)) :], MORE))
    assert not pacs.search(Query()).is_complete


def test_a_study_that_arrives_between_two_pages_makes_the_answer_incomplete(serve):
    def answer(path):
        offset = int(arguments(path).get("offset", 0))
        return listing(([study(99), *CHILDREN] if offset else CHILDREN)[offset:][:4])

    answer = serve(answer).search(Query())
    assert (len(answer.studies), answer.is_complete) == (6, False)


def test_a_match_that_cannot_be_listed_makes_the_answer_incomplete(serve):
    assert found(serve(strict([study(1), study(2, StudyInstanceUID="")])).search(Query())) == (["P1"], False)


def test_a_search_that_the_server_refuses_is_not_an_empty_answer(serve):
    with pytest.raises(PacsError, match="did not understand"):
        serve(lambda path: (400, {}, b"")).search(Query(name="Zhang"))


@pytest.mark.parametrize(
    ("count", "headers", "expected"),
    [(2, None, Retrieval(2)), (5, None, Retrieval(2, 3)), (None, MORE, Retrieval(2, 1))],
)
def test_files_that_the_server_does_not_list_count_as_failed(serve, count, headers, expected):
    images = series(2)
    files = {each.SOPInstanceUID: file_bytes(each) for each in images}
    (whole := study(1)).update({"SeriesInstanceUID": "1.2.3", "NumberOfSeriesRelatedInstances": count})
    instances = [study(1, SOPInstanceUID=uid) for uid in files]

    def answer(path):
        if "?" not in path:
            body = b"--b\r\n\r\n" + files[path.rpartition("/")[2]] + b"\r\n--b--"
            return 200, {"Content-Type": "multipart/related; boundary=b"}, body
        if int(arguments(path)["limit"]) > 200:
            return 400, {}, b""
        offset = int(arguments(path).get("offset", 0))
        return listing(instances[offset:], headers) if "/instances" in path else listing([whole][offset:])

    assert serve(answer).retrieve("1.2.1", len) == expected

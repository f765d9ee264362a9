"""Character sets and statuses, against a DIMSE server that answers what the test tells it to."""

import pytest
from pydicom import Dataset
from pynetdicom import AE, evt, sop_class

from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import Delivery, PacsError, Query, Retrieval
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.pacs import DimseServer, PacsSettings
from tests.pacs.samples import image
from tests.pacs.servers import LOOPBACK
from tests.pacs.strict_server import study

STORED, RETRY, REJECTED = Delivery
PENDING = 0xFF00
KEYS = {"name": "PatientName", "patient_id": "PatientID", "accession_number": "AccessionNumber"}


@pytest.fixture
def serve():
    entity = AE()
    entity.add_supported_context(sop_class.StudyRootQueryRetrieveInformationModelFind)
    entity.add_supported_context(sop_class.StudyRootQueryRetrieveInformationModelGet)
    entity.add_supported_context(sop_class.ComputedRadiographyImageStorage)

    def start(handlers, **options):
        server = entity.start_server((LOOPBACK, 0), False, evt_handlers=list(handlers.items()))
        return connect(PacsSettings(DimseServer(*server.server_address, "ANY", **options)))

    yield start
    entity.shutdown()


def recording(asked):
    return {evt.EVT_C_FIND: lambda event: asked.append(event.identifier) or iter([(PENDING, study(1))])}


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("text", ["张三", "Łukasz", "Юля", "O’Neil"])
def test_a_term_that_the_character_set_cannot_carry_is_refused_unsent(serve, key, text):
    pacs = serve(recording(asked := []), character_set="ISO_IR 100")
    with pytest.raises(PacsError, match="ISO_IR 100"):
        pacs.search(Query(**{key: text}))
    assert asked == []


@pytest.mark.parametrize(
    ("character_set", "text"), [("ISO_IR 100", "Zoë"), ("GB18030", "乗𠮷ë"), ("ISO_IR 192", "张𠮷Ł")]
)
def test_every_term_arrives_as_it_was_typed(serve, character_set, text):
    serve(recording(asked := []), character_set=character_set).search(Query(**dict.fromkeys(KEYS, text)))
    assert [str(asked[0].get(each)).replace("*", "") for each in KEYS.values()] == [text] * 3


def test_an_accent_that_was_pasted_apart_from_its_letter_is_joined(serve):
    serve(recording(asked := []), character_set="ISO_IR 100").search(Query(name="Zoe\u0308"))
    assert asked[0].PatientName == "Zoë*"


def test_an_answer_without_a_character_set_is_read_in_the_configured_one(serve):
    match = study(1, "张三".encode("gb18030"))
    pacs = serve({evt.EVT_C_FIND: lambda _: iter([(PENDING, match)])}, character_set="GB18030")
    assert pacs.search(Query()).studies[0].patient.name == "张三"


def test_a_match_that_cannot_be_listed_makes_the_answer_incomplete(serve):
    matches = [(PENDING, study(1)), (PENDING, study(2, StudyInstanceUID=""))]
    answer = serve({evt.EVT_C_FIND: lambda _: iter(matches)}).search(Query())
    assert (len(answer.studies), answer.is_complete) == (1, False)


def test_a_list_of_series_that_was_cut_short_counts_as_a_failure(serve):
    (match := Dataset()).SeriesInstanceUID = "1.2.3"
    handlers = {evt.EVT_C_FIND: lambda _: iter([(PENDING, match), (0xA700, None)]), evt.EVT_C_GET: lambda _: iter([0])}
    assert serve(handlers).retrieve("1.2", len) == Retrieval(0, 1)


def test_only_success_a_warning_or_a_duplicate_is_stored(serve):
    expected = {
        **dict.fromkeys((0, 0xB000, 0xB006, 0xB007, 0x0001, 0x0111), STORED),
        **dict.fromkeys((0xA700, 0xA7FF, 0x0110, 0x0124, 0x0213), RETRY),
        **dict.fromkeys((0xA900, 0xC000, 0x0117, 0x0122, 0x0210, 0xFE00, PENDING, 0x1234), REJECTED),
    }
    statuses = iter(expected)
    outcomes = serve({evt.EVT_C_STORE: lambda _: next(statuses)}).store([file_bytes(image())] * len(expected))
    assert dict(zip(expected, (each.delivery for each in outcomes), strict=True)) == expected

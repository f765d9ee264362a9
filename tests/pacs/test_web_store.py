"""Only an object that the server confirms counts as stored, because the outbox then erases its bytes."""

import json

import pytest

from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import Delivery
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.pacs import PacsSettings, WebServer
from tests.pacs.samples import image
from tests.pacs.strict_server import JSON, listing, study

STORED, RETRY, REJECTED = Delivery
OURS, ANOTHER = "1.2.3", "1.2.4"


def items(tag, *entries):
    return {tag: {"vr": "SQ", "Value": list(entries)}}


def naming(uid):
    return {"00081155": {"vr": "UI", "Value": [uid]}}


def failure(*reasons, uid=OURS, tag="00081198"):
    return items(tag, *(naming(uid) | {"00081197": {"vr": "US", "Value": [each]}} for each in reasons))


def success(uid=OURS, **more):
    return items("00081199", naming(uid) | more)


@pytest.fixture
def store(web_server):
    def run(status, body, holds=None):
        """`holds` is the UID that the server finds when it is searched afterwards."""
        content = body if isinstance(body, bytes) else json.dumps(body).encode()

        def answer(path):
            if "?" in path:
                return listing([study(1, SOPInstanceUID=holds)] if holds else [])
            return status, JSON, content

        pacs = connect(PacsSettings(WebServer(web_server(answer).url)))
        (outcome,) = pacs.store([file_bytes(image(SOPInstanceUID=OURS))])
        assert (outcome.cause is None) == (outcome.delivery is STORED)
        return outcome.delivery

    return run


@pytest.mark.parametrize("status", [200, 202, 409])
@pytest.mark.parametrize(
    ("reason", "delivery"),
    [
        *((each, STORED) for each in (0x0111, 45070)),
        *((each, RETRY) for each in (45071, 0xA700, 272)),
        *((each, REJECTED) for each in (45063, 0xB000, 0xB006, 1, 0x0107, 0x0116, 0, 43264, 0x0122, 0xC000)),
    ],
)
def test_of_all_failure_reasons_only_a_duplicate_is_stored(store, status, reason, delivery):
    assert store(status, failure(reason)) is delivery


@pytest.mark.parametrize(
    ("status", "body", "delivery"),
    [
        (200, success(), STORED),
        (202, success(**{"00081196": {"vr": "US", "Value": [45063]}}), STORED),
        (200, success(ANOTHER), RETRY),
        (409, failure(45070, uid=ANOTHER), REJECTED),
        (409, failure(45070, 43264), REJECTED),
        (202, success() | failure(0xC000), REJECTED),
        (202, success() | failure(0xC000, tag="0008119A"), REJECTED),
        (409, failure("n/a"), REJECTED),
        (409, items("00081198", naming(OURS)), REJECTED),
        (200, {"00081199": {"vr": "LO", "Value": ["yes"]}}, RETRY),
        (409, success(), REJECTED),
        (415, b"", REJECTED),
        (503, b"", RETRY),
        (200, b"", RETRY),
        (204, b"", RETRY),
        (200, b"<html>Log in</html>", RETRY),
        (200, b"[1]", RETRY),
    ],
)
def test_only_an_answer_that_names_the_object_confirms_it(store, status, body, delivery):
    assert store(status, body) is delivery


@pytest.mark.parametrize("body", [b"", b"<NativeDicomModel/>"])
@pytest.mark.parametrize(("holds", "delivery"), [(OURS, STORED), (ANOTHER, RETRY)])
def test_a_success_that_names_nothing_is_confirmed_by_a_search(store, body, holds, delivery):
    assert store(200, body, holds) is delivery

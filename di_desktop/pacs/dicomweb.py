"""The PACS over DICOMweb: QIDO-RS, WADO-RS and STOW-RS."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from functools import partial
from io import BytesIO
from threading import Event
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import requests
from dicomweb_client import DICOMwebClient
from pydicom import Dataset

from di_desktop.domain.messages import Message
from di_desktop.pacs import queries
from di_desktop.pacs.http import NO_DICOMWEB, explain_http, open_session
from di_desktop.pacs.intake import Intake
from di_desktop.pacs.interface import (
    MAXIMUM_FILE_BYTES,
    MAXIMUM_STUDIES,
    Answer,
    Delivery,
    Outcome,
    PacsError,
    Progress,
    Query,
    Receive,
    Retrieval,
)
from di_desktop.pacs.network import BROKEN, TOO_LARGE
from di_desktop.pacs.valid import source_value
from di_desktop.settings.pacs import WebServer

_PAGE = 250
_ESCAPED = re.compile(r"[^A-Za-z0-9_.~*-]+")
_FILES = 'multipart/related; type="application/dicom"'
_ANY_SYNTAX = f"{_FILES}; transfer-syntax=*"
_FAULTS_OF_ONE_FILE = (400, 404, 406, 410, 500)
_REJECTIONS = (400, 409, 413, 415, 422)


class WebPacs:
    def __init__(self, server: WebServer, timeout_seconds: float, secret: str | None) -> None:
        self._server, self._timeout_seconds, self._secret = server, timeout_seconds, secret
        self._url = server.url.rstrip("/")

    def check(self) -> list[Message]:
        try:
            self.search(queries.NOBODY)
        except PacsError as error:
            return [error.message]
        return []

    def search(self, query: Query, cancel: Event | None = None) -> Answer:
        keys, cancel = queries.matching_keys(query), cancel or Event()
        try:
            with self._connection(cancel) as (client, _):
                return queries.answer_of(*_find_studies(client, keys, cancel))
        except PacsError:
            if cancel.is_set():
                return Answer((), is_complete=False)
            raise

    def retrieve(
        self, study_uid: str, receive: Receive, progress: Progress | None = None, cancel: Event | None = None
    ) -> Retrieval:
        intake = Intake(receive, progress, cancel)
        try:
            with self._connection(intake.cancel) as (client, session):
                urls = list(self._instance_urls(client, study_uid, intake.cancel))
                intake.expect([len(urls)])
                for url in urls:
                    if not intake.is_over:
                        self._fetch(session, url, intake)
        except PacsError:
            if not intake.is_over:
                raise
        return intake.result()

    def store(self, files: Sequence[bytes]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        try:
            with self._connection(Event()) as (_, session):
                for content in files:
                    outcomes.append(self._store(session, content))
        except PacsError as error:
            outcomes += [Outcome(Delivery.RETRY, error.message)] * (len(files) - len(outcomes))
        return outcomes

    @contextmanager
    def _connection(self, cancel: Event) -> Iterator[tuple[DICOMwebClient, requests.Session]]:
        with open_session(self._server, self._secret, cancel) as session:
            client = DICOMwebClient(self._url, session, permissive_uid=True, timeout=self._timeout_seconds)
            client.set_http_retry_params(retry=False)
            try:
                yield client, session
            except (OSError, ValueError) as error:
                raise PacsError(explain_http(error, self._server)) from error

    def _instance_urls(self, client: DICOMwebClient, study_uid: str, cancel: Event) -> Iterator[str]:
        ask = partial(client.search_for_series, quote(study_uid))
        for series_uid in queries.radiograph_series(_all_pages(ask, "SeriesInstanceUID", cancel)[0]):
            ask = partial(client.search_for_instances, quote(study_uid), quote(series_uid))
            for match in _all_pages(ask, "SOPInstanceUID", cancel)[0]:
                # Built from the UIDs: the answer's own RetrieveURL could lead anywhere.
                uids = (quote(each, safe="") for each in (study_uid, series_uid, source_value(match, "SOPInstanceUID")))
                yield self._url + "/studies/{}/series/{}/instances/{}".format(*uids)

    def _fetch(self, session: requests.Session, url: str, intake: Intake) -> None:
        """Not through the client, which neither gives the file's own bytes nor notices that they were cut short."""
        with session.get(url, headers={"Accept": _ANY_SYNTAX}, stream=True, timeout=self._timeout_seconds) as response:
            if response.status_code in _FAULTS_OF_ONE_FILE:
                intake.failed += 1
                return
            response.raise_for_status()
            body = bytearray()
            for chunk in response.iter_content(2**18):
                body += chunk
                if len(body) > MAXIMUM_FILE_BYTES:
                    raise PacsError(TOO_LARGE)
                if intake.is_over:
                    return
        intake.take(_only_part(bytes(body), response.headers.get("Content-Type", "")))

    def _store(self, session: requests.Session, content: bytes) -> Outcome:
        """Not through the client, which drops the answer to a failure, and the reason with it."""
        boundary = uuid4().hex
        body = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n".encode() + content
        response = session.post(
            f"{self._url}/studies",
            BytesIO(body + f"\r\n--{boundary}--\r\n".encode()),  # sent in blocks, each with its own time-out
            headers={"Content-Type": f"{_FILES}; boundary={boundary}"},
            timeout=self._timeout_seconds,
        )
        try:
            if response.status_code not in _REJECTIONS:
                response.raise_for_status()
        except requests.HTTPError as error:  # the next object may still go through
            return Outcome(Delivery.RETRY, explain_http(error, self._server))
        return _stow_outcome(response)


def _find_studies(client: DICOMwebClient, keys: dict[str, str], cancel: Event) -> tuple[list[Dataset], bool]:
    def find(filters: dict[str, str]) -> tuple[list[Dataset], bool]:
        ask = partial(client.search_for_studies, search_filters=filters, fields=queries.STUDY_FIELDS)
        return _all_pages(ask, "StudyInstanceUID", cancel)

    matches, is_complete = find(keys)
    escaped = {keyword: value for keyword, value in keys.items() if _ESCAPED.search(value)}
    if matches or not escaped or _decodes_queries(client):
        return matches, is_complete
    # Orthanc 1.10 takes percent signs literally, and would find no Chinese name. We ask for more, and match here.
    matches, is_complete = find({keyword: _ESCAPED.sub("*", value) for keyword, value in keys.items()})
    return [match for match in matches if queries.is_match(match, escaped)], is_complete


def _decodes_queries(client: DICOMwebClient) -> bool:
    """One that does not cannot read the number `%2B1`."""
    try:
        client.search_for_studies(
            search_filters=queries.matching_keys(queries.NOBODY), additional_params={"limit": "+1"}
        )
    except requests.HTTPError:
        return False
    return True


def _all_pages(ask: Callable[..., list[Any]], key: str, cancel: Event) -> tuple[list[Dataset], bool]:
    """The matches, and whether they are all. A short page is not the last: a server may cap its pages."""
    matches: dict[str, Dataset] = {}
    offset = 0
    while len(matches) <= MAXIMUM_STUDIES and not cancel.is_set():
        page, known = ask(limit=_PAGE, offset=offset), len(matches)
        matches |= {source_value(match, key): match for match in map(_dataset, page)}
        if len(matches) == known:  # the end, or a server that ignores the offset
            return list(matches.values()), len(page) < _PAGE
        offset += len(page)
    return list(matches.values()), False


def _dataset(attributes: object) -> Dataset:
    """One malformed value costs only itself."""
    if not (isinstance(attributes, dict) and all(isinstance(each, dict) for each in attributes.values())):
        raise PacsError(NO_DICOMWEB)
    dataset = Dataset()
    for tag, attribute in attributes.items():
        with suppress(Exception):
            dataset.update(Dataset.from_json({tag: attribute}))
    return dataset


def _only_part(body: bytes, content_type: str) -> bytes:
    header = EmailMessage()
    header["Content-Type"] = content_type
    if not (boundary := header.get_boundary()):
        raise PacsError(NO_DICOMWEB)
    delimiter = f"--{boundary}".encode()
    start, end = body.find(b"\r\n\r\n", body.find(delimiter)) + 4, body.rfind(b"\r\n" + delimiter + b"--")
    if not 4 <= start < end:
        raise PacsError(BROKEN)
    return body[start:end]


def _stow_outcome(response: requests.Response) -> Outcome:
    answer = Dataset()
    with suppress(ValueError, PacsError):
        answer = _dataset(response.json())
    for failure in answer.get("FailedSOPSequence") or ():
        reason = failure.get("FailureReason")
        return Outcome.of_status(reason) if reason else Outcome.rejected(response.status_code)
    if not response.ok:
        return Outcome.rejected(response.status_code)
    # A login page says 200 as well.
    is_confirmed = answer.get("ReferencedSOPSequence")
    if is_confirmed or (response.status_code == 200 and not response.content):
        return Outcome(Delivery.STORED)
    return Outcome(Delivery.RETRY, NO_DICOMWEB)

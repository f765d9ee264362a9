"""The PACS over DICOMweb: QIDO-RS, WADO-RS and STOW-RS."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email.message import EmailMessage
from io import BytesIO
from threading import Event
from urllib.parse import quote
from uuid import uuid4

import requests

from di_desktop.domain.messages import Message, msg
from di_desktop.imaging.attributes import text_of
from di_desktop.pacs import queries
from di_desktop.pacs.intake import Intake, header_of
from di_desktop.pacs.interface import (
    MAXIMUM_FILE_BYTES,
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
from di_desktop.pacs.web.qido import Qido
from di_desktop.pacs.web.session import NO_DICOMWEB, explain_http, open_session
from di_desktop.pacs.web.stow import stow_outcome
from di_desktop.pacs.web.studies import find_studies
from di_desktop.settings.pacs import WebServer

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
        cancel = cancel or Event()
        try:
            with self._connection(cancel) as (qido, _):
                return queries.answer_of(*find_studies(qido, query))
        except PacsError:
            if cancel.is_set():
                return Answer((), is_complete=False)
            raise

    def retrieve(
        self, study_uid: str, receive: Receive, progress: Progress | None = None, cancel: Event | None = None
    ) -> Retrieval:
        intake = Intake(receive, progress, cancel)
        try:
            with self._connection(intake.cancel) as (qido, session):
                urls = self._instance_urls(qido, study_uid, intake)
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
            with self._connection(Event()) as (qido, session):
                for content in files:
                    outcomes.append(self._store(qido, session, content))
        except PacsError as error:
            outcomes += [Outcome(Delivery.RETRY, error.message)] * (len(files) - len(outcomes))
        return outcomes

    @contextmanager
    def _connection(self, cancel: Event) -> Iterator[tuple[Qido, requests.Session]]:
        with open_session(self._server, self._secret, self._timeout_seconds, cancel) as session:
            try:
                yield Qido(session, self._url, self._timeout_seconds, cancel), session
            except (OSError, ValueError) as error:
                raise PacsError(explain_http(error, self._server)) from error

    def _instance_urls(self, qido: Qido, study_uid: str, intake: Intake) -> list[str]:
        """Lists the study's radiographs, and counts as failed those that the server has and does not list."""
        series = qido.all_pages(_path(study_uid), {}, queries.SERIES_FIELDS, "SeriesInstanceUID")
        urls, missing = [], int(not series.is_complete)
        for series_uid, count in queries.radiograph_series(series.found).items():
            path = _path(study_uid, series_uid)
            listed = qido.all_pages(path, {}, (), "SOPInstanceUID")
            missing += max(0, count - len(listed.found)) if count else not listed.is_complete
            # Built from the UIDs: the answer's own RetrieveURL could lead anywhere.
            urls += [f"{self._url}/{path}/{quote(text_of(each, 'SOPInstanceUID'), safe='')}" for each in listed.found]
        if not intake.is_over:
            intake.failed += missing
        return urls

    def _fetch(self, session: requests.Session, url: str, intake: Intake) -> None:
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

    def _store(self, qido: Qido, session: requests.Session, content: bytes) -> Outcome:
        header = header_of(content)
        study_uid, series_uid, uid = (text_of(header, f"{each}InstanceUID") for each in ("Study", "Series", "SOP"))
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
            if outcome := stow_outcome(response, uid):
                return outcome
            held = qido.page(_path(study_uid, series_uid), {"SOPInstanceUID": uid}).found
        except requests.HTTPError as error:  # the next object may still go through
            return Outcome(Delivery.RETRY, explain_http(error, self._server))
        if any(text_of(each, "SOPInstanceUID") == uid for each in held):
            return Outcome(Delivery.STORED)
        return Outcome(Delivery.RETRY, msg("The PACS did not confirm that it has stored this object. See its log."))


def _path(study_uid: str, series_uid: str | None = None) -> str:
    """The path of a study's series, or of one series' instances."""
    series = f"studies/{quote(study_uid, safe='')}/series"
    return series if series_uid is None else f"{series}/{quote(series_uid, safe='')}/instances"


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

"""QIDO-RS requests, page by page."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import Event
from urllib.parse import quote, urlencode

import requests
from pydicom import Dataset

from di_desktop.imaging.attributes import text_of
from di_desktop.pacs.interface import MAXIMUM_STUDIES, PacsError
from di_desktop.pacs.queries import Matches
from di_desktop.pacs.web.session import NO_DICOMWEB

_PAGE = 200
"""Azure's DICOM service refuses a larger limit."""
_SMALLEST_CAP = 10
"""We take a shorter page for the whole where a server cannot page and announces no more."""
_MORE_RESULTS = re.compile("additional results", re.IGNORECASE)
_NO_FUZZY_MATCHING = re.compile("fuzzy ?matching", re.IGNORECASE)


class UnsupportedQueryError(requests.HTTPError):
    """The server refused the query, or warned that it matched in another way than was asked."""


class Qido:
    """`path` is below the service's address, such as `studies`. `keys` are matching keys and other parameters."""

    def __init__(self, session: requests.Session, url: str, timeout_seconds: float, cancel: Event) -> None:
        self._session, self._url, self._timeout_seconds, self._cancel = session, url, timeout_seconds, cancel

    def page(self, path: str, keys: Mapping[str, object]) -> Matches:
        """One request. Its matches are complete unless the server announces more."""
        # A plus is a space only in forms, and a server that does not decode the query needs its wildcards plain.
        query = urlencode(keys, doseq=True, safe="*", quote_via=quote)
        response = self._session.get(
            f"{self._url}/{path}?{query}",
            headers={"Accept": "application/dicom+json, application/json"},
            timeout=self._timeout_seconds,
        )
        warning = response.headers.get("Warning", "")
        if response.status_code == 400 or ("fuzzymatching" in keys and _NO_FUZZY_MATCHING.search(warning)):
            raise UnsupportedQueryError(response=response)
        response.raise_for_status()
        listed = json.loads(response.content.decode("utf-8-sig", errors="replace") or "[]")
        found = [dataset_of(each) for each in (listed if isinstance(listed, list) else [listed])]
        return Matches(found, not _MORE_RESULTS.search(warning))

    def all_pages(self, path: str, keys: Mapping[str, str], fields: Sequence[str], unique: str) -> Matches:
        """The matches, told apart by the keyword `unique`. A short page is not the last: a server may cap its pages."""
        found: dict[str, Dataset] = {}
        offset, is_steady, last = 0, True, Matches([], True)
        while len(found) <= MAXIMUM_STUDIES and not self._cancel.is_set():
            page = self.page(path, {**keys, "includefield": fields, "limit": _PAGE, "offset": offset})
            listed = {text_of(match, unique): match for match in page.found}
            if not listed:
                return Matches(list(found.values()), is_steady and last.is_complete and page.is_complete)
            if listed.keys() <= found.keys():
                ignores_offset = len(page.found) == offset
                return Matches(list(found.values()), ignores_offset and offset < _SMALLEST_CAP and page.is_complete)
            # A match that comes twice means that the list moved between two pages, so another may have slipped past.
            is_steady &= found.keys().isdisjoint(listed)
            found |= listed
            offset, last = offset + len(page.found), page
        return Matches(list(found.values()), False)


def dataset_of(attributes: object) -> Dataset:
    """Reads DICOM JSON. One malformed value costs only itself."""
    if not (isinstance(attributes, dict) and all(isinstance(each, dict) for each in attributes.values())):
        raise PacsError(NO_DICOMWEB)
    dataset = Dataset()
    for tag, attribute in attributes.items():
        with suppress(Exception):
            dataset.update(Dataset.from_json({tag: attribute}))
    return dataset

"""Finding the same studies on every DICOMweb server.

A server that lacks a way of matching finds nothing, and does not say why. So after an empty answer we test what it
can do, ask it for more than is wanted, and do the rest of the matching here.
"""

import re
from contextlib import suppress

import requests

from di_desktop.pacs import queries
from di_desktop.pacs.interface import Query
from di_desktop.pacs.queries import Matches
from di_desktop.pacs.web.qido import Qido, UnsupportedQueryError

_WILDCARD = re.compile(r"[*?]")
_ESCAPED = re.compile(r"[^A-Za-z0-9_.~*-]+")


def find_studies(qido: Qido, query: Query) -> Matches:
    keys = queries.matching_keys(query)
    patterns = {keyword: value for keyword, value in keys.items() if _WILDCARD.search(value)}
    try:
        matches = _studies(qido, keys)
    except UnsupportedQueryError:
        if not patterns or _has_wildcards(qido, patterns):
            raise
        return _without_wildcards(qido, query, keys, patterns)
    if matches.found:
        return matches
    if patterns and not _has_wildcards(qido, patterns):
        return _without_wildcards(qido, query, keys, patterns)
    escaped = {keyword: value for keyword, value in keys.items() if _ESCAPED.search(value)}
    if escaped and not _decodes_queries(qido):
        # Orthanc 1.10 takes percent signs literally, and would find no Chinese name.
        return _studies(qido, {keyword: _ESCAPED.sub("*", value) for keyword, value in keys.items()}).matching(escaped)
    return matches


def _without_wildcards(qido: Qido, query: Query, keys: dict[str, str], patterns: dict[str, str]) -> Matches:
    exact = {keyword: value for keyword, value in keys.items() if keyword not in patterns}
    with suppress(UnsupportedQueryError):
        if beginning := _WILDCARD.split(next(iter(queries.name_parts(query.name)), ""))[0]:
            # Fuzzy matching compares the beginnings of words. Only the name's first part is sure to begin one.
            matches = _by_words(qido, exact, beginning)
            words = " ".join(queries.name_words(query.name))
            if not matches.is_complete and words != beginning and not _WILDCARD.search(words):
                matches = Matches(matches.found + _by_words(qido, exact, words).found, False)
            return matches.matching(patterns)
    return _studies(qido, exact).matching(patterns)


def _by_words(qido: Qido, keys: dict[str, str], words: str) -> Matches:
    return _studies(qido, keys | {"PatientName": words, "fuzzymatching": "true"})


def _studies(qido: Qido, keys: dict[str, str]) -> Matches:
    return qido.all_pages("studies", keys, queries.STUDY_FIELDS, "StudyInstanceUID")


def _has_wildcards(qido: Qido, patterns: dict[str, str]) -> bool:
    """Whether a pattern that fits everyone finds anyone. It has two stars, because one alone may be a special case."""
    try:
        return bool(qido.page("studies", dict.fromkeys(patterns, "**") | {"limit": "1"}).found)
    except UnsupportedQueryError:
        return False


def _decodes_queries(qido: Qido) -> bool:
    """Whether the server decodes percent signs. One that does not cannot read the number `%2B1`."""
    try:
        qido.page("studies", queries.matching_keys(queries.NOBODY) | {"limit": "+1"})
    except requests.HTTPError:
        return False
    return True

"""A DICOMweb service that searches as the conformance statement of Azure's DICOM service says.

It refuses a limit over 200, has no wildcards, and with `fuzzymatching` matches the beginnings of a name's words.
"""

import json
import re
import unicodedata
from urllib.parse import parse_qs, urlsplit

from pydicom import Dataset

JSON = {"Content-Type": "application/dicom+json"}
NO_FUZZY = {"Warning": '299 pacs: "The fuzzymatching parameter is not supported."'}


def study(number, name="Test^Hand", **tags):
    made = Dataset()
    made.update({"StudyInstanceUID": f"1.2.{number}", "PatientID": f"P{number}", "PatientName": name} | tags)
    return made


def arguments(path):
    return {key: values[0] for key, values in parse_qs(urlsplit(path).query).items()}


def listing(matches, headers=None):
    body = json.dumps([each.to_json_dict() for each in matches]).encode()
    return (200, JSON | (headers or {}), body) if matches else (204, headers or {}, b"")


def strict(studies, fuzzy="supported", wildcards="literal"):
    """The answering function for the `web_server` fixture. The options make it poorer still."""

    def answer(path):
        keys = arguments(path)
        limit, offset = int(keys.pop("limit", 100)), int(keys.pop("offset", 0))
        asks_fuzzy = keys.pop("fuzzymatching", "") == "true"
        keys.pop("includefield", None)
        is_refused = (asks_fuzzy and fuzzy == "refused") or (wildcards == "refused" and "*" in "".join(keys.values()))
        if is_refused or not 1 <= limit <= 200:
            return 400, {}, b"invalid query"
        is_fuzzy = asks_fuzzy and fuzzy == "supported"
        found = [each for each in studies if all(_matches(each, *key, is_fuzzy) for key in keys.items())]
        return listing(found[offset : offset + limit], NO_FUZZY if asks_fuzzy and not is_fuzzy else None)

    return answer


def _matches(candidate, keyword, wanted, is_fuzzy):
    value = str(candidate.get(keyword, ""))
    if keyword == "StudyDate":
        since, until = wanted.split("-")
        return since <= value <= (until or "9")
    if keyword != "PatientName":
        return value.lower() == wanted.lower()
    value, wanted = (re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", x)).lower() for x in (value, wanted))
    if not is_fuzzy:
        return value == wanted
    return all(any(word.startswith(start) for word in re.split("[ ^=]", value)) for start in wanted.split())

"""The keys of a search and the meaning of its answers, which C-FIND and QIDO share."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from fnmatch import fnmatchcase
from threading import Event
from typing import NamedTuple

from pydicom import Dataset

from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Patient, Study
from di_desktop.imaging.attributes import text_of
from di_desktop.imaging.header import OTHER_MODALITIES
from di_desktop.imaging.spellings import parse_date, parse_sex
from di_desktop.pacs.interface import MAXIMUM_STUDIES, Answer, FoundStudy, Pacs, PacsError, Query

STUDY_FIELDS = (
    *("PatientName", "PatientID", "IssuerOfPatientID", "PatientBirthDate", "PatientSex"),
    *("StudyInstanceUID", "StudyDate", "AccessionNumber", "StudyDescription", "ModalitiesInStudy"),
)
SERIES_FIELDS = ("SeriesInstanceUID", "Modality", "NumberOfSeriesRelatedInstances")
NOBODY = Query(patient_id="DI-DESKTOP-CONNECTION-TEST")

# Named by exclusion, because X-ray units and digitisers also use modalities of their own making.
_NO_RADIOGRAPHS = OTHER_MODALITIES | {"MG", "SR", "PR", "KO", "REG"}
_IDEOGRAPH = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
_HAND = re.compile(r"hand|wrist|bone.?age|skeletal.?age|手|腕|骨龄", re.IGNORECASE)
_TERM_BYTES = 64


class Matches(NamedTuple):
    found: list[Dataset]
    is_complete: bool
    """False unless they are known to be all."""

    def matching(self, keys: dict[str, str]) -> "Matches":
        """Those that fit these patterns, for a server that cannot compare them itself."""
        return self._replace(found=[each for each in self.found if _is_match(each, keys)])


def matching_keys(query: Query) -> dict[str, str]:
    dates = [f"{day:%Y%m%d}" if day else "" for day in (query.since, query.until)]
    keys = {
        "PatientName": _name_pattern(query.name),
        "PatientID": query.patient_id.strip(),
        "AccessionNumber": query.accession_number.strip(),
        "StudyDate": "-".join(dates) if any(dates) else "",
    }
    if not all(map(_is_valid_term, keys.values())):
        raise PacsError(msg("A search term is too long or holds a backslash. Shorten it."))
    return {keyword: value for keyword, value in keys.items() if value}


def name_words(name: str) -> list[str]:
    return re.sub("[,，^=]", " ", unicodedata.normalize("NFC", name)).split()


def name_parts(name: str) -> list[str]:
    """Its words, with each ideograph apart, because a caret may part any two."""
    return re.sub(f"({_IDEOGRAPH})", r" \1 ", " ".join(name_words(name))).split()


def _name_pattern(name: str) -> str:
    """张三 finds `Zhang^San=张^三` too, where a Latin spelling comes first."""
    parts = name_parts(name)
    lead = "*" if parts and re.match(_IDEOGRAPH, parts[0]) else ""
    return lead + "".join(f"{part}*" for part in parts)


def _is_valid_term(term: str) -> bool:
    is_text = "\\" not in term and not any(unicodedata.category(each) in ("Cc", "Cs") for each in term)
    return is_text and len(term.encode()) <= _TERM_BYTES


def _is_match(study: Dataset, keys: dict[str, str]) -> bool:
    return all(
        fnmatchcase(_folded(text_of(study, keyword)), _folded(pattern).replace("[", "[[]"))
        for keyword, pattern in keys.items()
    )


def _folded(text: str) -> str:
    """The text without case and accents."""
    letters = (each for each in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(each))
    return unicodedata.normalize("NFC", "".join(letters))


def answer_of(matches: Iterable[Dataset], is_complete: bool) -> Answer:
    found = {each.study.study_uid: each for each in map(_found_study, matches)}
    lacks_uid = found.pop("", None) is not None  # such a study cannot be fetched, so it is not listed
    studies = sorted(found.values(), key=lambda each: each.study.exposure_date or date.min, reverse=True)
    return Answer(tuple(studies[:MAXIMUM_STUDIES]), is_complete and not lacks_uid and len(studies) <= MAXIMUM_STUDIES)


def radiograph_series(matches: list[Dataset]) -> dict[str, int | None]:
    """The number of files in each series worth fetching, by its UID."""
    if not matches:
        raise PacsError(msg("The PACS no longer has this study. Search again."))
    return {
        uid: _count(match, "NumberOfSeriesRelatedInstances")
        for match in matches
        if (uid := text_of(match, "SeriesInstanceUID")) and text_of(match, "Modality") not in _NO_RADIOGRAPHS
    }


def earlier_hands(pacs: Pacs, patient: Patient, study: Study, cancel: Event | None = None) -> Answer:
    """The child's other X-ray studies up to this one's day, those described as a hand first.

    The rest stay listed, because many PACS describe nothing.
    """
    if not patient.id.strip():
        raise PacsError(msg("This image has no patient ID. Search the PACS by name instead."))
    answer = pacs.search(Query(patient_id=patient.id, until=study.exposure_date), cancel)
    studies = [
        each
        for each in answer.studies
        if _is_same_child(each.patient, patient)
        and each.study.study_uid != study.study_uid
        and not (each.modalities and _NO_RADIOGRAPHS.issuperset(each.modalities))
    ]
    return Answer(tuple(sorted(studies, key=lambda each: not _HAND.search(each.study.description))), answer.is_complete)


def _is_same_child(found: Patient, patient: Patient) -> bool:
    """A PACS may match IDs loosely, and two issuers may give the same one."""
    pairs = ((found.issuer, patient.issuer), (found.birth_date, patient.birth_date), (found.sex, patient.sex))
    return found.id == patient.id.strip() and all(one == other for one, other in pairs if one and other)


def _found_study(match: Dataset) -> FoundStudy:
    def text(keyword: str) -> str:
        return text_of(match, keyword)

    sex, birth_date = parse_sex(text("PatientSex")), parse_date(text("PatientBirthDate"))
    return FoundStudy(
        Patient(text("PatientName"), text("PatientID"), text("IssuerOfPatientID"), sex, birth_date),
        Study(
            study_uid=text("StudyInstanceUID"),
            exposure_date=parse_date(text("StudyDate")),
            accession_number=text("AccessionNumber"),
            description=text("StudyDescription"),
        ),
        tuple(re.findall(r"\w+", text("ModalitiesInStudy"))),
    )


def _count(match: Dataset, keyword: str) -> int | None:
    return int(text) if (text := text_of(match, keyword)).isdecimal() else None

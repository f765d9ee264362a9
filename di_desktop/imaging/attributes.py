"""The values of a pydicom dataset that somebody else wrote. A missing or malformed one is empty."""

from contextlib import suppress

from pydicom import Dataset, Sequence


def text_of(dataset: Dataset | None, keyword: str) -> str:
    value = _value(dataset, keyword)
    return "" if isinstance(value, bytes) else str(value or "").strip()


def items_of(dataset: Dataset | None, keyword: str) -> list[Dataset]:
    value = _value(dataset, keyword)
    return list(value) if isinstance(value, Sequence) else []


def _value(dataset: Dataset | None, keyword: str) -> object:
    if dataset is not None:
        with suppress(Exception):  # pydicom parses on first access, and a damaged value can raise anything
            return dataset.get(keyword)
    return None

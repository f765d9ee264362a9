"""What the result objects need beyond the Reading: the report's figures, and who signed which version."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid5

from pydicom.uid import UID, generate_uid

_NAMESPACE = UUID("19447e11-9583-4477-b397-72a64260a903")


@dataclass(frozen=True)
class Maturity:
    """A CHN or RUS-CHN result."""

    total: float
    age_months: float | None
    is_estimate: bool = False
    """Derived from the networks' scores, not staged by the reader."""


@dataclass(frozen=True)
class Figures:
    final_months: float
    """Its standard and origin are those of `Reading.final`."""
    calendar_age_months: float | None = None
    verdict: Literal["delayed", "normal", "advanced"] | None = None
    is_borderline: bool = False
    is_mature: bool = False
    z_score: float | None = None
    chn: Maturity | None = None
    rus_chn: Maturity | None = None
    chn_scores: Mapping[str, float] = field(default_factory=dict)
    """By the ROI's name."""
    notes: tuple[str, ...] = ()
    """Warnings and the reason for an amendment, in the report's language."""


@dataclass(frozen=True)
class Signature:
    number: int
    """Of the version, from 1."""
    name: str
    signed_at: datetime
    """As stored. Its UTC offset is written, if it has one."""
    organization: str = ""
    reviewer: str = ""


@dataclass(frozen=True)
class Version:
    image_key: str
    """Anything that always identifies the image, such as a digest of its file."""
    signature: Signature | None = None
    """None for a draft."""
    predecessor: Signature | None = None
    """Of the version that this one amends."""

    def uid(self, role: str) -> UID:
        """The same at every call for a signed version, so that sending it again makes no duplicate."""
        if self.signature is None:
            return generate_uid(None)
        second = int(self.signature.signed_at.timestamp())
        return derived_uid(self.image_key, self.signature.number, self.signature.name, second, role)


def derived_uid(*parts: object) -> UID:
    return UID(f"2.25.{uuid5(_NAMESPACE, json.dumps(parts)).int}")

"""What the result objects need beyond the Reading: the report's figures, and who signed which version."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from uuid import UUID, uuid5

from pydicom.uid import UID, generate_uid

from di_desktop.domain.identity import product_version
from di_desktop.domain.signature import Signature
from di_desktop.domain.standards import Standard
from di_desktop.settings.translation import Language

_NAMESPACE = UUID("19447e11-9583-4477-b397-72a64260a903")


class Stage(NamedTuple):
    bone: str
    number: int
    """It counts from 0."""
    is_automatic: bool


@dataclass(frozen=True)
class Maturity:
    """A staging standard's stages, total and age."""

    total: float | None
    age_months: float | None
    is_estimate: bool = False
    """Derived from the networks' scores, not staged by the reader."""
    interval_months: tuple[float, float] | None = None
    is_lower_limit: bool = False
    stages: tuple[Stage, ...] = ()


@dataclass(frozen=True)
class Figures:
    final_months: float
    """Its standard and origin are those of the reading's `final_age`."""
    calendar_age_months: float | None = None
    verdict: Literal["delayed", "normal", "advanced"] | None = None
    is_borderline: bool = False
    is_mature: bool = False
    z_score: float | None = None
    customary_band: int | None = None
    """It is `Verdict.band`, for a verdict by convention."""
    staged: Mapping[Standard, Maturity] = field(default_factory=dict)
    """For each staging standard that has a total or any stage."""
    chn_scores: Mapping[str, float] = field(default_factory=dict)
    """By the ROI's name."""
    notes: tuple[str, ...] = ()
    """Warnings and caveats, in the report's language."""
    language: Language = "en"


@dataclass(frozen=True)
class Version:
    image_key: str
    """Anything that always identifies the image, such as a digest of its file."""
    signature: Signature | None = None
    """None for a draft."""
    predecessor: Signature | None = None
    """Of the version that this one amends."""
    organization: str = ""
    """The signer's."""
    frame: int | None = None
    """The one that was read, from 0."""
    is_preliminary: bool = False
    """It is the automatic result, which goes out before anybody has read the image."""
    cites_preliminary: bool = False
    release: str = field(default_factory=product_version)
    """The one under which it was signed."""

    @property
    def verification(self) -> Signature | None:
        """The signature, unless it was withdrawn."""
        return self.signature if self.signature and not self.signature.withdrawal else None

    @property
    def frame_numbers(self) -> list[int] | None:
        """As DICOM's references count."""
        return None if self.frame is None else [self.frame + 1]

    def uid(self, role: str) -> UID:
        """The same at every call for a signed or preliminary version, so that sending it again makes no duplicate."""
        if self.is_preliminary:
            return preliminary_uid(self.image_key, role)
        return signed_uid(self.image_key, self.verification, role) if self.verification else generate_uid(None)


def signed_uid(image_key: str, signature: Signature, role: str) -> UID:
    return derived_uid(image_key, signature.version, signature.signer, int(signature.signed_at.timestamp()), role)


def preliminary_uid(image_key: str, role: str) -> UID:
    return derived_uid(image_key, "preliminary", role)


def derived_uid(*parts: object) -> UID:
    return UID(f"2.25.{uuid5(_NAMESPACE, json.dumps(parts)).int}")

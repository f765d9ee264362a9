"""Every bone age names its standard and its origin."""

from enum import StrEnum
from typing import NewType

Standard = NewType("Standard", str)
"""The key of a standard: `GREULICH_PYLE`, or that of a staging standard in the registry."""

GREULICH_PYLE = Standard("greulich_pyle")


class Origin(StrEnum):
    NETWORKS = "networks"
    WORKSHEET = "worksheet"
    READER = "reader"

"""Every bone age names its standard and its origin."""

from enum import StrEnum


class Standard(StrEnum):
    GREULICH_PYLE = "greulich_pyle"
    CHN = "chn"
    RUS_CHN = "rus_chn"


class Origin(StrEnum):
    NETWORKS = "networks"
    WORKSHEET = "worksheet"
    READER = "reader"

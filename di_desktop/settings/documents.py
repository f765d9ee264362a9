"""What a site chooses about its reports."""

from typing import Literal, get_args

import msgspec

Section = Literal["growth", "follow_up", "joints", "stages", "method"]
"""These follow the first page. The identity, the result, the warnings and the signature are always printed."""
SECTIONS: tuple[Section, ...] = get_args(Section)


class DocumentSettings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    phrases: tuple[str, ...] = ()
    """Readers have saved these, to use them again."""
    sections: tuple[Section, ...] = SECTIONS
    """The report's PDF prints these."""

"""What a site chooses about its reports."""

import msgspec


class DocumentSettings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    phrases: tuple[str, ...] = ()
    """Readers have saved these, to use them again."""

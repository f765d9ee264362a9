"""Decoding a header's text, and noticing where its bytes do not fit the character set. No encoding is ever guessed."""

import re
import unicodedata
from contextlib import suppress
from itertools import pairwise

from pydicom.charset import decode_bytes, default_encoding, python_encoding
from pydicom.valuerep import PN_DELIMS, TEXT_VR_DELIMS

_UNDECODED = re.compile(r"[\x1b\x80-\x9f\ufffd\ue000-\uf8ff]")
_LATIN_1_RUN = re.compile(r"[\xa1-\xff]{4}")
_WIDE = r"[\u3400-\u9fff\uac00-\ud7af]"
_IDEOGRAPH_IN_WORD = re.compile(rf"(?<!{_WIDE}){_WIDE}[a-z]|[A-Za-z]{_WIDE}[A-Z]")
"""What an accented letter and the one after it become in an East Asian character set."""
_NAME_PUNCTUATION = "\xa0\xad·´°ªºʻʼ׳״־،"  # noqa: RUF001
_FIRST_WIDE = "\u0800"
"""The alphabets that single-byte character sets hold lie below this."""


def _bare(term: str) -> str:
    return re.sub("[^A-Z0-9]", "", term.upper())


_CODECS = {_bare(term): codec for term, codec in python_encoding.items()} | {"UTF8": "utf-8", "GB2312": "gb18030"}


def declared_encodings(character_set: str) -> list[str]:
    """Empty where SpecificCharacterSet names nothing beyond ASCII that is known."""
    declared = [_CODECS.get(_bare(term), default_encoding) for term in character_set.split("\\")]
    return [] if set(declared) == {default_encoding} else declared


def is_plain(value: bytes) -> bool:
    """Whether it is ASCII without escapes, and so needs no character set."""
    return value.isascii() and b"\x1b" not in value


def decoded(value: bytes, encodings: list[str], is_name: bool) -> str:
    encodings = encodings or [default_encoding]
    if encodings[0] == default_encoding and b"\x1b" not in value:  # Some writers leave out ISO 2022's escapes.
        encodings = encodings[-1:]
    try:
        text = decode_bytes(value, encodings, PN_DELIMS | {ord("=")} if is_name else TEXT_VR_DELIMS)
    except (LookupError, ValueError):
        text = value.decode(default_encoding)
    return text.replace("\x1b$)A", "")  # pydicom leaves the escape of ISO 2022 IR 58 in the text.


def fits(value: bytes, encodings: list[str], is_name: bool) -> bool:
    """Whether the bytes read as text in these character sets. Most bytes decode in most sets, so the text is judged."""
    if is_plain(value):
        return True
    text = decoded(value, encodings, is_name)
    if looks_garbled(text) or _is_misread_utf_8(value, text):
        return False
    return all(_is_spelt_like_a_word(group, is_name) for group in text.split("="))


def looks_garbled(text: str) -> bool:
    """Whether the text shows the marks of having been decoded in the wrong character set."""
    if text.isascii():
        return bool(_UNDECODED.search(text))
    from ftfy.badness import is_bad  # It is slow to import, and most headers are ASCII.

    return bool(_UNDECODED.search(text) or _LATIN_1_RUN.search(text) or is_bad(text))


def _is_misread_utf_8(value: bytes, text: str) -> bool:
    """Chinese in UTF-8 decodes without error as GBK too, but other encodings hardly ever pass for it."""
    with suppress(UnicodeError):
        as_utf_8 = value.decode()
        return as_utf_8 != text and not value.isascii() and all(c.isascii() or c >= _FIRST_WIDE for c in as_utf_8)
    return False


def _is_spelt_like_a_word(text: str, is_name: bool) -> bool:
    narrow = [c for c in text if "\x7f" < c < _FIRST_WIDE]
    scripts = [_script(c) for c in narrow]
    is_jumble = is_name and len(narrow) <= 4 and len(set(scripts)) > 1
    if (scripts.count("LATIN") > 1 or is_jumble) and not re.search("[A-Za-z]", text):
        return False
    if not is_name:
        return True
    if _IDEOGRAPH_IN_WORD.search(text):
        return False
    if any(unicodedata.category(c)[0] not in "LM" and c not in _NAME_PUNCTUATION for c in narrow):
        return False
    neighbours = ((a, b) for a, b in pairwise(text) if a in narrow and b in narrow and (a + b).isalpha())
    return not any(_script(a) != _script(b) or (a.islower() and b.isupper()) for a, b in neighbours)


def _script(letter: str) -> str:
    return unicodedata.name(letter, "?").split()[0]

"""The commands speak the window's language."""

import argparse
from contextlib import suppress

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.settings.preferences import load_settings
from di_desktop.settings.translation import Language, translate

_ARGPARSE_PHRASES = {
    msg("usage: "),
    msg("positional arguments"),
    msg("options"),
    msg("show this help message and exit"),
    msg("%(prog)s: error: %(message)s\n"),
    msg("argument %(argument_name)s: %(message)s"),
    msg("the following arguments are required: %s"),
    msg("unrecognized arguments: %s"),
    msg("expected one argument"),
    msg("ambiguous option: %(option)s could match %(matches)s"),
}


def worded(message: Message) -> str:
    language: Language = "en"
    with suppress(ProductError):  # The message may be that the settings cannot be read.
        language = load_settings().window_language
    return translate(message, language)


def translate_argparse() -> None:
    """Replaces argparse's private `_`, for want of a public way.

    argparse words its errors before `error` sees them, through gettext's default domain. That follows the locale in the
    environment and reads only compiled catalogues, whereas our language is a setting. If `_` goes, these stay English.
    """
    vars(argparse)["_"] = lambda text: worded(Message(text)) if Message(text) in _ARGPARSE_PHRASES else text

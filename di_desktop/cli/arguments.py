"""The kinds of path that several commands take."""

from argparse import ArgumentTypeError
from pathlib import Path

from di_desktop.cli.language import worded
from di_desktop.domain.messages import Message, msg


def any_path(text: str) -> Path:
    if not text:  # An unset shell variable would otherwise mean the current folder.
        raise ArgumentTypeError(worded(msg("the path is empty")))
    return Path(text)


def table_path(text: str) -> Path:
    return _target(text, ".csv", msg("{path} exists and is no CSV file", path=text))


def pdf_path(text: str) -> Path:
    return _target(text, ".pdf", msg("{path} exists and is no PDF file", path=text))


def _target(text: str, suffix: str, refusal: Message) -> Path:
    """Refuses a path that holds another kind of file, so that `--csv *.dcm` cannot replace a radiograph."""
    path = any_path(text)
    try:
        is_other = path.is_dir() or (path.suffix.lower() != suffix and path.is_file() and path.stat().st_size > 0)
    except OSError as error:
        raise ArgumentTypeError(error.strerror) from error
    if is_other:
        raise ArgumentTypeError(worded(refusal))
    return path

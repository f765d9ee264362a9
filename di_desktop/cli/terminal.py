"""Talking to whoever runs a command. Standard output is kept for results."""

import re
import sys

from tqdm import tqdm

from di_desktop.cli.language import worded
from di_desktop.domain.messages import Message


def tell(message: Message) -> None:
    tqdm.write(printable(worded(message)), sys.stderr)


def output(text: str) -> None:
    tqdm.write(text, sys.stdout)
    sys.stdout.flush()


def printable(text: str) -> str:
    """Replaces control characters, so that a file's name cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def progress_bar(label: Message, total: int | None = None) -> tqdm:
    """Makes a progress bar that shows only on a terminal."""
    layout = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}]"
    return tqdm(desc=worded(label), total=total, bar_format=layout, leave=False, disable=None)

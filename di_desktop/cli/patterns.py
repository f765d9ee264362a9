"""Expands `*.dcm` and the like, which Windows' shells pass on as they are."""

from collections.abc import Iterable
from glob import glob
from os.path import lexists
from pathlib import Path

from di_desktop.domain.messages import msg


def expanded(paths: Iterable[Path]) -> list[Path]:
    """Puts its matches in each pattern's place. One without a match stays, and is then refused as a missing file."""
    return [match for path in paths for match in _matches(path)]


def _matches(path: Path) -> list[Path]:
    pattern = str(path).removeprefix(path.anchor)  # The anchor of a long Windows path has a question mark.
    if lexists(path) or not {"*", "?"} & set(pattern):
        return [path]
    names = sorted(glob(pattern.replace("[", "[[]"), root_dir=path.anchor or None))  # noqa: PTH207
    if not names:
        from di_desktop.cli.terminal import tell

        tell(msg("No file matches {pattern}.", pattern=path))
    return [Path(path.anchor, name) for name in names] or [path]

"""`di-desktop assess`: its arguments."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from di_desktop.domain.patient import Sex


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Nothing is stored in the archive. Exits 0 if every image got an age, 1 if not, 2 for a wrong call."
    add = parser.add_argument
    add("paths", nargs="+", type=_path, metavar="PATH", help="an image, folder, DICOMDIR or zip file")
    add("--sex", type=str.lower, choices=[sex.value for sex in Sex], help="for images whose header gives none")
    add("--json", action="store_true", help="print one JSON object a line for each image")
    add("--csv", type=_table_path, metavar="FILE", help="write a table with a row for each image")
    add("--pdf", type=_path, metavar="DIR", help="write a PDF report for each age")
    add("--dicom", type=_path, metavar="DIR", help="write DICOM result objects for each age")
    add("--frame", type=_frame_index, metavar="N", help="the frame to read, from 1, in files that hold several")
    add("--device", metavar="NAME", help="auto, cpu, cuda, cuda:N or mps (default: as in the settings)")


def run(arguments: Namespace) -> int:
    from di_desktop.cli.batch import run_batch

    return run_batch(arguments)


def _path(text: str) -> Path:
    if not text:  # An unset shell variable would otherwise mean the current folder.
        raise ArgumentTypeError("the path is empty")
    return Path(text)


def _table_path(text: str) -> Path:
    """`--csv *.dcm` must not take a radiograph for the table."""
    path = _path(text)
    try:
        is_other = path.is_dir() or (path.suffix.lower() != ".csv" and path.is_file() and path.stat().st_size > 0)
    except OSError as error:
        raise ArgumentTypeError(error.strerror) from error
    if is_other:
        raise ArgumentTypeError(f"{text} exists and is no CSV file")
    return path


def _frame_index(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("frames are numbered from 1")
    return int(text) - 1

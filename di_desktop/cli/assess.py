"""`di-desktop assess`: its arguments."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from di_desktop.cli.arguments import any_path, table_path
from di_desktop.cli.language import worded
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.imaging.spellings import parse_sex


def add_arguments(parser: ArgumentParser) -> None:
    def add(name: str, purpose: Message, **options: Any) -> None:
        parser.add_argument(name, help=worded(purpose), **options)

    parser.epilog = worded(
        msg("Nothing is stored in the archive. Exits 0 if every image got an age, 1 if not, 2 for a wrong call.")
    )
    add("paths", msg("an image, folder, DICOMDIR or zip file"), nargs="+", type=any_path, metavar="PATH")
    add("--sex", msg("for images whose header gives none"), type=_sex, metavar="{male,female}")
    add("--json", msg("print one JSON object a line for each image"), action="store_true")
    add("--csv", msg("write a table with a row for each image"), type=table_path, metavar="FILE")
    add("--pdf", msg("write a PDF report for each age"), type=any_path, metavar="DIR")
    add("--dicom", msg("write DICOM result objects for each age"), type=any_path, metavar="DIR")
    add("--frame", msg("the frame to read, from 1, in files that hold several"), type=_frame_index, metavar="N")
    add("--device", msg("auto, cpu, cuda, cuda:N or mps (default: as in the settings)"), metavar="NAME")


def run(arguments: Namespace) -> int:
    from di_desktop.cli.batch import run_batch

    return run_batch(arguments)


def _sex(text: str) -> Sex:
    if (sex := parse_sex(text)) is None:
        raise ArgumentTypeError(worded(msg("give male or female")))
    return sex


def _frame_index(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(worded(msg("frames are numbered from 1")))
    return int(text) - 1

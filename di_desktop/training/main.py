"""`di-train`: train, calibrate, refit and evaluate, and compute the sample and the atlas."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from di_desktop.cli.patterns import expanded
from di_desktop.domain.errors import ProductError
from di_desktop.settings.folders import MODELS, SAMPLE
from di_desktop.training.data.labels import DataError


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def _add_training(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, help="the run's folder; an unfinished run in it is resumed")
    add("--from-imagenet", action="store_true", help="start from ImageNet's weights, not from those in --models")
    add("--landmarks", type=Path, help="a CSV of the 17 centres; without it the locator finds them")
    add("--steps", type=_positive, default=4000, help="default: %(default)s")
    add("--round-steps", type=_positive, default=400, help="steps between checkpoints (default: %(default)s)")
    add("--batch-size", type=_positive, default=16, help="for each process (default: %(default)s)")
    add("--learning-rate", type=float, default=7e-4, help="it falls linearly to 0 (default: %(default)s)")
    add("--weight-decay", type=float, default=0.05, help="default: %(default)s")
    add("--share", type=float, default=1.0, help="train on this part of the hands")
    add("--seed", type=int, default=0)
    add("--devices", type=_positive, default=1, help="GPUs, or CPU processes, on each machine")
    add("--nodes", type=_positive, default=1, help="machines")
    add("--workers", type=int, default=0, help="processes that prepare batches, for each device; none on MPS")


def _add_experiments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the paper's experiments").add_argument
    add("--whole-image", action="store_true", help="one 512 x 512 image in place of the 17 tiles")
    add("--random-groups", action="store_true", help="in place of the anatomy groups")
    add("--no-pab", action="store_true")
    add("--no-cab", action="store_true")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("di-train", description="Train and evaluate Doctor Imitator's networks.")
    parser.set_defaults(sharp_images=None, not_hands=None, other_hands=None)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary)
        own.add_argument("--images", type=Path, required=True, help="a folder of files ID.EXTENSION")
        own.add_argument("--labels", type=Path, required=True, help="a CSV with the columns id, boneage and male")
        own.add_argument("--models", type=Path, default=MODELS, help="a model folder (default: the shipped one)")
        own.add_argument("--device", choices=["auto", "cpu", "cuda", "mps"], default="auto")
        return own

    scorer = command("scorer", "train the scorer, then calibrate it")
    locator, finder = command("locator", "train the locator"), command("finder", "train the finder")
    calibrate = command("calibrate", "fit the scores' correction, the interval, the inspector and the stages")
    fit_chn = command("fit-chn", "refit the lines from scores to CHN standard scores")
    fit_stages = command("fit-stages", "refit the CHN lines and the proposed stages, and cross-validate those")
    evaluate = command("evaluate", "print the model card's figures")
    sample = command("sample", "compute the synthetic sample")
    atlas = command("atlas", "compute the atlas of average hands, joints and stages")
    for own in (scorer, locator, finder):
        _add_training(own)
    _add_experiments(scorer)
    for own in (scorer, calibrate, evaluate, atlas):
        own.add_argument("--sharp-images", type=Path, help="some of the same hands at a higher resolution")
    for own in (locator, finder, evaluate):
        own.add_argument("--not-hands", type=Path, help="other body parts, as PART_NUMBER.EXTENSION")
    for own in (scorer, locator, finder, calibrate, evaluate):
        own.add_argument(
            "--other-hands", type=Path, help="hands without ages, as pa_, oblique_ or cast_NUMBER.EXTENSION"
        )
    calibrate.add_argument("--all-rows", action="store_true", help="the scorer has seen none of the table's hands")
    scorer.add_argument("--scale", type=_positive, help="2 scores at twice the shipped size (default: as --models)")
    for own in (scorer, calibrate):
        own.add_argument(
            "--spoiled-hands", type=_positive, default=1400, help="to train the inspector on (default: %(default)s)"
        )
    for own in (scorer, calibrate, fit_stages, atlas):
        own.add_argument("--third-on-index", action="store_true", help="digit III's stages were graded on digit II")
    for own in (scorer, calibrate, fit_chn, fit_stages, atlas):
        own.add_argument(
            "--stages", type=Path, nargs="+", required=own in (fit_chn, fit_stages), help="CSVs of graded stages"
        )
    evaluate.add_argument("--marks", type=Path, help="a CSV of people's marks: id, point, x, y")
    evaluate.add_argument("--plot", type=Path, help="a PNG file to write")
    evaluate.add_argument("--quick", action="store_true", help="accuracy alone")
    for own in (sample, atlas):
        own.add_argument("--landmarks", type=Path, required=True, help="a CSV of the 17 centres")
    sample.add_argument("--out", type=Path, default=SAMPLE)
    atlas.add_argument("--out", type=Path, required=True, help="a new folder")
    summary = "export the graphs that run a model folder's weights on a CPU"
    graphs = commands.add_parser("graphs", help=summary, description=summary)
    graphs.add_argument("--models", type=Path, default=MODELS, help="a model folder (default: the shipped one)")
    return parser


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if not (find_spec("lightning") and find_spec("onnxscript")):
        print('Training is an optional extra. Install it with: pip install ".[train]"', file=sys.stderr)
        return 1
    from di_desktop.training.commands import COMMANDS  # after --help, which needs no torch

    if getattr(options, "stages", None):
        options.stages = expanded(options.stages)
    try:
        COMMANDS[options.command](options)
    except (DataError, ProductError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())

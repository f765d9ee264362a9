"""Taking a time, and printing it as a row of the table."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from di_desktop.settings.folders import HOME_VARIABLE

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Effort:
    repeats: int
    batch: int
    studies: int
    largest_rows: int


FULL = Effort(repeats=5, batch=24, studies=500, largest_rows=10_900)
QUICK = Effort(repeats=1, batch=3, studies=10, largest_rows=4000)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def typical(work, repeats):
    """The median, after a run that does not count."""
    work()
    return median(seconds(work) for _ in range(repeats))


def ms(duration):
    return f"{duration * 1000:,.0f} ms"


def row(what, measured, target="", is_met=None):
    print(f"| {what} | {measured} | {target} | {'' if is_met is None else 'yes' if is_met else '**no**'} |", flush=True)


def output_of(*arguments):
    """Of a new Python with an empty archive."""
    with TemporaryDirectory() as home:
        command = [sys.executable, *map(str, arguments)]
        ended = subprocess.run(
            command, cwd=ROOT, env=os.environ | {HOME_VARIABLE: home}, capture_output=True, text=True
        )
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def figures_of(module, *arguments):
    """What another module of the benchmark prints when it runs alone."""
    return json.loads(output_of("-m", f"{__package__}.{module}", *arguments))

"""The window's rows."""

import time
from statistics import median

from tests.benchmarks.figures import QUICK, figures_of, ms, row
from tests.benchmarks.radiographs import TEN_MEGAPIXEL_ROWS, megapixels

GESTURES = {"window": "window/level", "zoom": "zoom", "pan": "pan", "ROI": "dragging an ROI"}
GROWTH_MB = 30
"""Less than two studies' pixels, which is within the allocator's own swings."""


def start(effort):
    starts = [(time.time(), figures_of("first_paint")) for _ in range(min(effort.repeats, 3))]
    duration = median(figures["shown"] - began for began, figures in starts)
    row("Start to a usable window", ms(duration), "1,000 ms", duration <= 1)


def day(effort):
    figures, large = figures_of("day", "quick" if effort is QUICK else "full"), megapixels(TEN_MEGAPIXEL_ROWS)
    row(f"Dropping an ROI to the updated panel, at {large}", ms(figures["drop"]), "40 ms", figures["drop"] <= 0.04)
    row("Next study in the worklist, already scored", ms(figures["next"]), "100 ms", figures["next"] <= 0.1)
    rates = ", ".join(f"{GESTURES[name]} {1 / duration:.0f}" for name, duration in figures["frames"].items())
    row(f"Frames a second at {large}", rates, "60", max(figures["frames"].values()) <= 1 / 60)
    for what, name in (("importing and scoring", "importing"), ("exporting PDF and DICOM", "exporting")):
        row(f"The longest stall while {what}", ms(figures[name]), "100 ms", figures[name] <= 0.1)
    memory = [size / 1e6 for size in figures["memory"]]
    row(
        f"The window's memory after each fifth of {effort.studies} studies",
        ", ".join(f"{size:,.0f}" for size in memory) + " MB",
        "under 1,000 MB, and no longer growing",
        memory[-1] < 1000 and memory[-1] < max(memory[:3]) + GROWTH_MB,
    )

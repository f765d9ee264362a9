"""The rows that need no window."""

import shutil
from dataclasses import replace
from itertools import cycle
from statistics import median

from pydicom import uid

import di_desktop
from di_desktop.domain.geometry import Point
from di_desktop.imaging.listing import list_images
from di_desktop.networks.inference import for_inference
from di_desktop.reports.pdf import report_pdf
from di_desktop.settings.preferences import load_settings
from di_desktop.workflow.batch import assess_listing, shared_analyser
from tests.benchmarks import peers
from tests.benchmarks.figures import ms, output_of, row, seconds, typical
from tests.benchmarks.radiographs import FULL_SIZE_ROWS, megapixels, studies

COMPRESSED = {
    "JPEG lossless": uid.JPEGLosslessSV1,
    "JPEG-LS": uid.JPEGLSLossless,
    "JPEG 2000 lossless": uid.JPEG2000Lossless,
    "HTJ2K lossless": uid.HTJ2KLossless,
}


def peer(name, passes, effort):
    """Its time as published, and with the two speed-ups that the product's own networks get."""
    size = sum(peers.parameters(network) for network, _ in passes)
    arithmetic = peers.multiply_adds(lambda: peers.forward(passes))
    plain = typical(lambda: peers.forward(passes), effort.repeats)
    for network, _ in passes:
        for_inference(network)
    tuned = typical(lambda: peers.forward(passes), effort.repeats)
    row(
        f"{name}: {size / 1e6:.1f} M parameters, {arithmetic / 1e9:.1f} G multiply-adds",
        f"{ms(plain)}; tuned, {ms(tuned)}",
    )
    return plain, tuned


def against(duration, name, times):
    plain, tuned = (time / duration for time in times)
    return f"{ms(duration)}: {plain:.1f} times as fast as {name} ({tuned:.1f} if tuned)"


def read_all(*paths):
    statuses = {result["status"] for result in di_desktop.assess_all(*paths)}
    assert statuses == {"ok"}, statuses


def in_a_batch(folder, count, repeats=1, **kind):
    first, *_ = studies(folder, count, **kind)
    read_all(first)
    each = median(seconds(lambda: read_all(folder)) for _ in range(repeats)) / count
    shutil.rmtree(folder)
    return each


def files(folder, effort, deeplasia):
    each = in_a_batch(folder, effort.batch, min(effort.repeats, 3))
    what = f"Uncompressed file of {megapixels(FULL_SIZE_ROWS)} to result, in a batch"
    row(what, against(each, "Deeplasia", deeplasia), "15 times; 20 is the goal", deeplasia[0] >= 15 * each)
    for name, syntax in COMPRESSED.items():
        own = in_a_batch(folder, effort.batch // 3, syntax=syntax)
        target = ("2.5 times", own <= 2.5 * each) if syntax == uid.JPEG2000Lossless else ()
        row(f"The same in {name}", f"{ms(own)}: {own / each:.1f} times the uncompressed", *target)
    row(f"The same uncompressed at {megapixels(600)}", ms(in_a_batch(folder, effort.batch // 3, rows=600)))
    largest = effort.largest_rows
    row(f"One uncompressed file of {megapixels(largest)} to result", ms(in_a_batch(folder, 1, rows=largest)))


def steps(path, effort, bonet):
    settings = load_settings()
    (outcome,) = assess_listing(list_images([path], ""), settings)
    analyser, radiograph, reading = shared_analyser(settings.device), outcome.radiograph, outcome.reading
    shifted = tuple(Point(x + 2, y + 2) for x, y in reading.placement.centres)
    # The analyser encodes no unchanged tile again, so all of them move between two runs.
    placements = cycle([replace(reading.placement, centres=shifted), reading.placement])
    scoring = typical(lambda: analyser.score(radiograph, next(placements), reading.sex), 4 * effort.repeats)
    row(
        "The scorer alone, with cutting its tiles", against(scoring, "BoNet", bonet), "6 times", bonet[0] >= 6 * scoring
    )
    row("Finding the hand and its ROIs", ms(typical(lambda: analyser.locate(replace(radiograph)), effort.repeats)))
    size = len(report_pdf(outcome.report, radiograph, settings)) / 1e6
    writing = typical(lambda: report_pdf(outcome.report, radiograph, settings), effort.repeats)
    row("One PDF", f"{ms(writing)}, {size:.2f} MB", "500 ms, 2 MB", writing <= 0.5 and size < 2)


def calls(path, effort, deeplasia):
    row("`di_desktop.assess`, once loaded", ms(typical(lambda: di_desktop.assess(path), effort.repeats)))
    program = "from di_desktop.cli.main import main; raise SystemExit(main())"

    def start_to_exit(*arguments):
        return median(seconds(lambda: output_of("-c", program, *arguments)) for _ in range(min(effort.repeats, 3)))

    row("`di-desktop --help`, from start to exit", ms(start_to_exit("--help")))
    duration = start_to_exit("assess", path, "--device", "cpu")
    passes = duration / deeplasia[0]
    measured = f"{ms(duration)}: {passes:.1f} of Deeplasia's passes"
    row("`di-desktop assess FILE`, from start to exit", measured, "2 passes", passes <= 2)

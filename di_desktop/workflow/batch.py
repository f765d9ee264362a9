"""Assessing many images without the archive, one result at a time and in flat memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

from di_desktop.domain.errors import NeedsInputError, ProductError, RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.imaging.listing import Listing
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.reports.build import build_report
from di_desktop.reports.report import Report
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import Language
from di_desktop.workflow.assess import Standing, Status, analyse, new_reading, standing
from di_desktop.workflow.exports.summary import Summary, summarise

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Image = tuple[Source, Radiograph]
_DECODED_AHEAD = 2
_PIXELS_AHEAD = 100e6


@dataclass(frozen=True)
class Outcome:
    """What came of one image. The last three fields are None for a file that could not be read."""

    source: Source
    standing: Standing
    radiograph: Radiograph | None = None
    reading: Reading | None = None
    report: Report | None = None

    def summary(self, language: Language) -> Summary:
        assessment = self.reading and self.reading.assessment
        summary = summarise(str(self.source), self.standing, self.report, language)
        return summary | {"model_version": assessment and assessment.model_version}


@cache
def shared_analyser(device: str) -> "Analyser":
    from di_desktop.analysis.analyser import Analyser

    return Analyser(device)


def assess_listing(
    listing: Listing, settings: Settings, sex: Sex | None = None, frame: int | None = None
) -> Iterator[Outcome]:
    """Yields an outcome for each image and refusal. The networks are loaded once there is an image to show them."""
    for omission in listing.refused:
        yield _refusal(omission.source, omission.reason)
    sources = [entry.source.with_frame(frame) for entry in listing.images]
    at_once = shared_analyser(settings.device).images_at_once if len(sources) > 1 else 1
    # The codecs release the interpreter, so the next images are decoded while the networks read this one.
    decode = partial(_decoded, encoding=settings.undeclared_encoding)
    images = _ahead(decode, sources, max(_DECODED_AHEAD, at_once // 4))
    assess = partial(_outcome, sex=sex, settings=settings)
    # A CPU reads an image on each core. For a GPU, the analyser joins the threads' calls into batches.
    yield from map(assess, images) if at_once == 1 else _ahead(assess, images, at_once, _pixel_count)


def _decoded(source: Source, encoding: str) -> _Image | Outcome:
    try:
        loaded = source.loaded()
        return loaded, read_radiograph(loaded, encoding)
    except NeedsInputError as error:
        return Outcome(source, Standing(Status.NEEDS_INPUT, error.message))
    except RefusedError as error:
        return _refusal(source, error.message)


def _pixel_count(image: _Image | Outcome) -> int:
    return 0 if isinstance(image, Outcome) else image[1].pixels.size


def _ahead(
    work: Callable[[_Item], _Result], items: Iterable[_Item], threads: int, pixels: Callable[[_Item], int] = lambda _: 0
) -> Iterator[_Result]:
    """Yields the results in order. It works no further ahead than there are threads, and less on large images."""
    waiting: deque[tuple[Future[_Result], int]] = deque()
    with ThreadPoolExecutor(threads, "batch") as pool:
        for item in items:
            waiting.append((pool.submit(work, item), pixels(item)))
            while len(waiting) > threads or sum(count for _, count in waiting) > _PIXELS_AHEAD:
                yield waiting.popleft()[0].result()
        while waiting:
            yield waiting.popleft()[0].result()


def _outcome(image: _Image | Outcome, sex: Sex | None, settings: Settings) -> Outcome:
    return image if isinstance(image, Outcome) else _assessed(*image, sex, settings)


def _assessed(source: Source, radiograph: Radiograph, sex: Sex | None, settings: Settings) -> Outcome:
    analyser = shared_analyser(settings.device)
    try:
        reading = analyse(new_reading(radiograph, sex, settings.standard), radiograph, analyser)
        if reading.assessment and reading.assessment.is_mostly_off_joint:
            refusal = msg("Most ROIs were not found on their joints. Open the image in the window, and move them.")
            reading = replace(reading, refusal=refusal, placement=None, assessment=None, found=None)
        return Outcome(source, standing(reading), radiograph, reading, build_report(reading))
    except ProductError:
        raise
    except Exception as error:  # One odd image must not end a night's batch.
        cause = type(error).__name__
        return _refusal(source, msg("The analysis failed on this image ({cause}). Read it by eye.", cause=cause))


def _refusal(source: Source, reason: Message) -> Outcome:
    return Outcome(source, Standing(Status.REFUSED, reason))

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
from di_desktop.workflow.summary import Summary, summarise

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser

_Result = TypeVar("_Result")
_DECODED_AHEAD = 2


@dataclass(frozen=True)
class Outcome:
    """The last three are None for a file that could not be read."""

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
    """One outcome for each of its images and refusals. Torch is loaded once there is an image to show it."""
    for omission in listing.refused:
        yield _refusal(omission.source, omission.reason)
    sources = [entry.source.with_frame(frame) for entry in listing.images]
    decode = partial(_decoded, encoding=settings.undeclared_encoding)
    outcome = partial(_outcome, sex=sex, device=settings.device)
    if len(sources) > 1 and (at_once := shared_analyser(settings.device).images_at_once) > 1:
        # The analyser joins these threads' calls into batches.
        for _, done in _ahead(lambda source: outcome(source, partial(decode, source)), sources, at_once):
            yield done.result()
    else:
        # The codecs release the interpreter, so the next images are decoded while the networks read this one.
        for source, decoded in _ahead(decode, sources, _DECODED_AHEAD):
            yield outcome(source, decoded.result)


def _decoded(source: Source, encoding: str) -> tuple[Source, Radiograph]:
    loaded = source.loaded()
    return loaded, read_radiograph(loaded, encoding)


def _ahead(
    work: Callable[[Source], _Result], sources: Iterable[Source], threads: int
) -> Iterator[tuple[Source, Future[_Result]]]:
    """In order, and never further ahead than there are threads."""
    waiting: deque[tuple[Source, Future[_Result]]] = deque()
    with ThreadPoolExecutor(threads, "batch") as pool:
        for source in sources:
            waiting.append((source, pool.submit(work, source)))
            if len(waiting) > threads:
                yield waiting.popleft()
        while waiting:
            yield waiting.popleft()


def _outcome(source: Source, decoded: Callable[[], tuple[Source, Radiograph]], sex: Sex | None, device: str) -> Outcome:
    try:
        loaded, radiograph = decoded()
    except NeedsInputError as error:
        return Outcome(source, Standing(Status.NEEDS_INPUT, error.message))
    except RefusedError as error:
        return _refusal(source, error.message)
    return _assessed(loaded, radiograph, sex, shared_analyser(device))


def _assessed(source: Source, radiograph: Radiograph, sex: Sex | None, analyser: "Analyser") -> Outcome:
    try:
        reading = analyse(new_reading(radiograph, sex), radiograph, analyser)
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

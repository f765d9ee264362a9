"""Assessing many images without the archive, one result at a time and in flat memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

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
    sources = (entry.source.with_frame(frame) for entry in listing.images)
    for source, decoded in _ahead(lambda source: _decoded(source, settings.undeclared_encoding), sources):
        try:
            loaded, radiograph = decoded.result()
        except NeedsInputError as error:
            yield Outcome(source, Standing(Status.NEEDS_INPUT, error.message))
        except RefusedError as error:
            yield _refusal(source, error.message)
        else:
            yield _assessed(loaded, radiograph, sex, shared_analyser(settings.device))


def _decoded(source: Source, encoding: str) -> tuple[Source, Radiograph]:
    loaded = source.loaded()
    return loaded, read_radiograph(loaded, encoding)


def _ahead(
    decode: Callable[[Source], tuple[Source, Radiograph]], sources: Iterable[Source]
) -> Iterator[tuple[Source, Future[tuple[Source, Radiograph]]]]:
    """The codecs release the interpreter, so the next images are decoded while the networks read this one."""
    waiting: deque[tuple[Source, Future[tuple[Source, Radiograph]]]] = deque()
    with ThreadPoolExecutor(_DECODED_AHEAD, "decode") as pool:
        for source in sources:
            waiting.append((source, pool.submit(decode, source)))
            if len(waiting) > _DECODED_AHEAD:
                yield waiting.popleft()
        while waiting:
            yield waiting.popleft()


def _assessed(source: Source, radiograph: Radiograph, sex: Sex | None, analyser: "Analyser") -> Outcome:
    try:
        reading = analyse(new_reading(radiograph, sex), radiograph, analyser)
        return Outcome(source, standing(reading), radiograph, reading, build_report(reading))
    except ProductError:
        raise
    except Exception as error:  # One odd image must not end a night's batch.
        cause = type(error).__name__
        return _refusal(source, msg("The analysis failed on this image ({cause}). Read it by eye.", cause=cause))


def _refusal(source: Source, reason: Message) -> Outcome:
    return Outcome(source, Standing(Status.REFUSED, reason))

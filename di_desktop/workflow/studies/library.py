"""What `di_desktop.assess` and `di_desktop.assess_all` do."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.imaging.listing import list_images
from di_desktop.imaging.source import Source
from di_desktop.imaging.spellings import parse_sex
from di_desktop.settings.preferences import load_settings
from di_desktop.workflow.assess import Standing, Status
from di_desktop.workflow.batch import Outcome, assess_listing
from di_desktop.workflow.exports.summary import Summary


def assess_one(path: str | PathLike[str], sex: str | None) -> Summary:
    given, settings = _given_sex(sex), load_settings()
    listing = list_images([Path(path)], settings.undeclared_encoding)
    if (count := len(listing.images) + len(listing.refused)) > 1:
        reason = msg("This holds {count} images. Name one, or read them all with assess_all.", count=count)
        outcome = Outcome(Source(Path(path)), Standing(Status.NEEDS_INPUT, reason))
    else:
        (outcome,) = assess_listing(listing, settings, given)
    return outcome.summary(settings.report_language)


def assess_each(paths: Iterable[str | PathLike[str]], sex: str | None) -> Iterator[Summary]:
    given, settings = _given_sex(sex), load_settings()
    listing = list_images(map(Path, paths), settings.undeclared_encoding)
    return (outcome.summary(settings.report_language) for outcome in assess_listing(listing, settings, given))


def _given_sex(text: str | None) -> Sex | None:
    sex = None if text is None else parse_sex(str(text))
    if text is not None and sex is None:
        raise ValueError(f"sex must be 'male', 'female' or None, not {text!r}")
    return sex

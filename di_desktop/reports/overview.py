"""What the referrer asks first, beside the age: which hand and view, and what has changed since last time."""

from collections.abc import Iterator

from di_desktop.clinical.calendar_age import months_between
from di_desktop.clinical.follow_up import Visit
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.reports.follow_up import gain_text
from di_desktop.reports.report import Field
from di_desktop.reports.wording import STANDARD_NAMES, age_text, duration_text, listed, months_text

_HANDS = {"L": msg("Left hand"), "R": msg("Right hand")}
_VIEWS = {"PA": msg("PA"), "AP": msg("AP")}


def examination(reading: Reading) -> Field:
    """Names the hand and the view as the header records them, and marks what is only inferred.

    The pixels cannot settle either: a left hand seen from the back looks like a right hand seen from the palm.
    """
    study, placement, view = reading.study, reading.placement, reading.study.view
    is_one_of_several = bool(reading.location and len(reading.location.hands) > 1)
    side = study.laterality if study.laterality in _HANDS and not is_one_of_several else ""
    seen = "" if placement is None else "R" if placement.hand.frame.is_mirrored else "L"
    position = msg("{view} view", view=_VIEWS.get(view, view)) if view else msg("view not recorded")
    if side:
        text = listed((_HANDS[side], position))
        if seen not in ("", side) and view != "AP":
            text = msg("{recorded}; the image shows it mirrored, or shows the other hand", recorded=text)
    elif seen and view in ("", "PA"):
        hand = msg("{hand} by its appearance", hand=_HANDS[seen])
        text = listed((hand, position if view else msg("PA view assumed")))
    else:
        text = listed((msg("Side not recorded"), position))
    return Field(msg("Examination"), text)


def comparison(visits: tuple[Visit, ...], is_anonymous: bool) -> Iterator[Field]:
    """Gives the earlier result that today's is compared with, and the change. `visits` end on this study."""
    if len(visits) < 2:
        return
    gain = visits[-1].gain
    earlier = gain.since.by(gain.standard) if gain else visits[-2].result
    yield Field(msg("Last time"), _earlier(earlier, is_anonymous))
    if gain is None:
        yield Field(msg("Change"), msg("None given: the studies are too close in time, or cannot be compared"))
        return
    yield Field(msg("Change"), change_text(visits[-1]))
    yield Field(msg("Gain per year"), gain_text(gain))


def change_text(visit: Visit) -> Message:
    """Words by how much the bone age has moved, and in what time. The visit has a gain."""
    assert visit.gain is not None
    earlier, later = (result.by(visit.gain.standard) for result in (visit.gain.since, visit.result))
    text = msg(
        "{change} in {time}",
        change=months_text(round(later.months) - round(earlier.months)),
        time=duration_text(round(months_between(earlier.exposure_date, later.exposure_date))),
    )
    return msg("{label} ({name})", label=text, name=STANDARD_NAMES[visit.gain.standard])


def _earlier(result: EarlierResult, is_anonymous: bool) -> Message:
    about = [STANDARD_NAMES[result.standard], *([msg("not signed")] if result.is_draft else [])]
    age = msg("{label} ({name})", label=age_text(result.months, result.is_lower_limit), name=listed(about))
    return age if is_anonymous else msg("{age} on {date}", age=age, date=result.exposure_date)

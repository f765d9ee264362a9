"""Names the references. An atlas picture is always called a computed average."""

from collections.abc import Iterable, Iterator, Sequence

from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.imaging.atlas import Picture, Plate
from di_desktop.reports.wording import STANDARD_NAMES, age_text
from di_desktop.workflow.studies.follow_up import EarlierRecord

_NOTABLE_MONTHS = 3


def credit(pictures: Iterable[Picture]) -> Message | None:
    counts = sorted({picture.hands for picture in pictures})
    if len(counts) > 1:
        return msg("Computed averages of {least} to {most} hands", least=counts[0], most=counts[-1])
    return msg("Computed average of {count} hands", count=counts[0]) if counts else None


def plate_title(plate: Plate) -> Message:
    age = age_text(plate.months)
    return msg("Boys of {age}", age=age) if plate.sex is Sex.MALE else msg("Girls of {age}", age=age)


def plate_cautions(plate: Plate, plates: Sequence[Plate]) -> Iterator[Message]:
    if abs(plate.whole.mean_months - plate.months) >= _NOTABLE_MONTHS:
        yield msg("Their mean bone age is {age}", age=age_text(plate.whole.mean_months))
    if plate is plates[0]:
        yield msg("There is no younger picture")
    if plate is plates[-1]:
        yield msg("There is no older picture")


def earlier_title(earlier: EarlierRecord, is_hidden: bool) -> Message:
    return msg("Earlier hand") if is_hidden else msg("Earlier hand, {date}", date=earlier.row.study.exposure_date)


def earlier_result(earlier: EarlierRecord) -> Message:
    if (result := earlier.result) is None:
        return msg("No bone age is cited from it")
    age, standard = age_text(result.months, result.is_lower_limit), STANDARD_NAMES[result.standard]
    text = msg("{first}, {second}", first=age, second=standard)
    return msg("{first}, {second}", first=text, second=msg("not signed")) if result.is_draft else text

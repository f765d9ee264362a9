"""The words for ages, standards, joints and bones, shared by the window and every report."""

import re
from collections.abc import Iterable
from functools import reduce

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.verdict import Category, Verdict
from di_desktop.domain.anatomy import Group, Roi
from di_desktop.domain.growth import GrowthReference
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import GREULICH_PYLE, Origin

SEX_NAMES = {Sex.MALE: msg("Male"), Sex.FEMALE: msg("Female"), None: msg("Unknown")}
ORIGIN_NAMES = {Origin.NETWORKS: msg("AI"), Origin.WORKSHEET: msg("worksheet"), Origin.READER: msg("reader")}
GROUP_NAMES: dict[Group, Message] = {
    "A": msg("DIP joints, thumb IP"),
    "B": msg("PIP joints, thumb MCP"),
    "C": msg("MCP joints, thumb CMC"),
    "D": msg("Carpus and wrist"),
}
REFERENCE_NAMES = {
    GrowthReference.CDC: msg("CDC 2000"),
    GrowthReference.WHO: msg("WHO 2006/2007"),
    GrowthReference.CHINA: msg("China 2005"),
}
_CATEGORY_NAMES = {Category.DELAYED: msg("Delayed"), Category.NORMAL: msg("Normal"), Category.ADVANCED: msg("Advanced")}
_BAND_NAMES = {
    -2: msg("Delayed by over 2 years"),
    -1: msg("Delayed by 1 to 2 years"),
    0: msg("Normal"),
    1: msg("Advanced by 1 to 2 years"),
    2: msg("Advanced by over 2 years"),
}
_NUMERALS = {"1": "I", "2": "II", "3": "III", "4": "IV", "5": "V"}


def verbatim(text: object) -> Message:
    """Text that is the same in every language, such as a name or a figure."""
    return Message("{text}", (("text", str(text)),))


STANDARD_NAMES = {GREULICH_PYLE: verbatim("Greulich-Pyle")} | {key: own.title for key, own in STAGING.items()}
NO_VALUE = verbatim("–")


def listed(items: Iterable[Message]) -> Message:
    return reduce(lambda first, second: msg("{first}, {second}", first=first, second=second), items)


def figure(value: float | None, form: str = ".1f") -> Message:
    return NO_VALUE if value is None else verbatim(format(value, form))


def signed(difference: int | None) -> Message:
    return figure(difference, "+d" if difference else "d")


def months_text(difference: int) -> Message:
    """Words a difference with its sign: "+1 y 9 m"."""
    sign = "+" if difference > 0 else "-" if difference else ""
    return Message("{sign}{span}", (("sign", verbatim(sign)), ("span", span_text(abs(difference)))))


def span_text(months: int) -> Message:
    """Words a stretch of age: "9 months" or "1 y 9 m"."""
    if months >= 12:
        return age_text(months)
    return msg("{number} month", number=months) if months == 1 else msg("{number} months", number=months)


def duration_text(months: int) -> Message:
    """Words a time that passes. Chinese counts its years in another word than those of an age."""
    years, rest = divmod(months, 12)
    if years and rest:
        return msg("{whole} y {rest} m", whole=years, rest=rest)
    if years:
        return msg("{whole} year", whole=years) if years == 1 else msg("{whole} years", whole=years)
    return span_text(rest)


def lead_text(difference: int) -> Message:
    """Words a bone age's difference from the chronological age: "1 y 9 m ahead"."""
    if not difference:
        return msg("no difference")
    span = span_text(abs(difference))
    return msg("{span} ahead", span=span) if difference > 0 else msg("{span} behind", span=span)


def age_text(months: float, is_lower_limit: bool = False) -> Message:
    """To the nearest month: "10 y 6 m"."""
    years, rest = divmod(max(round(months), 0), 12)
    text = msg("{years} y {months} m", years=years, months=rest)
    return msg("At least {age}", age=text) if is_lower_limit else text


def calendar_age_text(age: CalendarAge | None) -> Message:
    """In completed months, as ages are told."""
    if age is None:
        return msg("Unknown")
    if age.is_from_modified_dates:
        return msg("{age} (from modified dates)", age=age_text(int(age.months)))
    if not age.is_exact:
        return msg("{years} y (whole years only)", years=int(age.months // 12))
    return age_text(int(age.months))


def interval_text(interval: tuple[float, float]) -> Message:
    return msg("{low} to {high}", low=age_text(interval[0]), high=age_text(interval[1]))


def verdict_text(verdict: Verdict) -> Message:
    name = _BAND_NAMES[verdict.band] if verdict.z is None else _CATEGORY_NAMES[verdict.category]
    return msg("{verdict} (borderline)", verdict=name) if verdict.is_borderline else name


def person_name(dicom_name: str) -> str:
    """`Wang^Ming=王^明` as "Wang Ming / 王明". A leading `=` before Latin text starts no other script, and stays."""
    groups = [dicom_name] if re.match(r"=[!-<>-\]_-~]", dicom_name) else dicom_name.split("=")
    scripts = ([part.strip() for part in group.split("^") if part.strip()] for group in groups)
    return " / ".join(("" if all(map(_is_han, parts)) else " ").join(parts) for parts in scripts if parts)


def _is_han(text: str) -> bool:
    return all("\u3400" <= character <= "\u9fff" for character in text)


def roi_name(roi: Roi) -> Message:
    digit = _NUMERALS[str(roi.number)]
    return {
        "dip": msg("DIP joint {digit}", digit=digit),
        "pip": msg("PIP joint {digit}", digit=digit),
        "mcp": msg("MCP joint {digit}", digit=digit),
        "ip": msg("IP joint I"),
        "cmc": msg("CMC joint I"),
        "carpus": msg("Carpus"),
        "wrist": msg("Radius and ulna"),
    }[roi.name.rstrip("12345")]


def roi_names(rois: Iterable[Roi]) -> Message:
    return listed(msg("{label} ({name})", label=roi.label, name=roi_name(roi)) for roi in rois)


def bone_name(bone: str) -> Message:
    digit = _NUMERALS.get(bone[-1], "")
    return {
        "radius": msg("Radius"),
        "ulna": msg("Ulna"),
        "capitate": msg("Capitate"),
        "hamate": msg("Hamate"),
        "metacarpal": msg("Metacarpal {digit}", digit=digit),
        "proximal_phalanx": msg("Proximal phalanx {digit}", digit=digit),
        "middle_phalanx": msg("Middle phalanx {digit}", digit=digit),
        "distal_phalanx": msg("Distal phalanx {digit}", digit=digit),
    }[bone.rstrip("_135")]

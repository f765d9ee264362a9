"""Sexes, dates and ages as headers spell them. What is ambiguous, impossible or a placeholder is None."""

import re
import unicodedata
from datetime import date, timedelta

from di_desktop.domain.patient import Sex, StatedAge

_SEXES = dict.fromkeys(("M", "MALE", "BOY", "MAN", "男", "男性"), Sex.MALE) | dict.fromkeys(
    ("F", "FEMALE", "GIRL", "WOMAN", "女", "女性"), Sex.FEMALE
)

_MONTH_NAMES = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"
_MONTHS = {name[:end]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, None)}
_TIME = r"(?:[T ].*)?"
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:(?:\d\d){0,3}(?:\.\d+)?(?:[+-]\d{4})?|[T ].*)")
_YEAR_FIRST = re.compile(r"(\d{4})[-./ 年](\d\d?|[A-Z]+)[-./ 月](\d\d?)日?" + _TIME)
_YEAR_LAST = re.compile(r"(\d\d?|[A-Z]+)[-./ ]+(\d\d?|[A-Z]+)[-./, ]+(\d{4})" + _TIME)
_LAST_PLACEHOLDER = date(1911, 11, 11)
_UNIX_EPOCH = date(1970, 1, 1)

_AGE = re.compile(r"(\d{1,4}) ?(Y|M|W|D|岁|个?月|周|天)(?:EARS?|RS?|ONTHS?|EEKS?|AYS?)?")
_YEARS_AND_MONTHS = re.compile(r"(\d{1,3}) ?(?:Y(?:EARS?|RS?)?|岁) ?(0?\d|1[01]) ?(?:M(?:ONTHS?)?|个?月)")
_DAY = 12 / 365.25
_MONTHS_IN = {"Y": 12, "岁": 12, "M": 1, "月": 1, "个月": 1, "W": 7 * _DAY, "周": 7 * _DAY, "D": _DAY, "天": _DAY}
_OLDEST_MONTHS = 120 * 12


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().upper()


def parse_sex(text: str) -> Sex | None:
    return _SEXES.get(_plain(text))


def parse_date(text: str) -> date | None:
    text = _plain(text)
    if match := _COMPACT.fullmatch(text) or _YEAR_FIRST.fullmatch(text):
        readings = {_date(*match.groups())}
    elif match := _YEAR_LAST.fullmatch(text):
        first, second, year = match.groups()
        readings = {_date(year, first, second), _date(year, second, first)}
    else:
        return None
    days = [day for day in readings if day]
    tomorrow = date.today() + timedelta(days=1)  # It is that already in another time zone.
    if len(days) == 1 and _LAST_PLACEHOLDER < days[0] <= tomorrow and days[0] != _UNIX_EPOCH:
        return days[0]
    return None


def _date(year: str, month: str, day: str) -> date | None:
    try:
        return date(int(year), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None


def parse_age(text: str) -> StatedAge | None:
    """Zero is what machines write for an age that nobody entered."""
    text = _plain(text)
    if match := _YEARS_AND_MONTHS.fullmatch(text):
        age = StatedAge(12.0 * int(match[1]) + int(match[2]), in_whole_years=False)
    elif match := _AGE.fullmatch(text):
        unit = _MONTHS_IN[match[2]]
        age = StatedAge(float(int(match[1]) * unit), in_whole_years=unit == 12)
    else:
        return None
    return age if 0 < age.months <= _OLDEST_MONTHS else None

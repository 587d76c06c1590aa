"""The seven asserted formats. A parser gives the value that its text stands for, or `None`."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from ipaddress import IPv4Address, IPv6Address
from typing import Any, NamedTuple
from uuid import UUID

_DATE = r"(\d{4})-(\d\d)-(\d\d)"
_TIME = r"(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))"
_DURATION_TIME = r"T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)"
_DURATION_DATE = r"(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D)"
_DURATION = rf"P(?:{_DURATION_DATE}(?:{_DURATION_TIME})?|{_DURATION_TIME}|\d+W)"
_DAYS = {"Y": 365, "M": 30, "W": 7, "D": 1}
_SECONDS = {"H": 3600, "M": 60, "S": 1}

# RFC 3986, with the non-ASCII characters of RFC 3987, which people paste from their browsers.
_PLAIN = r"[\w.~!$&'()*+,;=-]|[^\x00-\x9f]|%[0-9A-Fa-f]{2}"
_URI = (
    rf"[A-Za-z][A-Za-z0-9+.-]*+:"
    rf"(?://(?:(?:{_PLAIN}|:)*+@)?(?:\[([^\]]*+)\]|(?:{_PLAIN})*+)(?::\d*+)?(?![^/?#])|(?!//))"
    rf"(?:{_PLAIN}|[:@/?])*+(?:#(?:{_PLAIN}|[:@/?])*+)?"
)

# RFC 5321's Mailbox.
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]++"
_LABEL = r"[A-Za-z0-9]++(?:-++[A-Za-z0-9]++)*+"
_EMAIL = (
    rf'(?:{_ATOM}(?:\.{_ATOM})*+|"(?:[ !#-\[\]-~]|\\[ -~])*+")'
    rf"@(?:{_LABEL}(?:\.{_LABEL})*+|\[(IPv6:)?([^\]]++)\])"
)


def _match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.ASCII)


def _date(text: str) -> date | None:
    found = _match(_DATE, text)
    return found and date(*map(int, found.groups()))


def _time(text: str) -> time | None:
    found = _match(_TIME, text)
    if found is None:
        return None

    hour, minute, second = map(int, found.groups()[:3])
    microsecond = int((found[4] or "").ljust(6, "0")[:6])
    offset = (int(found[6] or 0) * 60 + int(found[7] or 0)) * (-1 if found[5] == "-" else 1)
    if second == 60 and (hour * 60 + minute - offset) % 1440 == 1439:
        # Python has no leap second; the last instant before it is the nearest value.
        second, microsecond = 59, 999_999
    return time(hour, minute, second, microsecond, timezone(timedelta(minutes=offset)))


def _date_time(text: str) -> datetime | None:
    day, moment = _date(text[:10]), _time(text[11:])
    if day is None or moment is None or text[10] not in "Tt":
        return None
    return datetime.combine(day, moment)


def _duration(text: str) -> timedelta | None:
    if _match(_DURATION, text) is None:
        return None

    def total(part: str, units: dict[str, int]) -> float:
        return sum(float(number) * units[unit] for number, unit in re.findall(r"(\d+)(\D)", part))

    days, _, clock = text.partition("T")
    try:
        return timedelta(days=total(days, _DAYS), seconds=total(clock, _SECONDS))
    except OverflowError:
        # Still a duration. The longest that Python has, 2.7 million years, is the nearest value.
        return timedelta(days=timedelta.max.days)


def _uuid(text: str) -> UUID | None:
    return _match(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text) and UUID(text)


def _uri(text: str) -> str | None:
    found = _match(_URI, text)
    if found and found[1] is not None and not _match(r"[Vv][0-9A-Fa-f]+\.[!-~]+", found[1]):
        IPv6Address(found[1])
    return found and text


def _email(text: str) -> str | None:
    found = _match(_EMAIL, text)
    if found and found[2]:
        (IPv6Address if found[1] else IPv4Address)(found[2])
    return found and text


def write_duration(value: timedelta) -> str:
    """RFC 3339 has no fraction of a second and skips no unit, which pydantic's form does."""
    minutes, seconds = divmod(round(value.total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)

    clock = re.sub(r"^0H(0M)?|(?<=[HM])(0M)?0S$", "", f"{hours}H{minutes}M{seconds}S")
    if not days:
        return f"PT{clock or '0S'}"
    return f"P{days}DT{clock}" if hours or minutes or seconds else f"P{days}D"


class FormatRule(NamedTuple):
    parser: Callable[[str], Any]
    noun: str

    def parse(self, text: str) -> Any:
        try:
            return self.parser(text)
        except (ValueError, OverflowError):
            return None


FORMATS = {
    "date": FormatRule(_date, "a date, such as 2031-03-04"),
    "date-time": FormatRule(
        _date_time, "a date and time with a zone, such as 2031-03-04T09:30:00Z"
    ),
    "time": FormatRule(_time, "a time with a zone, such as 09:30:00Z"),
    "duration": FormatRule(_duration, "a duration, such as PT1H30M"),
    "uuid": FormatRule(_uuid, "a UUID"),
    "uri": FormatRule(_uri, "an absolute URI"),
    "email": FormatRule(_email, "an email address"),
}

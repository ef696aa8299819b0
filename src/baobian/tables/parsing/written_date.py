"""What one cell says of its date, which may be too little: only its column can settle 05/03."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, time, timedelta, timezone
from typing import Any, NamedTuple

from baobian._utils.patterns import Patterns

CHINA = timezone(timedelta(hours=8))
# Anything outside these years is a blank in disguise (1970-01-01, 9999-12-31) or an identifier.
YEARS = range(1990, 2100)

_PATTERNS = Patterns("baobian.tables.parsing", "data/dates.toml")
_EXCEL_EPOCH = datetime(1899, 12, 30)
_LEAP_YEAR = 2000
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_REPEATED_MARK = re.compile(r"(?<=\d)([-/.:\\])\1+(?=\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\s?(\d\d):?(\d\d):?(\d\d)?)?(?:\.0)?")
# Amounts, scores, ranges and version numbers.
_AMBIGUOUS = re.compile(r"(?!0[1-9])\d+(?:[./]\d+)?|\d-\d\d?|\d\d?\.\d\d?\.\d\d?|\d+")

# The orders in which a form's fields may be read, the usual one first, and its pattern.
_FORMS = (
    ("ymd", r"(?P<a>\d{4})\s*{mark}\s*(?P<b>\d\d?)\s*{mark}\s*(?P<c>\d\d?)"),
    ("ymd", r"(?P<a>\d\d)\s*年\s*(?P<b>\d\d?)\s*月\s*(?P<c>\d\d?)"),
    ("mdy dmy", r"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>\d{4})"),
    ("ymd mdy dmy", r"(?P<a>\d\d)\s*[-/.]\s*(?P<b>\d\d?)\s*[-/.]\s*(?P<c>\d\d?)"),
    ("mdy dmy", r"(?P<a>\d)/(?P<b>\d\d?)/(?P<c>\d\d)"),
    ("ym", r"(?P<a>\d{4}|\d\d(?=年))\s*(?:[-/年]|\.(?=\d\d))\s*(?P<b>\d\d?)\s*月?"),
    ("md", r"(?P<a>\d\d?)\s*月\s*(?P<b>\d\d?)"),
    ("md dm ym", r"(?P<a>\d\d?)\s*-\s*(?P<b>\d\d?)"),
    ("md dm", r"(?P<a>\d\d?)\s*[/.]\s*(?P<b>\d\d?)"),
    ("mdy", r"(?P<a>{months})\.?[ ](?P<b>\d\d?)(?:st|nd|rd|th)?(?:,[ ]?|[ ])(?P<c>\d{4})"),
    ("dmy", r"(?P<a>\d\d?)[- ](?P<b>{months}),?[- ](?P<c>\d{4}|\d\d(?!:))"),
    ("my", r"(?P<a>{months}),?[- ](?P<b>\d{4})"),
    ("md", r"(?P<a>{months})\.?[ ](?P<b>\d\d?)(?:st|nd|rd|th)?"),
    ("dm", r"(?P<a>\d\d?)[- ](?P<b>{months})"),
    ("", "(?P<named>{days_back})"),
    ("", r"(?P<count>\d{1,4}|{counts})\s*[个個]?(?P<unit>{seconds_in})s?\s*(?:{ago})"),
)
_BEFORE = r"(?:{lead_in})?\s*(?:(?:{weekday}),?\s*)?"
_AFTER = r"""(?!\d)\s*[日号號]?(?:[\s,T@]|at\b)*(?:\(?(?:{weekday})\)?)?\s*
    (?P<half>{morning}|{afternoon})?\s*
    (?: (?P<hour>\d\d?)[:时点](?:(?P<minute>\d\d?)分?(?::?(?P<second>\d\d?)秒?)?)?(?:\.\d+)?\s*
        (?P<half_after>{morning}|{afternoon})?\s*
        (?P<zone>(?:z|utc|gmt)(?![a-z]))?\s*(?:(?P<hours>[+-]\d\d?):?(?P<minutes>[03]0|45)?)?
        (?:\s*cst)?(?:\s(?P<late_year>\d{4}))? )?
    [\s·|]*(?:{trailer}|(?P<rest>[(\[]?[^\W\d].*))?"""


class WrittenDate(NamedTuple):
    """A date that may lack its year or its day, or leave the order of its fields open."""

    text: str
    fields: tuple[int, ...]  # as written; none in 昨天 or 3天前
    orders: tuple[str, ...]  # what they may stand for, such as "dmy"; the usual order first
    clock: time | None
    back: timedelta  # how long before the cell was saved
    is_whole: bool  # whether the cell holds nothing else

    def read_as(self, order: str, year: int = _LEAP_YEAR) -> datetime | None:
        """Return the date with its fields in `order`, in `year` if it has none, if it exists."""
        parts = {"y": year, "d": 1} | dict(zip(order, self.fields, strict=True))
        year = parts["y"] + 2000 * (parts["y"] < 100)
        with suppress(ValueError, OverflowError):
            day = datetime(year, parts["m"], parts["d"])
            return _in_china(datetime.combine(day, self.clock or time()))
        return None

    def counted_from(self, now: datetime) -> datetime | None:
        then = now - self.back
        if self.clock or not self.back.seconds:  # whole days say nothing of the hour
            then = datetime.combine(then, self.clock or time())
        return _in_china(then)


def read_cell(text: str) -> datetime | WrittenDate | None:
    """Return a date in China's time, or what the cell says of one, or None if it is none.

    >>> read_cell("2026-03-05T20:00Z"), read_cell("05/03/26").orders
    (datetime.datetime(2026, 3, 6, 4, 0), ('ymd', 'mdy', 'dmy'))
    """
    text = unicodedata.normalize("NFKC", text[:80]).strip().lstrip("'")
    text = _REPEATED_MARK.sub(r"\1", " ".join(text.split()))
    if compact := _COMPACT.fullmatch(text):
        with suppress(ValueError):
            year, month, day, hour, minute, second = map(int, compact.groups("0"))
            return _in_china(datetime(year, month, day, hour, minute, second))
    if _NUMBER.fullmatch(text) and float(text) >= 10_000:
        return _from_number(float(text))
    with suppress(ValueError, OverflowError):
        return _in_china(datetime.fromisoformat(text))
    start = lead_in.end() if (lead_in := _PATTERNS.compile(_BEFORE).match(text)) else 0
    for orders, form in _FORMS:
        if (date := _PATTERNS.compile(form).match(text, start)) and (
            after := _PATTERNS.compile(_AFTER).fullmatch(text, date.end())
        ):
            with suppress(ValueError, KeyError):  # no such time of day, or a look-alike letter
                return _written(text, date.groupdict() | after.groupdict(), tuple(orders.split()))
    return None


def is_date(text: str) -> bool:
    """Whether a cell is a date by its looks alone, and not perhaps a number, a score or a remark.

    >>> [is_date(text) for text in ("March 5, 2026", "01.07", "4/5", "46088", "昨天买的")]
    [True, True, False, False, False]
    """
    if len(text) > 60 or _AMBIGUOUS.fullmatch(text) or not (found := read_cell(text)):
        return False
    if isinstance(found, datetime):
        return True
    return found.is_whole and (not found.fields or any(map(found.read_as, found.orders)))


def _written(text: str, found: dict[str, Any], orders: tuple[str, ...]) -> WrittenDate:
    wording = _PATTERNS["terms"]
    fields = tuple(_field(found[name]) for name in "abc" if found.get(name))
    if found["late_year"] and len(fields) == 2:  # Thu Mar 05 15:30:00 +0800 2026
        fields, orders = (*fields, int(found["late_year"])), (orders[0] + "y",)
    back = timedelta()
    if named := found.get("named"):
        back = timedelta(days=wording["days_back"][named.casefold()])
    elif unit := found.get("unit"):
        count = wording["counts"].get(found["count"].casefold()) or int(found["count"])
        back = timedelta(seconds=min(count * wording["seconds_in"][unit.casefold()], 4e9))
    return WrittenDate(text, fields, orders, _clock(found), back, not found["rest"])


def _field(text: str) -> int:
    if text.isdecimal():
        return int(text)
    months = enumerate(_PATTERNS["terms"]["months"], 1)
    return next(month for month, name in months if re.fullmatch(name, text, re.IGNORECASE))


def _clock(found: dict[str, Any]) -> time | None:
    if not found["hour"]:
        return None
    hour, minute, second = (int(found[name] or 0) for name in ("hour", "minute", "second"))
    if (half := found["half"] or found["half_after"]) and hour <= 12:
        is_morning = re.fullmatch(_PATTERNS["terms"]["morning"], half, re.IGNORECASE)
        hour = hour % 12 + (0 if is_morning else 12)
    if not (found["zone"] or found["hours"]):
        return time(hour, minute, second)
    hours, minutes = int(found["hours"] or 0), int(found["minutes"] or 0)
    offset = timedelta(hours=hours, minutes=-minutes if hours < 0 else minutes)
    return time(hour, minute, second, tzinfo=timezone(offset))


def _from_number(number: float) -> datetime | None:
    """Read Excel's count of days, or Unix time in seconds, milliseconds or finer."""
    if number < 100_000:
        return _in_china(_EXCEL_EPOCH + timedelta(seconds=round(number * 86400)))
    seconds = (number / unit for unit in (1, 1e3, 1e6, 1e9))
    plausible = next((count for count in seconds if 6e8 < count < 2e9), None)
    return _in_china(datetime.fromtimestamp(plausible, CHINA)) if plausible else None


def _in_china(date: datetime) -> datetime | None:
    if date.tzinfo:
        date = date.astimezone(CHINA).replace(tzinfo=None)
    return date if date.year in YEARS else None

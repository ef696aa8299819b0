"""Dates as exports write them: 2026/3/5, 3月5日, Excel serials, Unix time, Weibo's style."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np

log = logging.getLogger(__name__)

CHINA = timezone(timedelta(hours=8))
EXCEL_EPOCH = datetime(1899, 12, 30)
# Anything outside these years is a blank in disguise (1970-01-01, 9999-12-31) or an identifier.
YEARS = range(1990, 2100)

_CLOCK = (
    r"(?:[\sT]*(?:\(?(?:星期|周)[一二三四五六日天]\)?)?\s*(?P<before>[上中下]午|凌晨|早上|晚上)?\s*"
    r"(?:(?P<hour>\d{1,2})[:时点](?:(?P<minute>\d\d?)分?(?::?(?P<second>\d\d?)秒?)?)?)?"
    r"(?:\.\d+)?\s*(?P<after>[AaPp][Mm])?)(?:\s*(?:来自|发布于)?\s*[^\W\d].*)?"
)
_DAY = r"(?P<month>\d\d?)\s*[-/.月]\s*(?P<day>\d\d?)(?!\d)\s*[日号]?"
_YEAR_FIRST = re.compile(rf"(?P<year>\d{{4}}|\d\d)\s*[-/.年]\s*{_DAY}{_CLOCK}")
_YEAR_LAST = re.compile(rf"{_DAY}[-/.](?P<year>\d{{4}}){_CLOCK}")
_YEARLESS = re.compile(rf"(?!\d+\.){_DAY}{_CLOCK}")
_MONTH = re.compile(r"(?P<year>\d{4})\s*[-/年]\s*(?P<month>\d\d?)\s*月?")
_COMPACT = re.compile(
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"
    r"(?:\s?(?P<hour>\d\d):?(?P<minute>\d\d):?(?P<second>\d\d)?)?(?:\.0)?"
)
_NAMED_DAY = re.compile(rf"(?P<name>刚刚|今天|昨天|前天){_CLOCK}")
_AGO = re.compile(r"(\d{1,4})\s*个?(秒|分钟|小时|天|周|星期|月|年)前")
_LEAD_IN = re.compile(r"^['\s]*(?:(?:发布|发表|编辑|评论|评价|更新)(?:于|时间)\s*:?\s*)?")
_DAYS_BACK = {"刚刚": 0, "今天": 0, "昨天": 1, "前天": 2}
_DAYS_IN = {"秒": 1 / 86400, "分钟": 1 / 1440, "小时": 1 / 24, "天": 1, "周": 7, "星期": 7}
_DAYS_IN |= {"月": 30.4, "年": 365}
_ENGLISH = ("%a %b %d %H:%M:%S %z %Y", "%a, %d %b %Y %H:%M:%S %z", "%b %d, %Y", "%d %b %Y")


def read_dates(cells: Iterable[Any], now: datetime | None = None) -> np.ndarray:
    """Read a column as `datetime64[s]` in China's time, with NaT where a cell is not a date.

    `now` is what 昨天 counts back from, and a date without a year is never after it.

    >>> read_dates(["2026/3/5", "3月6日", "46088", "下周"], datetime(2026, 4, 1)).astype("M8[D]")
    array(['2026-03-05', '2026-03-06', '2026-03-07',        'NaT'],
          dtype='datetime64[D]')
    """
    now = now or datetime.now(CHINA).replace(tzinfo=None)
    written = [str(cell) for cell in cells]
    tidy = {cell: _tidy(cell) for cell in dict.fromkeys(written)}
    day_first = _day_comes_first(tidy.values())
    dates = {cell: _read(text, now, day_first) for cell, text in tidy.items()}
    year = _year_left_out([date for date in dates.values() if date], now)
    for cell, text in tidy.items():
        if dates[cell] is None and (match := _YEARLESS.fullmatch(text)):
            dates[cell] = _latest(match, year, now)
    return np.array([dates[cell] for cell in written], dtype="datetime64[s]")


def _tidy(cell: str) -> str:
    return _LEAD_IN.sub("", unicodedata.normalize("NFKC", cell[:80])).strip()


def _day_comes_first(texts: Iterable[str]) -> bool:
    """Whether 5/3/2026 is in March, which only the rest of its column can tell."""
    matches = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    if any(int(match["month"]) > 12 for match in matches):
        return True
    if matches and all(int(match["day"]) <= 12 for match in matches):
        log.warning(
            "Dates such as %s could start with the day or the month; they were read month first. "
            "Write the year first to settle it.",
            matches[0].string,
        )
    return False


def _year_left_out(dates: list[datetime], now: datetime) -> int:
    # Weibo leaves out the current year only, so its full dates stop in the December before.
    latest = max(dates, default=now)
    return min(latest.year + (latest.month == 12), now.year)


def _latest(match: re.Match[str], year: int, now: datetime) -> datetime | None:
    for earlier in range(year, year - 5, -1):  # far enough back to meet a 29 February
        with suppress(ValueError):
            date = _assemble(match.groupdict() | {"year": earlier})
            if date.date() <= now.date():
                return date
    return None


def _read(text: str, now: datetime, day_first: bool) -> datetime | None:
    try:
        date = _parse(text, now, day_first)
        if date.tzinfo:
            date = date.astimezone(CHINA).replace(tzinfo=None)
    except (ValueError, OverflowError, OSError):
        return None
    return date if date.year in YEARS else None


def _parse(text: str, now: datetime, day_first: bool) -> datetime:
    if match := _COMPACT.fullmatch(text) or _MONTH.fullmatch(text):
        with suppress(ValueError):
            return _assemble(match.groupdict())
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return _from_number(float(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if match := _YEAR_FIRST.fullmatch(text):
        return _assemble(match.groupdict())
    if match := _YEAR_LAST.fullmatch(text):
        swapped = {"day": match["month"], "month": match["day"]} if day_first else {}
        return _assemble(match.groupdict() | swapped)
    if match := _NAMED_DAY.fullmatch(text):
        day = now - timedelta(days=_DAYS_BACK[match["name"]])
        return _assemble(match.groupdict() | {"year": day.year, "month": day.month, "day": day.day})
    if match := _AGO.match(text):
        return now - timedelta(days=int(match[1]) * _DAYS_IN[match[2]])
    for layout in _ENGLISH:
        with suppress(ValueError):
            return datetime.strptime(text, layout)
    raise ValueError(text)


def _from_number(number: float) -> datetime:
    if number < 100_000:
        return EXCEL_EPOCH + timedelta(seconds=round(number * 86400))
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, CHINA)


def _assemble(parts: dict[str, Any]) -> datetime:
    year = int(parts["year"])
    hour, minute, second = (int(parts.get(name) or 0) for name in ("hour", "minute", "second"))
    half = (parts.get("before") or parts.get("after") or "").lower()
    if half in ("下午", "晚上", "pm") and hour < 12:
        hour += 12
    elif half in ("凌晨", "上午", "am") and hour == 12:
        hour = 0
    year += 2000 if year < 100 else 0
    return datetime(year, int(parts["month"]), int(parts.get("day", 1)), hour, minute, second)

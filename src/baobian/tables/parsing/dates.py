"""A column of dates, in which the full ones settle those that a platform has shortened."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np

from baobian.tables.parsing.written_date import CHINA, WrittenDate, read_cell

_DOTTED = re.compile(r"\d\d?\.(\d\d?)")
_WEEK, _MONTH, _HALF_A_YEAR, _YEAR = map(timedelta, (7, 31, 183, 365))
# Read in the wrong order, days become months or years, so the dates spread much further.
_MUCH_WIDER = 10


@dataclass(frozen=True)
class DateColumn:
    """A column's dates, and what had to be assumed. Each array has a value for each cell."""

    values: np.ndarray  # datetime64[s] in China's time; NaT where the cell is no date
    year_inferred: np.ndarray
    rough: np.ndarray  # known only to the month or so: 2026-03, 3周前
    counted_from: datetime | None  # what 昨天 was taken to count from, with no time of saving
    ambiguous: tuple[str, datetime] | None  # a cell that fits another order too, and its reading


def parse_dates(
    cells: Iterable[Any], *, saved_at: np.ndarray | None = None, now: datetime | None = None
) -> DateColumn:
    """Read a whole column of dates.

    Args:
        cells: Texts, numbers or dates.
        saved_at: When each cell was crawled, or NaT. 昨天 and a missing year count back from it.
        now: The present, for a column that is being written as it is read. Without either,
            昨天 counts from the column's latest date.

    >>> parse_dates(["2024.12.28", "01.07", "昨天", "下周"]).values.astype("M8[D]").tolist()[1:]
    [datetime.date(2025, 1, 7), datetime.date(2025, 1, 6), None]
    """
    texts = list(map(str, cells))
    today = now or china_now()
    read = {text: read_cell(text) for text in dict.fromkeys(texts)}
    _mend_dotted(read)
    written = {text: cell for text, cell in read.items() if isinstance(cell, WrittenDate)}
    orders, ambiguous = _settle_orders(written.values(), today)

    known = {text: cell for text, cell in read.items() if isinstance(cell, datetime)}
    yearless: dict[str, datetime] = {}
    relative, rough = set(), set()
    for text, cell in written.items():
        if not cell.fields:
            relative.add(text)
        elif date := cell.read_as(orders[cell]):
            (known if "y" in orders[cell] else yearless)[text] = date
        if cell.back >= _WEEK if text in relative else "d" not in orders[cell]:
            rough.add(text)
    end = _end_of_missing_year(yearless.values(), known, rough, today, is_live=now is not None)

    def settle(text: str, latest: datetime) -> datetime | None:
        cell = written[text]
        return cell.counted_from(latest) if text in relative else _last(cell, orders[cell], latest)

    known |= {text: date for text in yearless if (date := settle(text, end))}
    anchor = now or min(max(known.values(), default=today), today)
    known |= {text: date for text in relative if (date := settle(text, anchor))}

    dates, counted_from = list(map(known.get, texts)), None
    saved = [None] * len(texts) if saved_at is None else saved_at.tolist()
    for row, (text, moment) in enumerate(zip(texts, saved, strict=True)):
        if moment and (text in relative or text in yearless):
            dates[row] = settle(text, moment)
        elif text in relative:
            counted_from = anchor
    return DateColumn(
        values=np.array(dates, "M8[s]"),
        year_inferred=np.array([text in yearless for text in texts], bool),
        rough=np.array([text in rough for text in texts], bool),
        counted_from=counted_from,
        ambiguous=ambiguous,
    )


def china_now() -> datetime:
    return datetime.now(CHINA).replace(tzinfo=None)


def _mend_dotted(read: dict[str, datetime | WrittenDate | None]) -> None:
    """Settle cells such as 1.1: an amount, 1 January, or what Excel has made of 01.10."""
    days = {text: match[1] for text in read if (match := _DOTTED.fullmatch(text.strip()))}
    short = [text for text, day in days.items() if len(day) == 1]
    if len(short) == sum(cell is not None for cell in read.values()):
        read.update(dict.fromkeys(short))
    elif any(day[0] == "0" for day in days.values()) and all(days[text] <= "3" for text in short):
        read.update({text: read_cell(text.strip() + "0") for text in short})


def _settle_orders(
    cells: Iterable[WrittenDate], today: datetime
) -> tuple[dict[WrittenDate, str], tuple[str, datetime] | None]:
    """Give cells of one form one order of fields, and return a cell for which it is a guess."""
    forms = defaultdict(list)
    for cell in cells:
        forms[cell.orders].append(cell)
    # 3/5/26 shows that 10/5/26 does not start with its year.
    if any(cell.fields[2] < 100 for cell in forms.get(("mdy", "dmy"), ())):
        forms["mdy", "dmy"] += forms.pop(("ymd", "mdy", "dmy"), [])
    orders: dict[WrittenDate, str] = {}
    ambiguous = None
    for choices, alike in forms.items():
        if len(choices) == 1:
            orders |= dict.fromkeys(alike, choices[0])
        elif "md" in choices:
            orders |= _settle_pairs(alike, today)
        elif choices:
            order, is_sure = _settle_triples(alike, choices, today)
            orders |= dict.fromkeys(alike, order)
            if not is_sure:
                ambiguous = next(
                    (cell.text, date) for cell in alike if (date := cell.read_as(order))
                )
    return orders, ambiguous


def _settle_pairs(cells: list[WrittenDate], today: datetime) -> dict[WrittenDate, str]:
    """Read 10-21 month first, and 23-12 as a month of 2023 unless the days come first."""
    beyond = {cell.fields for cell in cells if cell.fields[0] > 12 >= cell.fields[1]}
    if not beyond:
        return dict.fromkeys(cells, "md")
    firsts, seconds = map(set, zip(*beyond, strict=True))
    may_be_years = "ym" in cells[0].orders and max(firsts) <= today.year % 100
    if not any(cell.fields[1] > 12 for cell in cells) and (
        not may_be_years or len(firsts) > len(seconds)
    ):
        return dict.fromkeys(cells, "dm")
    return {cell: "ym" if may_be_years and cell.fields in beyond else "md" for cell in cells}


def _settle_triples(
    cells: list[WrittenDate], choices: tuple[str, ...], today: datetime
) -> tuple[str, bool]:
    """Choose the order that makes the most dates, closest together, and say whether it is sure."""
    readings = {order: [d for cell in cells if (d := cell.read_as(order))] for order in choices}
    most = max(map(len, readings.values()))
    fitting = {order: dates for order, dates in readings.items() if len(dates) == most}
    likely = list(fitting)
    if len({cell.fields for cell in cells}) >= 3 and most:
        spans = {order: max(dates) - min(dates) for order, dates in fitting.items()}
        likely = [order for order in fitting if spans[order] <= _MUCH_WIDER * min(spans.values())]
    order = min(likely, key=lambda order: sum(date > today for date in fitting[order]))
    return order, likely == ["ymd"] or all(dates == fitting[order] for dates in fitting.values())


def _end_of_missing_year(
    days: Collection[datetime],
    known: dict[str, datetime],
    rough: Collection[str],
    today: datetime,
    *,
    is_live: bool,
) -> datetime:
    """Return the last day of the twelve months in which the dates without a year lie."""
    if not days or (is_live and not known):
        return today
    if not known:
        return _anniversary(_last_of_run(sorted(days)), today)
    first, last = min(known.values()), max(known.values())
    if any(known[text] == last for text in rough if text in known):
        last = (last + _MONTH).replace(day=1) - timedelta(1)
    among_them = all(_anniversary(day, last).date() >= first.date() for day in days)
    if among_them and last.month != 12 and last - first < _YEAR:
        return last
    # A platform drops the year from its recent dates, so they follow the full ones.
    return min(last + _YEAR - timedelta(last.month != 12), today)


def _last_of_run(days: list[datetime]) -> datetime:
    """Take days to lie in one calendar year, unless a long gap shows that they cross a New Year."""
    gaps = [(later - day, day) for day, later in pairwise([*days, days[0] + _YEAR])]
    (longest, before_it), *others = sorted(gaps, reverse=True)
    stands_out = longest > _HALF_A_YEAR or longest > max(3 * others[0][0], _MONTH)
    return before_it if stands_out else days[-1]


def _anniversary(day: datetime, latest: datetime) -> datetime:
    year = latest.year - ((day.month, day.day) > (latest.month, latest.day))
    return datetime(year, day.month, 1) + timedelta(day.day - 1)


def _last(cell: WrittenDate, order: str, latest: datetime) -> datetime | None:
    """Return a day's last occurrence up to `latest`, looking far enough back for 29 February."""
    dates = (cell.read_as(order, year) for year in range(latest.year, latest.year - 5, -1))
    return next((date for date in dates if date and date.date() <= latest.date()), None)

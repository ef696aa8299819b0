"""When each comment was written, and what the reader must be told about that."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

import numpy as np

from baobian.tables.parsing.dates import DateColumn, parse_dates

# Dates are seldom lost at random: it is the recent ones that a platform writes differently.
_MOST_UNREADABLE, _MOST_MISSING, _WORTH_SAYING = 0.2, 0.5, 0.05


class Warn(Protocol):
    def __call__(self, *, zh: str, en: str) -> None: ...


class Dating(NamedTuple):
    """For each row of an export."""

    times: np.ndarray  # datetime64[s], or NaT
    rough: np.ndarray  # known only to the month or so, and no evidence of a bad day or week
    unreadable: np.ndarray  # the cell holds something, but no date
    are_usable: bool  # whether enough are known to show a range or a trend

    @classmethod
    def without_dates(cls, rows: int) -> "Dating":
        return cls(np.full(rows, "NaT", "M8[s]"), np.zeros(rows, bool), np.zeros(rows, bool), False)


def date_rows(
    name: str,
    cells: Sequence[str],
    saved_at: Sequence[str],
    files: np.ndarray,
    has_text: np.ndarray,
    warn: Warn,
) -> Dating:
    """Read the column called `name`, given each row's time of crawling and its file's position."""
    texts, saved = np.array(cells, object), parse_dates(saved_at).values
    together = parse_dates(texts, saved_at=saved)
    times, rough, inferred = together.values, together.rough, together.year_inferred
    readings = []
    for file in np.unique(files):
        rows = files == file
        own = together if rows.all() else parse_dates(texts[rows], saved_at=saved[rows])
        # Each file has its own 昨天 and order of fields, if it shows enough to settle them.
        if not own.ambiguous and (~np.isnat(own.values) & ~own.year_inferred).any():
            times[rows], rough[rows], inferred[rows] = own.values, own.rough, own.year_inferred
        readings.append(own)

    missing = np.isnat(times)
    unreadable = missing & (texts != "")
    total, lost = max(has_text.sum(), 1), int((missing & has_text).sum())
    are_usable = (
        lost <= _MOST_MISSING * total and (unreadable & has_text).sum() <= _MOST_UNREADABLE * total
    )
    if lost > _WORTH_SAYING * total:
        example = next(iter(texts[unreadable & has_text]), "")[:20]
        _warn_of_loss(name, lost, example, are_usable, warn)
    if are_usable:
        _warn_of_guesses(texts, times, inferred & ~missing, rough & ~missing, warn)
        _warn_of_ambiguity(together, readings, warn)
    return Dating(times, rough & ~missing, unreadable, bool(are_usable))


def _warn_of_loss(name: str, lost: int, example: str, are_usable: bool, warn: Warn) -> None:
    zh = f"“{name}”列有 {lost:,} 条评论的日期" + (
        f"无法识别（如“{example}”）或为空" if example else "为空"
    )
    en = f"In “{name}”, the dates of {lost:,} comments are " + (
        f"unreadable (such as “{example}”) or blank" if example else "blank"
    )
    if are_usable:
        warn(zh=f"{zh}，趋势不含这些评论。", en=f"{en}. The trend leaves them out.")
    else:
        warn(
            zh=f"{zh}。缺得太多，本报告不按日期分析，也无法判断情况有没有变化。",
            en=f"{en}. That is too many, so this report cannot say what changed, or when.",
        )


def _warn_of_guesses(
    cells: np.ndarray, times: np.ndarray, inferred: np.ndarray, rough: np.ndarray, warn: Warn
) -> None:
    if count := int(inferred.sum()):
        cell, day = cells[inferred][0][:20], times[inferred][0].astype("M8[D]")
        warn(
            zh=f"有 {count:,} 个日期没写年份，年份是推断的：如“{cell}”按 {day} 计。",
            en=f"The year of {count:,} dates was inferred: “{cell}” was read as {day}.",
        )
    if count := int(rough.sum()):
        cell = cells[rough][0][:20]
        warn(
            zh=f"有 {count:,} 个日期没有具体到哪一天（如“{cell}”），只能看大致的时间。",
            en=f"{count:,} dates, such as “{cell}”, name no day, so they are approximate.",
        )


def _warn_of_ambiguity(together: DateColumn, files: Sequence[DateColumn], warn: Warn) -> None:
    anchors: list[datetime] = [file.counted_from for file in files if file.counted_from]
    if days := sorted({str(anchor.date()) for anchor in anchors}):
        warn(
            zh=f"文件里没有采集时间，“昨天”这类日期是从 {'、'.join(days)} 倒推的，可能不准。",
            en="There is no time of crawling, so dates such as 昨天 were counted back from "
            f"{', '.join(days)}, which may be off.",
        )
    if together.ambiguous:
        cell, day = together.ambiguous[0][:20], together.ambiguous[1].date()
        warn(
            zh=f"“{cell}”的年月日顺序不明确，这里按 {day} 计。如果不对，请改成四位年份在前。",
            en=f"The order of day, month and year is in doubt: “{cell}” was read as {day}. "
            "To settle it, write the year first and in full.",
        )

"""Cutting time into days, weeks or months."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Unit = Literal["day", "week", "month"]
UNITS: tuple[Unit, ...] = ("day", "week", "month")
_ENOUGH_OF_A_PERIOD = 0.8
_MONDAY = np.datetime64("1970-01-05")


@dataclass(frozen=True)
class Periods:
    """The periods that hold a comment, in order.

    >>> Periods.of(np.array(["2026-03-05", "NaT", "2026-03-09"], "M8[s]"), "week").names
    ['2026-03-02', '2026-03-09']
    """

    unit: Unit | Literal["file"]
    names: list[str]  # a week goes by its Monday
    codes: np.ndarray  # each comment's period, or -1

    @classmethod
    def of(cls, dates: np.ndarray, unit: Unit) -> "Periods":
        dated = ~np.isnat(dates)
        starts = dates[dated].astype("M8[M]" if unit == "month" else "M8[D]")
        if unit == "week":
            starts = starts - (starts - _MONDAY) % np.timedelta64(7, "D")
        codes = np.full(len(dates), -1)
        names, codes[dated] = np.unique(starts, return_inverse=True)
        return cls(unit, [str(name) for name in names], codes)

    def is_partial(self, name: str, dates: np.ndarray) -> bool:
        """Whether `dates` begin or end so far inside that period that they cover little of it."""
        if self.unit not in ("week", "month"):
            return False
        start, days = np.datetime64(name), dates[~np.isnat(dates)].astype("M8[D]")
        period = np.arange(start, start + (7 if self.unit == "week" else 1), dtype="M8[D]")
        return bool(np.mean((days.min() <= period) & (period <= days.max())) < _ENOUGH_OF_A_PERIOD)


def natural_unit(dates: np.ndarray, files: int, since: np.datetime64 | None = None) -> Unit:
    """Choose the unit that gives a readable chart, or that monthly exports already have.

    A month would hide a shorter period that is reported on, from the day `since`.
    """
    days = dates[~np.isnat(dates)].astype("M8[D]").astype(int)
    span = np.ptp(np.quantile(days, [0.01, 0.99]))  # a stray date should not decide
    is_short = since is not None and days.max() - since.astype(int) < 21
    if not is_short and (span > 150 or (files > 1 and span > 20 * files)):
        return "month"
    return "week" if span >= 14 else "day"

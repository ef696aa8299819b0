"""Finding the days on which complaints, or one issue, burst: a temporal scan (Kulldorff 1997).

Each run of days is set against the time before it by Fisher's exact test. A rise in number alone
is only a busy day, so the share must rise too, but where the comments surge, less proof is needed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import hypergeom, poisson

_LENGTHS = np.array([1, 2, 3, 4, 5, 7, 10, 14, 21, 30])  # days
# A baseline goes back this many days, and further if it must to hold this many comments.
_BASELINE_DAYS, _BASELINE_COMMENTS = 90, 300
_SHORTEST_BASELINE, SMALLEST_BASELINE = 7, 20  # so that a file's first days are no rise
# Shared among the tests as in Bonferroni's correction. Windows overlap, so far fewer occur.
_FALSE_ALARMS, _FALSE_ALARMS_IN_SURGES, _FALSE_ALARMS_IN_THINGS = 0.1, 0.04, 0.02
_SURGE, _SURGE_CHANCE = 2.5, 1e-6  # times the usual number of comments a day
# In a large file nearly any difference is real, so a rise must also be large enough to matter.
_SMALLEST_EXCESS, _SMALLEST_ODDS_RATIO, _SMALLEST_THING_ODDS_RATIO = 5, 2, 5
_SAME_EVENT = 3  # days of quiet that do not end one
_FIRST_SIGN = 1e-4  # a level that, unlike an incident's, does not move as the export grows


@dataclass(frozen=True)
class Burst:
    """Days are counted from 1970. The baseline runs from `since` to the day before `first`."""

    since: int
    first: int
    last: int
    issue: str | None  # None for complaints in general
    p_value: float  # before correction


def find_bursts(
    days: np.ndarray,
    complaints: np.ndarray,
    issues: Mapping[str, np.ndarray],
    sizes: np.ndarray | int = 1,
) -> list[Burst]:
    """Return bursts that share no day, the surest first. The rest are as in a `Tally`."""
    windows = _Windows(days, sizes)
    series = {name: windows.daily(x) for name, x in issues.items() if x.sum() >= _SMALLEST_EXCESS}
    found: list[Burst] = []
    for places, level in windows.tests():
        found += windows.rises(None, windows.daily(complaints), places, level)
        for name, daily in series.items():
            found += windows.rises(name, daily, places, level / len(series))
    return _told_once(found)


def bursting(dates: np.ndarray, groups: Sequence[np.ndarray]) -> np.ndarray:
    """Return whether each group of rows has a burst. `dates` has a date or NaT for every row."""
    dated, found = ~np.isnat(dates), np.zeros(len(groups), bool)
    windows = _Windows(dates[dated].astype("M8[D]").astype(np.int64))
    large = [at for at, rows in enumerate(groups) if len(rows) >= _SMALLEST_EXCESS]
    positions, tests = dated.cumsum() - 1, list(windows.tests())
    for at in large:
        daily = windows.daily_of(np.unique(positions[groups[at][dated[groups[at]]]]))
        found[at] = any(
            any(windows.rises(None, daily, x, level / len(large))) for x, level in tests
        )
    return found


def find_rare_bursts(days: np.ndarray, series: Mapping[str, np.ndarray]) -> list[Burst]:
    """Return the bursts of things that were seldom named before, the surest first.

    `series` gives positions in `days`. The bursts of two things may share days.
    """
    windows, found = _Windows(days), []
    places = np.arange(len(windows.starts))
    level = _FALSE_ALARMS_IN_THINGS / max(len(places) * len(series), 1)
    for name, rows in series.items():
        daily = windows.daily_of(rows)
        found += _told_once(windows.rises(name, daily, places, level, _SMALLEST_THING_ODDS_RATIO))
    return sorted(found, key=lambda burst: burst.p_value)


def onsets(
    days: np.ndarray,
    series: Iterable[np.ndarray],
    bursts: Sequence[Burst],
    sizes: np.ndarray | int = 1,
) -> list[int]:
    """Return the day from which each burst first showed in one of the `series` of marks.

    Later days move the likeliest start of a burst, and may change which issue leads it. They do
    not change the earliest window that rose. The bursts must share no day.
    """
    windows, found = _Windows(days, sizes), []
    places, dailies = np.arange(len(windows.starts)), map(windows.daily, series)
    signs = [x for daily in dailies for x in windows.rises(None, daily, places, _FIRST_SIGN)]
    signs.sort(key=lambda sign: (sign.last, sign.p_value, -sign.first))
    for burst in bursts:
        ended = max((x.last for x in bursts if x.last < burst.first), default=-np.inf)
        own = [x for x in signs if ended < x.first <= burst.last and burst.first <= x.last]
        found.append(own[0].first if own else burst.first)
    return found


def baseline_start(dates: np.ndarray, day: np.datetime64) -> np.datetime64:
    """Return the first day of the baseline for a period that starts on `day`."""
    earlier = np.sort(dates[dates < day]).astype("M8[D]")[-_BASELINE_COMMENTS:]
    return np.append(earlier, day - _BASELINE_DAYS).min()


def rise(
    marks: np.ndarray, inside: np.ndarray, outside: np.ndarray, sizes: np.ndarray | int = 1
) -> tuple[float, float]:
    """Return how many more of the rows `inside` are marked than expected, and the chance of it."""
    count, usual = marks[inside].sum(), marks[outside].sum()
    size, others = (inside * sizes).sum(), (outside * sizes).sum()
    chance = hypergeom.sf(count - 1, size + others, count + usual, size)
    return float(count - usual / max(others, 1) * size), float(chance)


class _Windows:
    """Runs of days, each with its baseline, as positions among the days that have comments."""

    def __init__(self, days: np.ndarray, sizes: np.ndarray | int = 1) -> None:
        self.days, self.codes = np.unique(days, return_inverse=True)
        totals = np.append(0, self.daily(np.broadcast_to(sizes, len(days))).cumsum())
        starts = np.repeat(np.arange(len(self.days)), len(_LENGTHS))
        ends = np.searchsorted(self.days, np.add.outer(self.days, _LENGTHS).ravel())
        starts, ends = np.unique([starts, ends], axis=1)
        by_days = np.searchsorted(self.days, self.days[starts] - _BASELINE_DAYS)
        by_comments = np.searchsorted(totals, totals[starts] - _BASELINE_COMMENTS, "right") - 1
        origins = np.clip(by_comments, 0, by_days)
        sizes, others = totals[ends] - totals[starts], totals[starts] - totals[origins]
        lengths = self.days[ends - 1] - self.days[starts] + 1
        history = self.days[starts] - self.days[origins]
        kept = (sizes >= _SMALLEST_EXCESS) & (others >= SMALLEST_BASELINE)
        kept &= history >= np.clip(lengths, 2, _SHORTEST_BASELINE)
        self.origins, self.starts, self.ends = origins[kept], starts[kept], ends[kept]
        self.sizes, self.others = sizes[kept], others[kept]
        self.usual_sizes = self.others * lengths[kept] / history[kept]

    def tests(self) -> Iterator[tuple[np.ndarray, float]]:
        """Yield all windows, then the surges, each with the level that one test must pass."""
        everywhere = np.arange(len(self.starts)), _FALSE_ALARMS
        for places, allowance in everywhere, (self.surges(), _FALSE_ALARMS_IN_SURGES):
            # Half of each allowance goes to complaints in general, and half to all the issues.
            yield places, allowance / 2 / max(len(places), 1)

    def surges(self) -> np.ndarray:
        """Return the windows, none overlapping, that hold far more comments than usual."""
        chances = poisson.sf(self.sizes - 1, self.usual_sizes)
        surging = (self.sizes >= _SURGE * self.usual_sizes) & (chances < _SURGE_CHANCE)
        scores = self.sizes * np.log(self.sizes / self.usual_sizes) - self.sizes + self.usual_sizes
        taken, chosen = np.zeros(len(self.days), bool), []
        for at in sorted(np.flatnonzero(surging).tolist(), key=lambda at: -scores[at]):
            if not taken[self.starts[at] : self.ends[at]].any():
                taken[self.starts[at] : self.ends[at]] = True
                chosen.append(at)
        return np.array(chosen, int)

    def rises(
        self,
        issue: str | None,
        daily: np.ndarray,
        places: np.ndarray,
        level: float,
        odds_ratio: float = _SMALLEST_ODDS_RATIO,
    ) -> Iterator[Burst]:
        totals = np.append(0, daily.cumsum())
        origins, starts, ends = self.origins[places], self.starts[places], self.ends[places]
        counts, usual = totals[ends] - totals[starts], totals[starts] - totals[origins]
        sizes, others = self.sizes[places], self.others[places]
        large = np.flatnonzero(
            (counts - usual / others * sizes >= _SMALLEST_EXCESS)
            & (counts * (others - usual) >= odds_ratio * usual * (sizes - counts))
        )
        if not len(large):
            return
        tables = np.array([counts, sizes + others, counts + usual, sizes])
        # A tail is slow to sum, and never less than its first term.
        large = large[hypergeom.logpmf(*tables[:, large]) < np.log(level)]
        chances = hypergeom.sf(counts[large] - 1, *tables[1:, large])
        for at, chance in zip(large[chances < level], chances[chances < level], strict=True):
            since, first, last = self.days[[origins[at], starts[at], ends[at] - 1]].tolist()
            yield Burst(since, first, last, issue, float(chance))

    def daily(self, marks: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, marks, len(self.days)).astype(int)

    def daily_of(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes[rows], minlength=len(self.days))


def _told_once(bursts: Iterable[Burst]) -> list[Burst]:
    """Drop a burst that overlaps a surer one, and join one that carries on from it."""
    told: list[Burst] = []
    for burst in sorted(bursts, key=lambda burst: (burst.p_value, burst.first - burst.last)):
        gaps = [max(burst.first - other.last, other.first - burst.last) - 1 for other in told]
        if not gaps or min(gaps) > _SAME_EVENT:
            told.append(burst)
        elif min(gaps) >= 0:
            at = gaps.index(min(gaps))
            if None in (burst.issue, told[at].issue) or burst.issue == told[at].issue:
                since, first = min((burst.since, burst.first), (told[at].since, told[at].first))
                last = max(burst.last, told[at].last)
                told[at] = replace(told[at], since=since, first=first, last=last)
            else:
                told.append(burst)
    return told

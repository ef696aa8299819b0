"""Rates and topics by period and by group."""

import logging
from collections.abc import Iterable
from copy import copy
from itertools import islice

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from baobian.analysis.ingest.export import Column, Export
from baobian.analysis.statistics.alerts import Alert, Marks, Partition, find_alerts, find_standouts
from baobian.analysis.statistics.periods import Periods, Unit, natural_unit
from baobian.analysis.statistics.tally import Tally
from baobian.analysis.summary.figures import Breakdown, Change, Dates, Slice, Trend
from baobian.evaluation.intervals import wilson

log = logging.getLogger(__name__)

MOST_GROUPS = 200
_ISSUES_FOLLOWED = 20  # in each group. The trend follows them all


def describe_dates(export: Export, counted: np.ndarray) -> Dates | None:
    column, dates = export.date_column, export.dates
    if column is None:
        return None
    blank = np.array([not cell for cell in column.cells])
    unread = np.flatnonzero(counted & export.dating.unreadable)
    if len(unread):
        example = column.cells[unread[0]][:40]
        log.warning("Dates that could not be read: %d, such as %r.", len(unread), example)
    days = dates[counted & ~np.isnat(dates)].astype("M8[D]")
    first, last = (str(days.min()), str(days.max())) if len(days) else (None, None)
    return Dates(column.name, first, last, int((counted & blank).sum()), len(unread))


def choose_periods(
    export: Export,
    dates: np.ndarray,
    counted: np.ndarray,
    unit: Unit | None,
    since: np.datetime64 | None = None,
) -> Periods | None:
    """Go by the dates; without any, several files are taken as periods in the order given."""
    if not np.isnat(dates).all():
        unit = unit or ("month" if export.dating.rough[counted].any() else None)
        return Periods.of(dates, unit or natural_unit(dates, len(export.tables), since))
    codes = np.full(len(dates), -1)
    files, codes[counted] = np.unique(export.file_codes[counted], return_inverse=True)
    if len(files) < 2:
        return None
    return Periods("file", [export.names[file] for file in files], codes)


def _split_by(column: Column, tally: Tally) -> Partition:
    """Divide the counted comments by a column. A blank cell belongs to no group."""
    cells = np.array(column.cells, object)
    cells[~tally.counted | (cells == "")] = None
    codes, names = pd.factorize(cells)
    return Partition(column.name, names.tolist(), codes, tally.sizes)


def trend(periods: Periods, history: Tally, issues: Iterable[str]) -> Trend:
    """Follow the `issues` that are reported on, which need not be the largest in `history`."""
    tally = copy(history)
    tally.issues = {name: history.issues[name] for name in issues}
    split = Partition(periods.unit, periods.names, periods.codes, tally.sizes)
    slices = _slices(split, list(range(len(periods.names))), tally)
    if len(slices) < 2:
        return Trend(periods.unit, slices, None)
    partial = any(periods.is_partial(name, tally.dates) for name in periods.names[-2:])
    return Trend(periods.unit, slices, _change(slices[-2], slices[-1], partial))


def compare_groups(tally: Tally) -> tuple[list[Breakdown], list[Alert]]:
    splits = [_split_by(column, tally) for column in tally.groups]
    alerts = find_alerts("group", splits, tally.complaints, tally.topics, tally.praise_topics)
    return [_breakdown(each, tally, alerts) for each in splits if each.names], alerts


def _breakdown(split: Partition, tally: Tally, alerts: list[Alert]) -> Breakdown:
    standouts = find_standouts(split, tally.issues)
    flagged = {alert.name for alert in alerts + standouts if alert.within == split.within}
    sizes = split.counts()
    by_size = sorted(range(len(sizes)), key=lambda at: (split.names[at] not in flagged, -sizes[at]))
    groups = _slices(split, by_size[:MOST_GROUPS], tally, _ISSUES_FOLLOWED)
    # By the interval's low end, so that one complaint out of one does not head the list.
    groups.sort(key=lambda group: -group.low)
    return Breakdown(split.within, groups, len(sizes) - len(groups), standouts)


def _slices(
    split: Partition, places: list[int], tally: Tally, most_issues: int | None = None
) -> list[Slice]:
    sizes, counts = split.counts().tolist(), split.counts(tally.complaints).tolist()
    lows, highs = (ends.tolist() for ends in wilson(counts, sizes))
    faulted, praised = _by_topic(split, tally.topics), _by_topic(split, tally.praise_topics)
    issues = _by_topic(split, dict(islice(tally.issues.items(), most_issues)))
    rated = pd.DataFrame({"sum": tally.stars * tally.sizes, "size": tally.sizes}, split.codes)
    rated = rated.dropna().groupby(level=0).sum()
    stars = (rated["sum"] / rated["size"]).to_dict()

    def describe(at: int) -> Slice:
        rates = counts[at] / sizes[at], lows[at], highs[at]
        topics = _commonest_first(faulted, at), _commonest_first(praised, at)
        figures = *rates, *topics, stars.get(at), _commonest_first(issues, at)
        return Slice(split.names[at], sizes[at], counts[at], *figures)

    return [describe(at) for at in places]


def _by_topic(split: Partition, topics: Marks) -> dict[str, list[int]]:
    return {topic: split.counts(marks).tolist() for topic, marks in topics.items()}


def _commonest_first(counts: dict[str, list[int]], at: int) -> dict[str, int]:
    commonest = sorted(counts, key=lambda topic: -counts[topic][at])
    return {topic: counts[topic][at] for topic in commonest if counts[topic][at]}


def _change(previous: Slice, latest: Slice, partial: bool) -> Change:
    """Compare two periods by Fisher's exact test, at 5% for a rise and a fall together."""
    both = (previous.comments + latest.comments, previous.complaints + latest.complaints)
    rise = hypergeom.sf(latest.complaints - 1, *both, latest.comments)
    fall = hypergeom.cdf(latest.complaints, *both, latest.comments)
    return Change(previous, latest, bool(min(rise, fall) < 0.025 and not partial), partial)

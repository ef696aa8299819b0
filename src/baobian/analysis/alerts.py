"""Spikes and bad shops, flagged only when they are more than noise.

Every period or group is set against its baseline by Fisher's exact test, for complaints in
general and for each topic. That is thousands of tests, so they share one allowance for a false
alarm (Bonferroni): when nothing is going on, at most 1 report in 25 shows a spike, and at most 1
in 25 a bad group.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.stats import hypergeom

from baobian.analysis.periods import UNITS, Periods

FALSE_ALARMS = 0.04
# In a large file nearly any difference is real, so an alert must also be large enough to matter.
_SMALLEST_RATIO = 1.25
_SMALLEST_EXCESS = 3
# A period is set against this many on each side, so that a slow drift is not a row of spikes.
_NEIGHBOURS = {"day": 14, "week": 8, "month": 6, "file": 6}


@dataclass(frozen=True)
class Alert:
    """A period or group with too many complaints, or too many about one topic."""

    kind: str  # "spike" or "group"
    within: str  # the period's unit, or the group's column
    name: str
    topic: str | None  # None for complaints in general
    count: int
    comments: int
    rate: float
    baseline: float
    p_value: float  # before correction
    drivers: list[str] = field(default_factory=list)  # the topics most above their usual share


@dataclass(frozen=True)
class Partition:
    """A way to divide the comments: `codes` gives each one's place in `names`, or -1."""

    within: str
    names: list[str]
    codes: np.ndarray
    neighbours: int | None = None  # None: the baseline is all the others

    def counts(self, marks: np.ndarray | None = None) -> np.ndarray:
        codes = self.codes if marks is None else self.codes[marks]
        return np.bincount(codes[codes >= 0], minlength=len(self.names))

    def with_baseline(self, counts: np.ndarray) -> np.ndarray:
        if self.neighbours is None:
            return np.full(len(counts), counts.sum())
        window = np.ones(2 * self.neighbours + 1, int)
        return np.convolve(counts, window)[self.neighbours : -self.neighbours]


def find_spikes(
    dates: np.ndarray, periods: Periods, complaints: np.ndarray, topics: Mapping[str, np.ndarray]
) -> list[Alert]:
    """Look for bad days, weeks and months alike, whichever the report is drawn in."""
    scales = [periods] if periods.unit == "file" else [Periods.of(dates, unit) for unit in UNITS]
    splits = [
        Partition(each.unit, each.names, each.codes, _NEIGHBOURS[each.unit]) for each in scales
    ]
    return _find("spike", splits, complaints, topics)


def find_bad_groups(
    splits: list[Partition],
    complaints: np.ndarray,
    topics: Mapping[str, np.ndarray],
    praised: Mapping[str, np.ndarray],
) -> list[Alert]:
    """Look for bad groups. A topic that a group is also `praised` for is just its trade."""

    def is_its_trade(alert: Alert) -> bool:
        if alert.topic is None or alert.topic not in praised:
            return alert.topic is not None and alert.topic in alert.name
        split = next(split for split in splits if split.within == alert.within)
        inside = split.codes == split.names.index(alert.name)
        marks = praised[alert.topic]
        return marks[inside].sum() > 2 and marks[inside].mean() > 2 * marks[~inside].mean()

    return [each for each in _find("group", splits, complaints, topics) if not is_its_trade(each)]


def _find(
    kind: str, splits: list[Partition], complaints: np.ndarray, topics: Mapping[str, np.ndarray]
) -> list[Alert]:
    tests = sum(int((split.counts() > _SMALLEST_EXCESS).sum()) for split in splits)
    if not tests:
        return []
    # Half of the allowance goes to complaints in general, and half to all the topics.
    level = FALSE_ALARMS / 2 / tests
    found = [each for split in splits for each in _test(kind, split, None, complaints, level)]
    found.sort(key=lambda each: each[0].p_value)
    by_topic = [
        each
        for split in splits
        for topic, marks in topics.items()
        for each in _test(kind, split, topic, marks, level / len(topics))
    ]
    found += sorted(by_topic, key=lambda each: each[0].p_value)

    # One event shows in its day, week and month, and in several topics: tell it once.
    alerts = []
    told: dict[str, np.ndarray] = {}
    for alert, split, place in found:
        inside = split.codes == place
        marks = complaints if alert.topic is None else topics[alert.topic]
        family = kind if kind == "spike" else split.within
        covered = told.setdefault(family, np.zeros(len(complaints), bool))
        excess = alert.count - alert.baseline * alert.comments
        if (covered & inside & marks).sum() < excess / 2:
            covered |= inside
            drivers = [] if alert.topic else _drivers(inside, split.codes >= 0, topics)
            alerts.append(replace(alert, drivers=drivers))
    return alerts


def _test(
    kind: str, split: Partition, topic: str | None, marks: np.ndarray, level: float
) -> Iterator[tuple[Alert, Partition, int]]:
    sizes, counts = split.counts(), split.counts(marks)
    all_sizes, all_counts = split.with_baseline(sizes), split.with_baseline(counts)
    baselines = (all_counts - counts) / np.maximum(all_sizes - sizes, 1)
    expected = baselines * sizes
    large = (counts >= _SMALLEST_RATIO * expected) & (counts > expected + _SMALLEST_EXCESS)
    places = np.flatnonzero(large & (all_sizes > sizes))
    tails = hypergeom.sf(counts[places] - 1, all_sizes[places], all_counts[places], sizes[places])
    for place, p_value in zip(places.tolist(), tails.tolist(), strict=True):
        if p_value < level:
            count, size = int(counts[place]), int(sizes[place])
            name, baseline = split.names[place], float(baselines[place])
            alert = Alert(
                kind, split.within, name, topic, count, size, count / size, baseline, p_value
            )
            yield alert, split, place


def _drivers(inside: np.ndarray, known: np.ndarray, topics: Mapping[str, np.ndarray]) -> list[str]:
    outside = known & ~inside
    excess = {
        topic: marks[inside].sum() - marks[outside].mean() * inside.sum()
        for topic, marks in topics.items()
    }
    most = sorted(excess, key=lambda topic: -excess[topic])[:3]
    return [topic for topic in most if excess[topic] >= max(2, excess[most[0]] / 3)]

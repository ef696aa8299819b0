"""Bad shops and bad files, flagged only when they are more than noise.

Every group is set against the rest by Fisher's exact test, for complaints in general and for each
topic or issue. That is thousands of tests, so they share one allowance for a false alarm
(Bonferroni): when nothing is going on, at most 1 report in 25 shows a bad group.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.stats import hypergeom

from baobian.analysis.statistics.bursts import rise

FALSE_ALARMS = 0.04
# In a large file nearly any difference is real, so an alert must also be large enough to matter.
_SMALLEST_RATIO, _SMALLEST_ISSUE_RATIO = 1.25, 2
_SMALLEST_EXCESS = 3

Marks = Mapping[str, np.ndarray]  # for each topic or issue, which rows have it


@dataclass(frozen=True)
class Alert:
    """A file or group with too many complaints, or too many about one topic."""

    kind: str  # "group", or "spike" for one of several files
    within: str  # "file", or the group's column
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
    """A way to divide the comments: `codes` gives each one's place in `names`, or -1.

    `sizes` says how many comments each row stands for.
    """

    within: str
    names: list[str]
    codes: np.ndarray
    sizes: np.ndarray | int = 1

    def counts(self, marks: np.ndarray | None = None) -> np.ndarray:
        weights = (self.codes >= 0) * (self.sizes if marks is None else marks)
        rows = np.flatnonzero(weights)
        return np.bincount(self.codes[rows], weights[rows], len(self.names)).astype(int)

    def rows_of(self, name: str) -> np.ndarray:
        return self.codes == self.names.index(name)


def find_alerts(
    kind: str, splits: Sequence[Partition], complaints: np.ndarray, topics: Marks, praised: Marks
) -> list[Alert]:
    """Look for bad groups. A topic that a group is also `praised` for is just its trade."""
    # Half of the allowance goes to complaints in general, and half to all the topics.
    level = FALSE_ALARMS / 2 / _count_tests(splits)
    alerts = []
    for split in splits:
        told = np.zeros(len(complaints), bool)  # one fault shows in several topics: tell it once
        found = _surest_first(_test(kind, split, {None: complaints}, level, _SMALLEST_RATIO))
        for alert in found + _surest_first(_test(kind, split, topics, level, _SMALLEST_RATIO)):
            inside = split.rows_of(alert.name)
            if not (told[inside].any() or _is_its_trade(alert, inside, praised, split.sizes)):
                told |= inside
                drivers = [] if alert.topic else _find_drivers(split, inside, topics)
                alerts.append(replace(alert, drivers=drivers))
    return sorted(alerts, key=lambda alert: (alert.topic is not None, alert.p_value))


def find_standouts(split: Partition, issues: Marks) -> list[Alert]:
    """Return the issues that a group has more than the others, the surest first."""
    level = FALSE_ALARMS / _count_tests([split])
    return _surest_first(_test("group", split, issues, level, _SMALLEST_ISSUE_RATIO))


def _find_drivers(split: Partition, inside: np.ndarray, topics: Marks) -> list[str]:
    outside = (split.codes >= 0) & ~inside
    excess = {name: rise(marks, inside, outside, split.sizes)[0] for name, marks in topics.items()}
    most = sorted(excess, key=lambda topic: -excess[topic])[:3]
    return [topic for topic in most if excess[topic] >= max(2, excess[most[0]] / 3)]


def _count_tests(splits: Sequence[Partition]) -> int:
    return max(sum(int((split.counts() > _SMALLEST_EXCESS).sum()) for split in splits), 1)


def _surest_first(alerts: Iterator[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda alert: alert.p_value)


def _is_its_trade(
    alert: Alert, inside: np.ndarray, praised: Marks, sizes: np.ndarray | int
) -> bool:
    if alert.topic is None or alert.topic not in praised:
        return alert.topic is not None and alert.topic in alert.name
    count = praised[alert.topic][inside].sum()
    return count > 2 and rise(praised[alert.topic], inside, ~inside, sizes)[0] > count / 2


def _test(
    kind: str,
    split: Partition,
    series: Marks | Mapping[None, np.ndarray],
    level: float,
    ratio: float,
) -> Iterator[Alert]:
    sizes = split.counts()
    for topic, marks in series.items():
        counts = split.counts(marks)
        baselines = (counts.sum() - counts) / np.maximum(sizes.sum() - sizes, 1)
        expected = baselines * sizes
        large = (counts >= ratio * expected) & (counts > expected + _SMALLEST_EXCESS)
        places = np.flatnonzero(large & (sizes < sizes.sum()))
        tails = hypergeom.sf(counts[places] - 1, sizes.sum(), counts.sum(), sizes[places])
        for place, p_value in zip(places.tolist(), tails.tolist(), strict=True):
            if p_value < level / len(series):
                count, size = int(counts[place]), int(sizes[place])
                figures = count, size, count / size, float(baselines[place]), p_value
                yield Alert(kind, split.within, split.names[place], topic, *figures)

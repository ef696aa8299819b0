"""The figures of more comments than one machine holds: counted in parts, and added up.

Each part is analysed as any export is, and `itemise` lists what its comments add to the figures.
Their sums for each day, rating and group are `Totals`, which replace those of a sample's summary.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from baobian.analysis.ingest.export import Column
from baobian.analysis.issues.codebook import SIDES, Codebook
from baobian.analysis.opinions.topics import topic_in
from baobian.analysis.statistics.alerts import Marks
from baobian.analysis.statistics.periods import Periods, Unit
from baobian.analysis.statistics.tally import Tally
from baobian.analysis.summary import scorecard, trends
from baobian.analysis.summary.comparing import Cohort
from baobian.analysis.summary.figures import Incident, Issue, Summary, Topic

# The fields of a `Summary` that add up: numbers, tables of them, and the lengths of lists.
_NUMBERS = ["rows", "analysed", "complaints", "unsure", "mixed", "urgent_unanswered"]
_NUMBERS += ["bare_complaints", "scattered_complaints"]
_TABLES = ("set_aside", "stances", "opinions", "urgent_reasons")
_QUEUES = ("urgent", "questions", "high_rated_complaints", "low_rated_praise")
_ISSUES = {"issues": SIDES["problem"], "strengths": SIDES["strength"], "requests": ("request",)}
_TOPICS = {"topics": "complaining", "praise_topics": "praising"}  # and what each is a share of


def itemise(part: Cohort, summary: Summary) -> pd.DataFrame:
    """Return each row's `day`, `stars`, `version` and groups, and its `counts` by "figure/name".

    A rough `day` is a month. What needs no day or group is put down to the first row.
    """
    tally = part.tally
    series = {side: tally.marks(kinds, "issue") for side, kinds in _ISSUES.items()}
    series |= {side: getattr(tally, side) for side in _TOPICS}
    series["rows with"] = {x: getattr(tally, x) for x in ("sizes", "complaints", *_TOPICS.values())}
    counts: list[dict[str, int]] = [{} for _ in tally.counted]
    for figure, marks in series.items():
        for name in marks:
            for row in np.flatnonzero(marks[name]).tolist():
                counts[row][f"{figure}/{name}"] = 1

    sums = {"number": {name: getattr(summary, name) for name in _NUMBERS}}
    sums["queue"] = {name: getattr(summary, name).count for name in _QUEUES}
    sums |= {name: getattr(summary, name) for name in _TABLES}
    sums["own_topics"] = summary.own_topics or {}
    for side in _ISSUES:
        for field in "asking", "complaints":
            sums[f"{side} {field}"] = {x.name: getattr(x, field) for x in getattr(summary, side)}
    if dates := summary.dates:
        sums["dates"] = {"blank": dates.blank, "unreadable": dates.unreadable}
    counts[0] |= {f"{figure}/{name}": n for figure in sums for name, n in sums[figure].items()}

    days, months = (tally.dates.astype(unit).astype(str) for unit in ("M8[D]", "M8[M]"))
    cells = {"day": np.where(tally.is_exact, days, months), "stars": tally.stars}
    groups = {f"group_{at}": column.cells for at, column in enumerate(tally.groups)}
    return pd.DataFrame({**cells, "version": tally.versions, **groups, "counts": counts})


class Totals(Tally):
    """A `Tally` with a row for each day, rating, version and group that has comments.

    Args:
        table: Those columns of `itemise`, then a `key` of its `counts` and the summed `count`.
        groups: What each column of groups is called.
        drawn: How many of the comments at hand, from the first, are a random sample.
    """

    def __init__(self, table: pd.DataFrame, groups: list[str], drawn: int) -> None:
        self.drawn = drawn
        cell = table.columns.drop(["key", "count"]).tolist()
        self._table = table.assign(cell=table.groupby(cell, dropna=False).ngroup())
        self._keys = self._table.groupby("key").indices
        cells = self._table.drop_duplicates("cell").sort_values("cell")
        self.dates = np.array(cells["day"].tolist(), "M8[D]").astype("M8[s]")
        self.is_exact = (cells["day"].str.len() == len("2026-01-01")).to_numpy()
        self.stars, self.occasions = cells["stars"].to_numpy(float), np.arange(len(cells))
        self.versions = cells["version"].tolist()
        self.groups = [Column(x, cells[f"group_{at}"].tolist()) for at, x in enumerate(groups)]
        rows = self.series("rows with")
        self.sizes, self.counted = rows["sizes"], rows["sizes"] > 0
        self.complaints = rows.get("complaints", 0 * self.sizes)
        self.issues, self.topics, self.praise_topics = map(self.series, ["issues", *_TOPICS])

    def sums(self, figure: str) -> Counter[str]:
        """Return the total under each name of a figure, the largest first."""
        counts, start = self._table["count"].to_numpy(), f"{figure}/"
        keys = (key for key in sorted(self._keys) if key.startswith(start))
        sums = Counter({x.removeprefix(start): int(counts[self._keys[x]].sum()) for x in keys})
        return Counter(dict(sums.most_common()))

    def series(self, figure: str) -> Marks:
        parts = {x: self._table.iloc[self._keys[f"{figure}/{x}"]] for x in self.sums(figure)}
        size = len(self.dates)
        return {
            name: np.bincount(x["cell"], x["count"], size).astype(int) for name, x in parts.items()
        }

    def summary(self, sample: Summary, codebook: Codebook, incidents: list[Incident]) -> Summary:
        """Return a sample's summary with these figures. Its quotes and what to fix first stay."""
        numbers, queues = self.sums("number"), self.sums("queue")
        figures: dict[str, Any] = {name: numbers[name] for name in _NUMBERS}
        figures |= {x: {**getattr(sample, x), **self.sums(x)} for x in _TABLES}
        figures["urgent_reasons"] = dict(self.sums("urgent_reasons"))
        figures["own_topics"] = sample.own_topics and dict(self.sums("own_topics"))
        figures |= {x: replace(getattr(sample, x), count=queues[x]) for x in _QUEUES}
        figures |= {x: self._issues(x, sample, codebook) for x in _ISSUES}
        figures |= {x: self._topics(x, sample) for x in _TOPICS}
        rose = {incident.issue: incident.first for incident in reversed(incidents)}
        figures["issues"] = [replace(x, since=rose.get(x.name)) for x in figures["issues"]]
        figures["breakdowns"], figures["alerts"] = trends.compare_groups(self)
        if sample.is_feedback:
            figures["to_advertise"] = scorecard.to_advertise(figures["strengths"], self)
        if sample.dates and sample.trend:
            unit: Unit = sample.trend.unit  # type: ignore[assignment]
            days, lacking = self.dates[~np.isnat(self.dates)].astype("M8[D]"), self.sums("dates")
            span: dict[str, Any] = {"first": str(days.min()), "last": str(days.max()), **lacking}
            figures["dates"] = replace(sample.dates, **span)
            figures["trend"] = trends.trend(Periods.of(self.dates, unit), self, self.issues)
        # The range is for the model's errors, which are no smaller in more comments.
        rate, raw = sample.complaint_rate, numbers["complaints"] / numbers["analysed"]
        low, high = np.clip(np.array([rate.low, rate.high]) + raw - rate.raw, 0, 1).tolist()
        figures["complaint_rate"] = replace(rate, raw=raw, estimate=raw, low=low, high=high)
        return replace(sample, incidents=incidents, stars=scorecard.describe_stars(self), **figures)

    def _issues(self, side: str, sample: Summary, codebook: Codebook) -> list[Issue]:
        entries = {x.issue: x for x in codebook.issues if _ISSUES[side][0] in SIDES[x.kind]}
        sampled = {issue.name: issue for issue in getattr(sample, side)}
        asking, complaints = self.sums(f"{side} asking"), self.sums(f"{side} complaints")

        def describe(name: str, marks: np.ndarray) -> Issue:
            entry, seen, count = entries[name], sampled.get(name), int(marks.sum())
            return Issue(
                id=entry.id,
                name=name,
                description=entry.description,
                is_new=entry.is_new,
                is_own=entry.origin == "own",
                topic=seen.topic if seen else topic_in(entry.topic, sample.lang),
                count=count,
                asking=asking[name],
                complaints=complaints[name],
                share=count / int(self.sizes.sum()),
                quotes=seen.quotes if seen else [],
                examples=seen.examples if seen else [],
                things={},
                likes=None,
                **scorecard.rate_issue(marks, self),
            )

        found = self.series(side)
        unraised = [issue for name, issue in sampled.items() if name not in found]
        return [describe(name, marks) for name, marks in found.items()] + unraised

    def _topics(self, side: str, sample: Summary) -> list[Topic]:
        shown = {x.name: (x.quotes, x.examples) for x in getattr(sample, side)}
        counts, total = self.sums(side).items(), self.sums("rows with")[_TOPICS[side]]
        return [Topic(name, n, n / total, *shown.get(name, ([], []))) for name, n in counts]

"""What changed: each burst told as an incident, and the latest file beside the earlier ones."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from baobian.analysis.ingest.export import Export
from baobian.analysis.opinions.predictions import SPECIFIC
from baobian.analysis.statistics.alerts import FALSE_ALARMS
from baobian.analysis.statistics.bursts import Burst, find_bursts, find_rare_bursts, rise
from baobian.analysis.statistics.tally import Tally
from baobian.analysis.summary.examples import Excerpts
from baobian.analysis.summary.figures import Incident, Latest
from baobian.analysis.summary.things import Things

_MOST_INCIDENTS, _MOST_CAUSES = 30, 5
_FEWEST = 3  # extra comments, for an issue to have risen
_UNLIKELY = 0.01


@dataclass(frozen=True)
class _Story:
    burst: Burst
    marks: np.ndarray  # the rows of what burst, on any day
    thing: str | None = None
    things: list[str] = field(default_factory=list)


def find_incidents(
    export: Export, tally: Tally, problems: pd.DataFrame, excerpts: Excerpts, things: Things
) -> list[Incident]:
    """Return the incidents, the surest first. `problems` are the complaints and requests."""
    dated = ~np.isnat(tally.dates) & ~export.dating.rough  # a bare month would fall on its 1st
    days = tally.dates.astype("M8[D]").astype(np.int64)

    def during(burst: Burst) -> np.ndarray:
        return dated & (burst.first <= days) & (days <= burst.last)

    def describe(story: _Story) -> Incident:
        burst, marks, thing = story.burst, story.marks, story.thing
        inside, before = during(burst), dated & (burst.since <= days) & (days < burst.first)
        risen = [] if thing else _risen(tally, inside, before, burst.issue)
        said = problems[(marks & inside)[problems["row"]]]
        leading = [burst.issue] if burst.issue else risen[:2]
        telling = said["issue"].isin(leading) if leading else said["specific"] >= SPECIFIC
        quotes, examples = excerpts.typical(said[telling] if telling.any() else said)
        daily = inside.sum() / (burst.last - burst.first + 1)
        return Incident(
            first=str(np.datetime64(burst.first, "D")),
            last=str(np.datetime64(burst.last, "D")),
            issue=burst.issue,
            count=int(marks[inside].sum()),
            comments=int(inside.sum()),
            baseline=float(marks[before].mean()),
            volume=float(daily * (burst.first - burst.since) / before.sum()),
            p_value=burst.p_value,
            issues=risen,
            issue_counts=[int(tally.issues[name][inside].sum()) for name in risen],
            version=_concentrated(export.versions, marks & inside, before),
            group=_concentrated(export.groups[0].cells, marks & inside, before)
            if export.groups
            else None,
            quotes=quotes,
            examples=examples,
            thing=thing,
            things=things.count(story.things, marks & inside, [thing] if thing else risen),
        )

    # One buyer's remark under the ten items of an order is one piece of evidence.
    occasions = np.full(len(days), -1)
    _, firsts, occasions[dated] = np.unique(
        export.occasions[dated], return_index=True, return_inverse=True
    )

    def once(marks: np.ndarray) -> np.ndarray:
        return np.bincount(occasions[marks & dated], minlength=len(firsts)) > 0

    issues = {name: once(marks) for name, marks in tally.issues.items()}
    stories = [
        _Story(burst, tally.issues[burst.issue] if burst.issue else tally.complaints)
        for burst in find_bursts(days[dated][firsts], once(tally.complaints), issues)
    ]
    named = {word: np.unique(occasions[rows[dated[rows]]]) for word, rows in things.rows.items()}
    for burst in find_rare_bursts(days[dated][firsts], named):
        thing = things.in_full(str(burst.issue), during(burst))
        marks = things.naming(thing, during(burst))
        # A thing that is mostly in the comments of another incident belongs to that one's story.
        same = (x for x in stories if (x.marks & during(x.burst))[marks].mean() >= 0.5)
        if story := next(same, None):
            story.things.append(thing)
        else:
            stories.append(_Story(replace(burst, issue=None), things.naming(thing, dated), thing))
    stories.sort(key=lambda story: story.burst.p_value)
    return list(map(describe, stories[:_MOST_INCIDENTS]))


def compare_latest(export: Export, tally: Tally) -> Latest | None:
    """Say what is new, growing and gone, if there are several files and one follows the others."""
    files = np.unique(export.file_codes[tally.counted])
    if len(files) < 2 or not export.names:
        return None
    dates, latest = pd.Series(tally.dates).dropna(), files[-1]
    if len(dates):
        codes = export.file_codes[dates.index]
        latest = dates.groupby(codes).median().idxmax()
        if dates[codes == latest].quantile(0.25) <= dates[codes != latest].quantile(0.75):
            return None  # they cover the same time, as the files of several shops do
    inside = tally.counted & (export.file_codes == latest)
    before = tally.counted & ~inside
    found = Latest(export.names[latest], [], [], [])
    for name, marks in tally.issues.items():
        now, then = marks[inside].mean(), marks[before].mean()
        chance = rise(marks, *((inside, before) if now > then else (before, inside)))[1]
        if chance < FALSE_ALARMS / len(tally.issues):
            if then <= now / 10:
                found.new.append(name)
            elif then <= now / 1.5:
                found.growing.append(name)
            elif now <= then / 10:
                found.gone.append(name)
    return found


def _risen(tally: Tally, inside: np.ndarray, before: np.ndarray, lead: str | None) -> list[str]:
    excesses = {}
    for name, marks in tally.issues.items():
        excess, chance = rise(marks, inside, before)
        is_large = excess >= max(_FEWEST, marks[inside].sum() / 2)
        if name == lead or (is_large and chance < _UNLIKELY):
            excesses[name] = np.inf if name == lead else excess
    return sorted(excesses, key=lambda name: -excesses[name])[:_MOST_CAUSES]


def _concentrated(cells: list[str], marked: np.ndarray, before: np.ndarray) -> str | None:
    """Return the version or group that most marked comments have, if few had it before."""
    values = np.array(cells, object)
    known = values != ""
    counts = pd.Series(values[marked & known]).value_counts()
    if counts.empty or counts.iloc[0] < 0.6 * marked.sum():
        return None
    excess, chance = rise(values == counts.index[0], marked & known, before & known)
    return counts.index[0] if chance < _UNLIKELY and excess >= counts.iloc[0] / 2 else None

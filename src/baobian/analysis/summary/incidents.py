"""What changed: each burst, told as an incident."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from baobian.analysis.opinions.predictions import SPECIFIC
from baobian.analysis.statistics.bursts import Burst, find_bursts, find_rare_bursts, onsets, rise
from baobian.analysis.statistics.tally import Tally
from baobian.analysis.summary.examples import Excerpts
from baobian.analysis.summary.figures import Incident
from baobian.analysis.summary.things import Things

_MOST_INCIDENTS, _MOST_CAUSES = 30, 5
_FEWEST = 3  # extra comments, for an issue to have risen
_UNLIKELY = 0.01


@dataclass(frozen=True)
class _Story:
    onset: int
    burst: Burst
    marks: np.ndarray  # the rows of what burst, on any day
    thing: str | None = None
    things: list[str] = field(default_factory=list)


def find_incidents(
    tally: Tally,
    problems: pd.DataFrame,
    excerpts: Excerpts,
    things: Things,
    since: np.datetime64 | None = None,
) -> list[Incident]:
    """Return the incidents, the surest first. `problems` are the complaints and requests.

    Those that had ended before the day `since` are left out.
    """
    dated, sizes = tally.is_exact, tally.sizes  # a bare month would fall on its 1st
    days = tally.dates.astype("M8[D]").astype(np.int64)

    def during(burst: Burst) -> np.ndarray:
        return dated & (burst.first <= days) & (days <= burst.last)

    def before(burst: Burst) -> np.ndarray:
        return dated & (burst.since <= days) & (days < burst.first)

    def is_current(story: _Story) -> bool:
        """A burst can take in a few quiet days after its end, so its own last day will not do."""
        if since is None or story.burst.first >= since.astype(int):
            return True
        lately = during(story.burst) & (tally.dates >= since)
        return rise(story.marks, lately, before(story.burst), sizes)[1] < _UNLIKELY

    def counted(story: _Story) -> np.ndarray:
        return story.marks & during(story.burst)

    def describe(story: _Story) -> Incident:
        burst, marks, thing = story.burst, story.marks, story.thing
        inside, earlier = during(burst), before(burst)
        risen = [] if thing else _risen(tally, inside, earlier, burst.issue)
        marked, size, others = marks * inside, sizes[inside].sum(), sizes[earlier].sum()
        daily = size / (burst.last - burst.first + 1)
        onset = str(np.datetime64(story.onset, "D")).replace("-", "")
        incident = Incident(
            id=f"I{onset}-{thing}" if thing else f"I{onset}",
            first=str(np.datetime64(burst.first, "D")),
            last=str(np.datetime64(burst.last, "D")),
            issue=burst.issue,
            count=int(marks[inside].sum()),
            comments=int(size),
            baseline=float(marks[earlier].sum() / others),
            volume=float(daily * (burst.first - burst.since) / others),
            p_value=burst.p_value,
            issues=risen,
            issue_counts=[int(tally.issues[name][inside].sum()) for name in risen],
            version=_concentrated(tally.versions, marked, sizes * earlier),
            group=_concentrated(tally.groups[0].cells, marked, sizes * earlier)
            if tally.groups
            else None,
            quotes=[],
            examples=[],
            thing=thing,
            things=things.count(story.things, marked > 0, [thing] if thing else risen),
        )
        return quoted(incident, problems[marked[problems["row"]] > 0], excerpts)

    # One buyer's remark under the ten items of an order is one piece of evidence.
    occasions = np.full(len(days), -1)
    _, firsts, occasions[dated] = np.unique(
        tally.occasions[dated], return_index=True, return_inverse=True
    )

    def once(marks: np.ndarray) -> np.ndarray:
        most, rows = np.zeros(len(firsts), marks.dtype), np.flatnonzero(marks * dated)
        most[occasions[rows]] = marks[rows]
        return most

    issues = {name: once(marks) for name, marks in tally.issues.items()}
    when, complaints, witnesses = days[dated][firsts], once(tally.complaints), once(sizes)
    bursts = find_bursts(when, complaints, issues, witnesses)
    starts = onsets(when, [complaints, *issues.values()], bursts, witnesses) if bursts else []
    stories = [
        _Story(start, burst, tally.issues[burst.issue] if burst.issue else tally.complaints)
        for start, burst in zip(starts, bursts, strict=True)
    ]
    named = {word: np.unique(occasions[rows[dated[rows]]]) for word, rows in things.rows.items()}
    rare = find_rare_bursts(when, named)
    for burst in rare:
        thing = things.in_full(str(burst.issue), during(burst))
        marks = things.naming(thing, during(burst))
        # Of two incidents, one whose comments are mostly the other's is not told again.
        if same := [x for x in stories if counted(x)[marks].mean() >= 0.5]:
            same[0].things.append(thing)
        else:
            stories = [x for x in stories if marks[counted(x)].mean() < 0.5]
            own = [burst, *(x for x in rare if x.issue == burst.issue)]
            start = onsets(when, [np.bincount(named[str(burst.issue)], minlength=len(when))], own)[
                0
            ]
            marks = things.naming(thing, dated)
            stories.append(_Story(start, replace(burst, issue=None), marks, thing))
    stories = sorted(filter(is_current, stories), key=lambda story: story.burst.p_value)
    return list(map(describe, stories[:_MOST_INCIDENTS]))


def quoted(incident: Incident, said: pd.DataFrame, excerpts: Excerpts) -> Incident:
    """Give an incident its quotes, from the complaints and requests of its comments."""
    leading = [incident.issue] if incident.issue else incident.issues[:2]
    telling = said["issue"].isin(leading) if leading else said["specific"] >= SPECIFIC
    quotes, examples = excerpts.typical(said[telling] if telling.any() else said)
    return replace(incident, quotes=quotes, examples=examples)


def _risen(tally: Tally, inside: np.ndarray, before: np.ndarray, lead: str | None) -> list[str]:
    excesses = {}
    for name, marks in tally.issues.items():
        excess, chance = rise(marks, inside, before, tally.sizes)
        is_large = excess >= max(_FEWEST, marks[inside].sum() / 2)
        if name == lead or (is_large and chance < _UNLIKELY):
            excesses[name] = np.inf if name == lead else excess
    return sorted(excesses, key=lambda name: -excesses[name])[:_MOST_CAUSES]


def _concentrated(cells: list[str], marked: np.ndarray, before: np.ndarray) -> str | None:
    """Return the version or group that most marked comments have, if few had it before."""
    values = np.array(cells, object)
    known = values != ""
    inside, earlier = (marked > 0) & known, (before > 0) & known
    counts = pd.Series(marked[inside]).groupby(values[inside]).sum()
    if counts.empty or counts.max() < 0.6 * marked.sum():
        return None
    sizes = marked + before
    excess, chance = rise(sizes * (values == counts.idxmax()), inside, earlier, sizes)
    return str(counts.idxmax()) if chance < _UNLIKELY and excess >= counts.max() / 2 else None

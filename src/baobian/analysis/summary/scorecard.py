"""Each issue's size and cost, and from those what to fix and what to advertise."""

from typing import Any

import numpy as np
import pandas as pd

from baobian.analysis.ingest.export import Export
from baobian.analysis.issues.codebook import Codebook, Kind
from baobian.analysis.opinions.topics import majority, topic_in
from baobian.analysis.statistics.tally import Tally
from baobian.analysis.summary.examples import SHOWN, Excerpts
from baobian.analysis.summary.figures import Issue, Stars, Topic
from baobian.analysis.summary.things import Things

_MOST_WITH_EXAMPLES = 30
_FEWEST_RATINGS = _FEWEST_TO_ACT_ON = 5
_MOST_ADVISED = 5
# A complaint weighs 1. These are for a remark in any other comment, and for the gravest risk.
_REMARK_WEIGHT, _RISK_WEIGHT = 0.2, 10
_PRAISE_PER_COMPLAINT = 3  # in its topic, for a strength to be worth advertising


def describe_issues(
    opinions: pd.DataFrame,
    codebook: Codebook,
    export: Export,
    tally: Tally,
    excerpts: Excerpts,
    things: Things | None = None,
    kind: Kind | None = None,
) -> list[Issue]:
    """Describe the issues of some opinions, and the analyst's own of `kind`, the largest first."""
    issues, entries = [], {entry.id: entry for entry in codebook.issues}
    groups = {entries[x["issue_id"].iloc[0]]: x for _, x in _largest_first(opinions, "issue")}
    groups |= {x: opinions[:0] for x in (codebook.own(kind) if kind else ()) if x not in groups}
    for rank, (entry, members) in enumerate(groups.items()):
        name, is_own = str(entry.issue), entry.origin == "own"
        rows = tally.rows_of(members)
        likes = export.likes[rows]
        issues.append(
            Issue(
                entry.id,
                name,
                entry.description,
                entry.is_new,
                majority(members["topic"].tolist() or [topic_in(entry.topic, export.lang)]),
                int(rows.sum()),
                members["row"][members["kind"] == "request"].nunique(),
                int(tally.complaints[rows].sum()),
                things.of_issue(name, members) if things else {},
                float(rows.sum() / tally.counted.sum()),
                *excerpts.typical(members, SHOWN * (is_own or rank < _MOST_WITH_EXAMPLES)),
                **rate_issue(rows, tally),
                likes=None if np.isnan(likes).all() else int(np.nansum(likes)),
                is_own=is_own,
            )
        )
    return issues


def rate_issue(marks: np.ndarray, tally: Tally) -> dict[str, Any]:
    """Return the `stars` and `star_cost` of the comments that are marked."""
    stars, others = _mean_stars(tally, marks), _mean_stars(tally, tally.sizes.astype(int) - marks)
    return {
        "stars": stars,
        "star_cost": None if stars is None or others is None else others - stars,
    }


def describe_stars(tally: Tally) -> Stars | None:
    if not (rated := int(tally.sizes[np.isfinite(tally.stars)].sum())):
        return None
    total, low = np.nansum(tally.stars * tally.sizes), tally.sizes[tally.stars <= 2].sum()
    return Stars(rated, float(total / rated), float(low / rated))


def describe_topics(opinions: pd.DataFrame, total: int, excerpts: Excerpts) -> list[Topic]:
    """Describe the topics of some opinions of one kind, the largest first, as shares of `total`."""
    topics = []
    for rank, (name, members) in enumerate(_largest_first(opinions, "topic")):
        count = members["row"].nunique()
        shown = excerpts.typical(members, SHOWN * (rank < _MOST_WITH_EXAMPLES))
        topics.append(Topic(name, count, count / total, *shown))
    return topics


def to_fix(
    issues: list[Issue], problems: pd.DataFrame, comments: pd.DataFrame, export: Export
) -> list[str]:
    """Rank issues by the weight of their comments, times the stars that they lose."""
    said = problems.join(comments[["stance", "severity", "risk_start"]], on="row")
    risks = said["severity"].where(said["risk_start"].astype(float) == said["start"], 0)
    weights = np.where(said["stance"] == "complaint", 1, _REMARK_WEIGHT) + _RISK_WEIGHT * risks
    weights *= 1 + np.log1p(np.nan_to_num(export.likes))[said["row"]]
    totals = weights.groupby([said["issue"], said["row"]]).max().groupby("issue").sum()
    risky = said[risks > 0].groupby("issue")["row"].nunique()
    large = [x for x in issues if x.count >= _FEWEST_TO_ACT_ON or risky.get(x.name, 0) > 1]
    costs = {x.name: max(x.star_cost, 0.1) for x in large if x.star_cost is not None}
    usual = np.median(list(costs.values())) if costs else 1
    names = [issue.name for issue in large]
    return sorted(names, key=lambda name: -totals[name] * costs.get(name, usual))[:_MOST_ADVISED]


def to_advertise(strengths: list[Issue], tally: Tally) -> list[str]:
    """Return the strengths that many praise, in topics that few complain of."""

    def is_undisputed(topic: str | None) -> bool:
        if topic is None or topic not in tally.topics:
            return topic is not None
        return tally.praise_topics[topic].sum() >= _PRAISE_PER_COMPLAINT * tally.topics[topic].sum()

    large = (strength for strength in strengths if strength.count >= _FEWEST_TO_ACT_ON)
    return [strength.name for strength in large if is_undisputed(strength.topic)][:_MOST_ADVISED]


def _largest_first(opinions: pd.DataFrame, column: str) -> list[tuple[str, pd.DataFrame]]:
    groups = [(str(name), members) for name, members in opinions.groupby(column)]
    return sorted(groups, key=lambda pair: -pair[1]["row"].nunique())


def _mean_stars(tally: Tally, marks: np.ndarray) -> float | None:
    rated = marks[np.isfinite(tally.stars)].sum()
    return float(np.nansum(tally.stars * marks) / rated) if rated >= _FEWEST_RATINGS else None

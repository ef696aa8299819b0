"""Summarising the annotated rows: counts, issues, lists, and what changed and where."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from baobian.analysis.ingest.export import Export
from baobian.analysis.issues.codebook import SIDES, Codebook
from baobian.analysis.opinions.classes import STANCES
from baobian.analysis.opinions.predictions import OPINION_KINDS, SPECIFIC
from baobian.analysis.opinions.verdicts import OUTSIDE, SET_ASIDE
from baobian.analysis.statistics.alerts import Partition, find_alerts
from baobian.analysis.statistics.periods import Unit
from baobian.analysis.statistics.rates import Rate
from baobian.analysis.statistics.tally import Tally
from baobian.analysis.summary import scorecard, trends
from baobian.analysis.summary.comparing import (
    Cohort,
    compare_latest,
    compare_since,
    warn_of_pooling,
)
from baobian.analysis.summary.examples import Excerpts
from baobian.analysis.summary.figures import Issue, Summary
from baobian.analysis.summary.incidents import find_incidents
from baobian.analysis.summary.routing import Routes
from baobian.analysis.summary.things import Things
from baobian.text.masking import presentable

# Text is feedback if this share of it names something, or is a short verdict.
_FEEDBACK_SHARE, _SHORT, _FEWEST_TO_TELL = 0.27, 10, 30
MOST_PASTED = 10


def summarise(
    sample: Cohort,
    codebook: Codebook,
    rate: Rate,
    unit: Unit | None,
    history: Cohort,
    since: np.datetime64 | None,
) -> Summary:
    """`sample` is the part of `history` from the day `since`, or else the same."""
    export, comments, opinions = sample.export, sample.comments, sample.opinions
    tally, excerpts = sample.tally, sample.excerpts
    warn_of_pooling(sample)
    is_feedback = _is_feedback(export, opinions, tally)
    if not is_feedback:
        export.warn(
            zh="这些文字大多不是对产品或服务的具体反馈，“差评”只表示情绪偏负面，问题和亮点仅供参考。",
            en="Most of this text is not specific feedback on a product or service. A “complaint” "
            "is only a negative mood, and the issues and strengths say little.",
        )
    problems, ever = (x[x["kind"].isin(SIDES["problem"])] for x in (opinions, history.opinions))
    things = Things(export, ever)
    incidents = find_incidents(history.tally, ever, history.excerpts, things, since)
    describe = partial(
        scorecard.describe_issues, codebook=codebook, export=export, tally=tally, excerpts=excerpts
    )
    rose = {incident.issue: incident.first for incident in reversed(incidents)}
    issues = describe(problems, things=things, kind="problem")
    issues = [replace(issue, since=rose.get(issue.name)) for issue in issues]
    strengths = describe(opinions[opinions["kind"] == "praise"], kind="strength")
    return Summary(
        lang=export.lang,
        sources=export.names,
        columns=export.columns,
        warnings=export.warnings,
        complaint_rate=rate,
        is_feedback=is_feedback,
        issues=issues,
        strengths=strengths,
        own_topics=_own_topics(issues, problems) if codebook.is_own_list else None,
        requests=describe(opinions[opinions["kind"] == "request"]),
        to_fix=scorecard.to_fix(issues, problems, comments, export) if is_feedback else [],
        to_advertise=scorecard.to_advertise(strengths, tally) if is_feedback else [],
        incidents=incidents,
        latest=compare_latest(sample, codebook),
        where=export.where,
        since=None if since is None else compare_since(history, since, codebook),
        **_counts(export, comments, tally),
        **_topics(opinions, tally, excerpts),
        **_queues(export, comments, opinions, excerpts, is_feedback),
        **_comparisons(export, tally, history.tally, unit, since),
    )


def describe_pasted(copies: Iterable[tuple[str, int]]) -> list[dict[str, Any]]:
    return [{"text": presentable(text)[:60], "count": count} for text, count in copies]


def _is_feedback(export: Export, opinions: pd.DataFrame, tally: Tally) -> bool:
    is_short = np.array([len(text) <= _SHORT for text in export.texts])
    telling = opinions[(opinions["specific"] >= SPECIFIC) | is_short[opinions["row"]]]
    marks = tally.rows_of(telling)[tally.counted]
    return bool(len(marks) < _FEWEST_TO_TELL or marks.mean() >= _FEEDBACK_SHARE)


def _counts(export: Export, comments: pd.DataFrame, tally: Tally) -> dict[str, Any]:
    statuses, stances = Counter(comments["status"].tolist()), Counter(comments["stance"].tolist())
    inside = comments["status"].to_numpy() != OUTSIDE
    pasted = ((export.texts[row], count) for row, count in export.pasted.items() if inside[row])
    return {
        "rows": len(comments) - statuses[OUTSIDE],
        "analysed": int(tally.counted.sum()),
        "set_aside": {status: statuses[status] for status in SET_ASIDE},
        "pasted": describe_pasted(islice(pasted, MOST_PASTED)),
        "complaints": stances["complaint"],
        "mixed": stances["mixed"],
        "stances": {stance: stances[stance] for stance in STANCES},
        "labelled": int(comments["label"][tally.counted].notna().sum()),
        "unsure": statuses["unsure"],
        "opinions": {kind: int(tally.holding(kind).sum()) for kind in OPINION_KINDS},
        "stars": scorecard.describe_stars(tally),
    }


def _topics(opinions: pd.DataFrame, tally: Tally, excerpts: Excerpts) -> dict[str, Any]:
    faults, praise = (opinions[opinions["kind"] == kind] for kind in ("complaint", "praise"))
    complaining, praising = tally.complaining, tally.praising
    specific = tally.rows_of(faults[faults["specific"] >= SPECIFIC])
    raised = opinions[opinions["kind"].isin(SIDES["problem"])].dropna(subset="issue")
    in_no_issue = complaining & ~tally.rows_of(raised)
    return {
        "bare_complaints": int((in_no_issue & ~specific).sum()),
        "scattered_complaints": int((in_no_issue & specific).sum()),
        "topics": scorecard.describe_topics(faults, int(complaining.sum()), excerpts),
        "praise_topics": scorecard.describe_topics(praise, int(praising.sum()), excerpts),
    }


def _own_topics(issues: list[Issue], problems: pd.DataFrame) -> dict[str, int]:
    sizes = problems.groupby("topic")["row"].nunique()
    totals = Counter({x.topic: int(sizes.get(x.topic, 0)) for x in issues if x.is_own and x.topic})
    return dict(totals.most_common())


def _queues(
    export: Export,
    comments: pd.DataFrame,
    opinions: pd.DataFrame,
    excerpts: Excerpts,
    is_feedback: bool,
) -> dict[str, Any]:
    routes = Routes.of(export, comments, opinions)
    return {
        "urgent": excerpts.urgent(routes.urgent),
        "urgent_reasons": dict(Counter(comments["risk"][routes.urgent]).most_common()),
        "urgent_unanswered": int((~export.answered[routes.urgent]).sum()),
        "questions": excerpts.queue(routes.questions, "question"),
        "high_rated_complaints": excerpts.queue(routes.high_rated_complaints, "complaint"),
        "low_rated_praise": excerpts.queue(routes.low_rated_praise, "praise"),
        "best_praise": excerpts.queue(routes.best_praise if is_feedback else [], "praise"),
    }


def _comparisons(
    export: Export, tally: Tally, history: Tally, unit: Unit | None, since: np.datetime64 | None
) -> dict[str, Any]:
    marks = tally.complaints, tally.topics, tally.praise_topics
    periods = trends.choose_periods(export, history.dates, history.counted, unit, since)
    spikes = []
    if periods and periods.unit == "file":
        spikes = find_alerts("spike", [Partition("file", periods.names, periods.codes)], *marks)
    breakdowns, bad_groups = trends.compare_groups(tally)
    return {
        "dates": trends.describe_dates(export, tally.counted),
        "trend": trends.trend(periods, history, tally.issues) if periods else None,
        "breakdowns": breakdowns,
        "alerts": spikes + bad_groups,
    }

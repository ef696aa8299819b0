"""The analysis from end to end."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from baobian._utils import progress
from baobian.analysis import trends
from baobian.analysis.alerts import find_bad_groups, find_spikes
from baobian.analysis.examples import Excerpts
from baobian.analysis.export import Export, Source
from baobian.analysis.masking import presentable
from baobian.analysis.periods import UNITS, Unit
from baobian.analysis.reading import Annotations, read_closely
from baobian.analysis.routing import Routes, route
from baobian.analysis.summary import Summary
from baobian.analysis.verdicts import SET_ASIDE, Verdicts, judge
from baobian.analysis.vocabulary import Vocabulary, shipped
from baobian.classifier import CommentClassifier, load
from baobian.errors import InputError
from baobian.explanation import Language


@dataclass(frozen=True)
class Analysis:
    """The `summary`, and the row-by-row results that the workbook is written from."""

    summary: Summary
    export: Export
    verdicts: Verdicts
    reading: Annotations
    routes: Routes


def analyze(
    table: Source,
    model: CommentClassifier | None = None,
    *,
    text: str | Sequence[str] | None = None,
    date: str | None = None,
    rating: str | None = None,
    by: str | Sequence[str] | None = None,
    period: Unit | None = None,
    audit: str | None = None,
    label_map: Mapping[str, str] | None = None,
    complaint: str | Sequence[Any] | None = None,
    topics: str | None = None,
    lang: Language = "zh",
) -> Analysis:
    """Find how many comments complain, about what, when and where, and which to answer first.

    Args:
        table: A path, a frame, a list of texts, or what `read_comments` gave for some files.
        model: What decides whether a comment is a complaint. By default, the built-in model.
        text, date, rating, by: Columns, recognised if left out.
        period: "day", "week" or "month". By default it is chosen from the span of the dates.
        audit: A column labelled for a random sample of the rows; `label_map` renames its labels.
        complaint: The model's labels that are complaints, if not just its negative one.
        topics: The text of a topic file, which adds to the general topics.
        lang: The language of the topics' names, and of the files written from the result.

    >>> summary = analyze(["很好吃，下次还点", "快递太慢了，差评"]).summary
    >>> summary.complaints, summary.topics[0].name
    (1, '配送物流')
    """
    for value, choices in ((period, (None, *UNITS)), (lang, ("zh", "en"))):
        if value not in choices:
            raise InputError(f"{value!r} is not one of {', '.join(filter(None, choices))}.")
    vocabulary = shipped("topics")
    if topics is not None:
        vocabulary |= Vocabulary.parse(topics)
    export = Export(
        table, text=_listed(text), date=date, rating=rating, by=_listed(by), audit=audit, lang=lang
    )

    with progress.task("Analysing", total=4) as advance:
        sentiment = load()
        verdicts = judge(export, model or sentiment, _listed(complaint), label_map)
        advance(1)
        reading = read_closely(export.texts, verdicts, vocabulary, sentiment, lang)
        advance(2)
        routes = route(verdicts, reading, export.stars, export.dates)
        examples = Excerpts(reading, export)
        summary = Summary(
            lang=lang,
            sources=export.names,
            columns=export.columns,
            warnings=export.warnings,
            **_counts(export, verdicts),
            **_topics(verdicts, reading, examples),
            **_queues(routes, reading, examples),
            dates=trends.describe_dates(export, verdicts.counted),
            **_comparisons(export, verdicts, reading, period),
        )
        advance(1)
    return Analysis(summary, export, verdicts, reading, routes)


def _counts(export: Export, verdicts: Verdicts) -> dict[str, Any]:
    statuses = Counter(verdicts.status.tolist())
    pasted = [(export.texts[row], count) for row, count in export.pasted.items()][:10]
    return {
        "rows": len(verdicts.status),
        "analysed": int(verdicts.counted.sum()),
        "set_aside": {status: statuses[status] for status in SET_ASIDE},
        "pasted": [{"text": presentable(text)[:60], "count": count} for text, count in pasted],
        "complaints": int(verdicts.complaints.sum()),
        "complaint_rate": verdicts.rate,
        "unsure": statuses["unsure"],
    }


def _topics(verdicts: Verdicts, reading: Annotations, examples: Excerpts) -> dict[str, Any]:
    opinions = reading.opinions
    complaints = set(np.flatnonzero(verdicts.complaints).tolist())
    others = set(np.flatnonzero(verdicts.counted).tolist()) - complaints
    complaining = set(opinions["row"][opinions["complains"]])
    praising = set(opinions["row"][~opinions["complains"]])
    unassigned = sorted(complaints - complaining)
    return {
        "mixed": len(complaining - complaints),
        "topics": examples.topics(complains=True, total=len(complaints | complaining)),
        "unassigned": len(unassigned),
        "unassigned_examples": examples.queue(unassigned, complains=True).examples,
        "praise_topics": examples.topics(complains=False, total=len(others | praising)),
    }


def _queues(routes: Routes, reading: Annotations, examples: Excerpts) -> dict[str, Any]:
    return {
        "urgent": examples.urgent(routes.urgent),
        "urgent_reasons": dict(Counter(reading.threats.drop_duplicates("row")["reason"])),
        "high_rated_complaints": examples.queue(routes.high_rated_complaints, complains=True),
        "low_rated_praise": examples.queue(routes.low_rated_praise, complains=False),
        "best_praise": examples.queue(routes.best_praise, complains=False),
    }


def _comparisons(
    export: Export, verdicts: Verdicts, reading: Annotations, unit: Unit | None
) -> dict[str, Any]:
    marks = verdicts.complaints, reading.marks(complains=True)
    dates = np.where(verdicts.counted, export.dates, np.datetime64("NaT", "s"))
    exact = np.where(export.dating.rough, np.datetime64("NaT", "s"), dates)
    periods = trends.choose_periods(export, dates, verdicts.counted, unit)
    splits = [trends.split_by(column, verdicts.counted) for column in export.groups]
    bad_groups = find_bad_groups(splits, *marks, reading.marks(complains=False))
    return {
        "trend": trends.trend(periods, *marks) if periods else None,
        "breakdowns": [trends.breakdown(each, *marks, bad_groups) for each in splits if each.names],
        "alerts": (find_spikes(exact, periods, *marks) if periods else []) + bad_groups,
    }


def _listed(names: Any) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)

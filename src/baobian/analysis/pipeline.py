"""The analysis from end to end: read, annotate each row, summarise."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from baobian._utils import progress
from baobian.analysis.ingest.export import Export
from baobian.analysis.ingest.sources import Source
from baobian.analysis.issues.topic_file import TopicFile
from baobian.analysis.opinions.annotating import annotate
from baobian.analysis.opinions.verdicts import Verdicts
from baobian.analysis.statistics.periods import UNITS, Unit
from baobian.analysis.summary.figures import Summary
from baobian.analysis.summary.summarising import summarise
from baobian.classifier import CommentClassifier, load, single_label
from baobian.errors import InputError
from baobian.explanation import Language


@dataclass(frozen=True, repr=False)
class Analysis:
    """What `analyze` returns.

    Attributes:
        summary: The figures, as in `summary.json`.
        comments: A row for each comment: `source_row`, `text`, `status`, `stance`, `predicted` and
            `confidence`; your own `label`, if you gave one; and for an urgent one its `risk`,
            `severity`, `risk_start` and `risk_end`.
            It has the index of the frame or series that was analysed.
        opinions: A row for each opinion: `row`, its comment's position in `comments`; `start` and
            `end` in that `text`; `kind`, `topic` and `issue`; the `confidence` in its kind, how
            `specific` it is, and its `typicality` for its issue.
        export: The rows as they were read.
    """

    summary: Summary
    comments: pd.DataFrame
    opinions: pd.DataFrame
    export: Export

    def by_position(self) -> "Analysis":
        """Return the same analysis with `comments` indexed from 0, as `opinions.row` counts."""
        return replace(self, comments=self.comments.reset_index(drop=True))

    def __repr__(self) -> str:
        return repr(self.summary).replace("Summary", "Analysis")

    def _repr_html_(self) -> str:
        return self.summary._repr_html_()


def analyze(
    table: Source,
    model: CommentClassifier | str | os.PathLike[str] | None = None,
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
    labels: Mapping[int, Any] | None = None,
    lang: Language = "zh",
) -> Analysis:
    """Find which problems customers have, since when and where, and what they praise.

    Args:
        table: A frame, a list of texts, or one or more paths or results of `read_comments`.
        model: What decides whether a comment is a complaint: a classifier, its path, or "builtin".
        text, date, rating, by: Columns, recognised if left out.
        period: "day", "week" or "month". By default it is chosen from the span of the dates.
        audit: A column labelled for a random sample of the rows; `label_map` renames its labels.
        complaint: The model's labels that are complaints, if not just its negative one.
        topics: The text of a topic file, with your own topics and corrections to issues.
        labels: Your own labels, which overrule the model, by position in `comments`.
        lang: The language of the topics' names, and of the files written from the result.

    >>> summary = analyze(["很好吃，下次还点", "快递太慢了，差评"]).summary
    >>> summary.complaints, summary.topics[0].name
    (1, '配送物流')
    """
    for value, choices in ((period, (None, *UNITS)), (lang, ("zh", "en"))):
        if value not in choices:
            raise InputError(f"{value!r} is not one of {', '.join(filter(None, choices))}.")
    own = TopicFile() if topics is None else TopicFile.parse(topics)
    classifier = single_label(load(model) if isinstance(model, str | os.PathLike | None) else model)
    export = Export(
        table, text=_listed(text), date=date, rating=rating, by=_listed(by), audit=audit, lang=lang
    )
    with progress.task("Analysing", total=6) as advance:
        verdicts = Verdicts(export, classifier, _listed(complaint), labels or {})
        advance(1)
        comments, opinions = annotate(export, verdicts, own)
        comments["label"] = pd.Series(verdicts.labels, dtype=object)
        advance(4)
        complaints = (comments["stance"] == "complaint").to_numpy()
        rate = verdicts.rate(complaints, export.audit, label_map)
        summary = summarise(export, comments, opinions, rate, period)
        advance(1)
    return Analysis(summary, comments.set_axis(export.index), opinions, export)


def _listed(names: Any) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)

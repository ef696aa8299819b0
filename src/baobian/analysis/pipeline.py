"""The analysis from end to end: read the clauses, draft a codebook, and count against it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from baobian._utils import progress
from baobian.analysis.ingest.export import Export
from baobian.analysis.ingest.sources import Source
from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import Codebook
from baobian.analysis.issues.codebook_table import read_codebook
from baobian.analysis.issues.drafting import Drafter
from baobian.analysis.issues.grouping import Grouper, MergingGrouper
from baobian.analysis.issues.naming import CandidateNamer, Namer
from baobian.analysis.issues.topic_file import with_topic_file
from baobian.analysis.issues.vectors import PhraseVectors
from baobian.analysis.opinions.clause_model import builtin_clause_model
from baobian.analysis.opinions.predictions import ClauseModel
from baobian.analysis.opinions.verdicts import Verdicts
from baobian.analysis.result import Analysis, Reading
from baobian.analysis.statistics.periods import UNITS, Unit
from baobian.classifier import CommentClassifier, load, single_label
from baobian.errors import InputError
from baobian.explanation import Language
from baobian.text import fingerprints


@dataclass(frozen=True)
class Pipeline:
    """The stages that read and group. Each can be replaced by anything with its methods.

    The built-in namer's standard names are vectors of the built-in clause model, so another clause
    model needs its own `CandidateNamer(StandardNames(...))`.
    """

    clause_model: ClauseModel = field(default_factory=builtin_clause_model)
    grouper: Grouper = field(default_factory=MergingGrouper)
    namer: Namer = field(default_factory=CandidateNamer)

    def read(self, export: Export, verdicts: Verdicts) -> Reading:
        # A risk counts even in a comment that the user's model can make nothing of.
        is_read = verdicts.counted | (verdicts.status == "unknown")
        texts = [x if read else "" for x, read in zip(export.masked, is_read, strict=True)]
        predictions = self.clause_model.read(texts)
        return Reading(export, verdicts, predictions, PhraseVectors(self.clause_model))

    def draft(self, reading: Reading, codebook: Codebook) -> Codebook:
        """Return the codebook with the issues and strengths that it lacks."""
        export, counted = reading.export, reading.verdicts.counted
        dates = np.where(counted, export.dates, np.datetime64("NaT", "s"))
        comments = fingerprints(export.texts), dates, np.where(counted, export.stars, np.nan)
        assigner = Assigner(reading.predictions, codebook, reading.embed)
        return Drafter(assigner, self.grouper, self.namer, *comments).extend(codebook)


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
    codebook: str | os.PathLike[str] | pd.DataFrame | Codebook | None = None,
    discover: bool = True,
    pipeline: Pipeline | None = None,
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
        codebook: The issues to count: a file or a frame, such as an earlier result's `codebook`.
        discover: Whether to draft the issues that the codebook lacks.
        pipeline: Other stages to read and group with.

    >>> summary = analyze(["很好吃，下次还点", "快递太慢了，差评"]).summary
    >>> summary.complaints, summary.topics[0].name
    (1, '配送物流')
    """
    for value, choices in ((period, (None, *UNITS)), (lang, ("zh", "en"))):
        if value not in choices:
            raise InputError(f"{value!r} is not one of {', '.join(filter(None, choices))}.")
    classifier = single_label(load(model) if isinstance(model, str | os.PathLike | None) else model)
    pipeline = pipeline or Pipeline()
    book = Codebook() if codebook is None else read_codebook(codebook)
    if topics is not None:
        book = with_topic_file(book, topics, pipeline.clause_model)
    export = Export(
        table, text=_listed(text), date=date, rating=rating, by=_listed(by), audit=audit, lang=lang
    )
    verdicts = Verdicts(export, classifier, _listed(complaint), labels or {})
    reading = replace(pipeline.read(export, verdicts), period=period, label_map=label_map)
    with progress.task("Counting issues"):
        return reading.count(pipeline.draft(reading, book) if discover else book)


def _listed(names: Any) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)

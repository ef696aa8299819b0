"""The analysis from end to end: read the clauses, draft a codebook, and count against it."""

import datetime
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from baobian._utils import progress
from baobian.analysis.ingest.export import Export
from baobian.analysis.ingest.narrowing import first_day
from baobian.analysis.ingest.sources import Source, read_rival
from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import Codebook
from baobian.analysis.issues.codebook_table import read_codebook
from baobian.analysis.issues.drafting import Drafter
from baobian.analysis.issues.grouping import Grouper, MergingGrouper
from baobian.analysis.issues.naming import CandidateNamer, Namer
from baobian.analysis.issues.topic_file import with_topic_file
from baobian.analysis.issues.vectors import PhraseVectors
from baobian.analysis.llm.endpoint import LLM
from baobian.analysis.opinions.clause_model import builtin_clause_model
from baobian.analysis.opinions.predictions import ClauseModel
from baobian.analysis.opinions.verdicts import Verdicts
from baobian.analysis.result import Analysis, ExportReading
from baobian.analysis.statistics.periods import UNITS, Unit
from baobian.classifier import CommentClassifier, load, single_label
from baobian.errors import InputError
from baobian.explanation import Language


@dataclass(frozen=True)
class Pipeline:
    """The stages that read and group. Each can be replaced by anything with its methods.

    The built-in namer's standard names are vectors of the built-in clause model, so another clause
    model needs its own `CandidateNamer(StandardNames(...))`.
    """

    clause_model: ClauseModel = field(default_factory=builtin_clause_model)
    grouper: Grouper = field(default_factory=MergingGrouper)
    namer: Namer = field(default_factory=CandidateNamer)

    def read(self, export: Export, verdicts: Verdicts) -> ExportReading:
        # A risk counts even in a comment that the user's model can make nothing of.
        is_read = verdicts.counted | (verdicts.status == "unknown")
        texts = [x if read else "" for x, read in zip(export.masked, is_read, strict=True)]
        predictions = self.clause_model.read(texts)
        return ExportReading(export, verdicts, predictions, PhraseVectors(self.clause_model))

    def draft(self, reading: ExportReading, codebook: Codebook) -> Codebook:
        """Return the codebook with the issues and strengths that it lacks."""
        export, counted = reading.export, reading.verdicts.counted & reading.drawn
        dates = np.where(counted, export.dates, np.datetime64("NaT", "s"))
        comments = reading.keys, dates, np.where(counted, export.stars, np.nan)
        if rival := reading.rival:
            # An issue that is drafted from one side's words would match more of that side's.
            unknown = np.full(len(rival.export.texts), np.nan)
            theirs = rival.keys, unknown.astype("M8[s]"), unknown
            both = Assigner(reading.sampled() + rival.sampled(), codebook, reading.embed)
            pooled = map(np.append, comments, theirs)
            codebook = Drafter(both, self.grouper, self.namer, *pooled).extend(codebook)
        assigner = Assigner(reading.sampled(), codebook, reading.embed)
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
    where: Mapping[str, Any] | None = None,
    against: Source | None = None,
    since: str | datetime.date | None = None,
    llm: LLM | None = None,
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
        where: A value, or a list of them, for some columns of `table`. Other rows are dropped.
        against: A rival's comments, given as `table` is, to compare with in `summary.against`.
        since: The first day to report on. Earlier rows have the status "outside", and serve only
            the trend, the incidents and `summary.since`. Those of `against` are left out.
        llm: A language model to draft the codebook and read the comments, which are sent masked.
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
    book = given = Codebook() if codebook is None else read_codebook(codebook)
    if topics is not None:
        book = with_topic_file(book, topics, pipeline.clause_model)
    read = partial(Export, text=_listed(text), date=date, rating=rating, lang=lang)
    export = read(table, by=_listed(by), audit=audit, where=where)
    verdicts = Verdicts(export, classifier, _listed(complaint), labels or {})
    if export.audit is not None:
        verdicts.read_audit(export.audit, label_map)  # a bad label is refused before the slow part
    day, rival = None if since is None else _first_day(since, export, verdicts), None
    if against is not None:
        other = read_rival(partial(read, against))
        theirs = Verdicts(other, classifier, _listed(complaint), {})
        if day is not None:
            theirs = theirs.within(other.dates >= _first_day(day, other, theirs))
        rival = pipeline.read(other, theirs)
        export.warnings += [f"[{', '.join(other.names) or 'against'}] {x}" for x in other.warnings]
    reading = pipeline.read(export, verdicts)
    reading = replace(reading, period=period, label_map=label_map, since=day, rival=rival)
    if llm:
        from baobian.analysis.llm.reader import read_by  # it needs the extra

        (reading, book), discover = read_by(llm, reading, book, discover), False
    with progress.task("Counting issues"):
        book = pipeline.draft(reading, book) if discover else book
        drafts = () if llm else book.entries[len(given.entries) :]  # an LLM's cost money
        return reading.count(replace(book, drafts=frozenset(drafts)))


def _first_day(since: Any, export: Export, verdicts: Verdicts) -> np.datetime64:
    return first_day(since, export.dates[verdicts.counted], ", ".join(export.names) or "The table")


def _listed(names: Any) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)

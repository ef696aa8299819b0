"""Analysing comments on a cluster. Each worker runs the code of one machine on its part."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from baobian.analysis import Analysis, Pipeline, pipeline as one_machine
from baobian.analysis.ingest.duplicates import PADDED, SHARED_BY, UNIQUE, sampled_shingles
from baobian.analysis.ingest.export import Export
from baobian.analysis.ingest.set_aside import is_advert
from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import SIDES, Codebook
from baobian.analysis.issues.codebook_table import read_codebook
from baobian.analysis.issues.vectors import PhraseVectors
from baobian.analysis.opinions.clause_model import BertClauseModel
from baobian.analysis.opinions.encoder import Encoder
from baobian.analysis.opinions.verdicts import Verdicts
from baobian.analysis.result import ExportReading
from baobian.analysis.risks.finding import urgency
from baobian.analysis.statistics.periods import Unit
from baobian.analysis.summary.figures import Incident
from baobian.analysis.summary.incidents import find_incidents, quoted
from baobian.analysis.summary.summarising import MOST_PASTED, describe_pasted
from baobian.analysis.summary.things import Things
from baobian.analysis.summary.totals import Totals, itemise
from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier, arguments, load, single_label
from baobian.errors import InputError
from baobian.explanation import Language
from baobian.spark import frames
from baobian.tables.batch import free_names
from baobian.tables.comments import join_texts
from baobian.text import fingerprints
from baobian.text.masking import mask
from baobian.text.placeholders import is_placeholder

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

CodebookSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Codebook

PART_ROWS = 20_000  # about this many for a task, and for the driver's sample
_URGENT_ROWS, _INCIDENT_ROWS = 1000, 50  # that the driver fetches beside its sample
_OPINION = {
    **dict.fromkeys(["start", "end"], pa.int64()),
    **dict.fromkeys(["clause", "kind", "topic", "issue", "issue_id"], pa.string()),
    **dict.fromkeys(["confidence", "specific", "typicality"], pa.float64()),
}


def opinions(
    frame: DataFrame,
    codebook: CodebookSource,
    text: str | Sequence[str] | None = None,
    *,
    lang: Language = "zh",
    pipeline: Pipeline | None = None,
) -> DataFrame:
    """Return a row for each opinion: its comment's columns, its `clause`, and `Analysis.opinions`.

    Each comment is read by itself, so a repeat is not set aside. Nothing runs until an action.

    Args:
        frame: The comments.
        codebook: The issues to look for: a file on the driver, or a pandas frame.
        text: The column of comments, or several to join. By default "text".
        lang, pipeline: As for `baobian.analyze`. A pipeline is pickled to the workers.
    """
    frames.check_frame(frame)
    frames.check_collations(frame)
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructType

    book = Codebook(read_codebook(codebook).entries)
    names, width = arguments.names_of(text) or ["text"], len(frame.columns)
    selected = frames.select(frame, names, keep=True)
    schema = StructType(selected.schema.fields[:width])
    for name, kind in _OPINION.items():
        schema.add(name, from_arrow_type(kind))

    def find(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        model = (pipeline or _worker_pipeline()).clause_model
        embed = PhraseVectors(model)
        for batch in batches:
            texts = join_texts(frames.rows_of(batch, names), names)
            pairs = zip(
                texts, _comment_model().decide(JoinedComments(texts, {})).answered, strict=True
            )
            read = model.read(
                [mask(x) if ok and not is_advert(x.strip()) else "" for x, ok in pairs]
            )
            found = Assigner(read, book, embed).opinions(book, lang)
            spans = found[["row", "start", "end"]].to_numpy().tolist()
            found["clause"] = pd.Series([texts[row][at:to] for row, at, to in spans], dtype=object)
            own = batch.take(found["row"].to_numpy(int)).columns[:width]
            added = [pa.array(found[name].tolist(), kind) for name, kind in _OPINION.items()]
            yield pa.record_batch([*own, *added], names=schema.names)

    added = free_names(_OPINION, frame.columns, str.lower)
    return selected.mapInArrow(find, schema).toDF(*frame.columns, *added)


def analyze(
    frame: DataFrame,
    *,
    text: str | Sequence[str] | None = None,
    date: str | None = None,
    rating: str | None = None,
    by: str | Sequence[str] | None = None,
    codebook: CodebookSource | None = None,
    discover: bool = True,
    period: Unit | None = None,
    lang: Language = "zh",
    pipeline: Pipeline | None = None,
) -> Analysis:
    """Draft a codebook on a sample, count every row on the cluster, and return the analysis.

    Its `summary` counts all the rows. Its `comments` and `opinions` are those of the sample, the
    most urgent comments and some of each incident's.

    Args:
        frame: The comments.
        text, date, rating, by: The only columns that are read. `text` is "text" by default.
        codebook, discover, period, lang, pipeline: As for `baobian.analyze`.
    """
    frames.check_frame(frame)
    from pyspark import StorageLevel
    from pyspark.sql import functions

    texts, groups = arguments.names_of(text) or ["text"], arguments.names_of(by) or []
    job = _Job(list(texts), date, rating, list(dict.fromkeys(groups)), lang, pipeline)
    rows = frames.select(frame, job.names).withColumn(
        "place", functions.monotonically_increasing_id()
    )
    parts = max(math.ceil(rows.count() / PART_ROWS), 1)
    rows = rows.mapInArrow(job.with_homes, rows.withColumn("home", rows["place"]).schema)
    rows = _with_templates(rows, job)
    is_drawn = f"pmod(xxhash64(home), {parts}) = 0"
    drawn = job.table(frames.collect(rows.where(is_drawn).orderBy("place").limit(2 * PART_ROWS)))
    sample = one_machine.analyze(
        drawn, **job.columns, codebook=codebook, discover=discover, period=period, pipeline=pipeline
    )
    if parts == 1:
        return sample

    schema = [f"{field.name} {field.dataType.simpleString()}" for field in rows.schema]
    schema += [f"{name} {'double' if name == 'stars' else 'string'}" for name in job.cell]
    schema += ["counts map<string, long>", "urgency double", "copies long"]
    annotate = partial(job.annotate, Codebook(sample.book.entries))
    items = rows.repartition(parts, "home").mapInArrow(annotate, ", ".join(schema))
    items.persist(StorageLevel.DISK_ONLY)
    try:
        counts = items.select(*job.cell, functions.explode("counts")).groupBy(*job.cell, "key")
        table = frames.collect(counts.agg(functions.sum("value").alias("count"))).to_pandas()
        totals = Totals(table, [x.name for x in sample.export.groups], len(sample.comments))
        none = sample.opinions[:0]
        incidents = find_incidents(
            totals, none, sample.history.excerpts, Things(sample.export, none)
        )
        evidence = _evidence(items.where(f"not {is_drawn}"), incidents).select(*rows.columns)
        copied = (
            items.where("copies > 0").orderBy(items["copies"].desc(), "place").limit(MOST_PASTED)
        )
        more, pasted = job.table(frames.collect(evidence)), frames.collect(copied.drop("counts"))
    finally:
        items.unpersist()
    wordings = join_texts(frames.rows_of(pasted.select(job.inputs), job.names), job.text)
    summary = totals.summary(sample.summary, sample.book.masked, incidents)
    summary = replace(
        summary, pasted=describe_pasted(zip(wordings, pasted["copies"].to_pylist(), strict=True))
    )
    return _with_evidence(replace(sample, summary=summary, totals=totals), drawn, more, job)


@dataclass(frozen=True)
class _Job:
    """What a worker needs to know. Its batches hold `inputs`, `place`, `home` and `template`."""

    text: list[str]
    date: str | None
    rating: str | None
    by: list[str]
    lang: Language
    pipeline: Pipeline | None

    @property
    def columns(self) -> dict:
        return {name: getattr(self, name) for name in ("text", "date", "rating", "by", "lang")}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.text, self.date, self.rating, *self.by])))

    @property
    def inputs(self) -> list[str]:
        return [f"input_{at}" for at in range(len(self.names))]

    @property
    def cell(self) -> list[str]:
        """The columns of `itemise` that counts are summed by."""
        return ["day", "stars", "version", *(f"group_{at}" for at in range(len(self.by)))]

    def table(self, rows: pa.Table) -> pd.DataFrame:
        return frames.rows_of(rows.sort_by("place").select(self.inputs), self.names).frame()

    def with_homes(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Give one `home` to the rows that could be repeats of each other, and spread the rest."""
        for batch in batches:
            rows = frames.rows_of(batch.select(self.inputs), self.names)
            texts, places = join_texts(rows, self.text), batch["place"].to_numpy()
            times = np.array(rows.texts(self.date) if self.date else [""] * len(texts), object)
            homes, lengths = fingerprints(texts), np.array(list(map(len, texts)))
            # A short text is a repeat only at the same time, and millions may have written it.
            is_short = lengths < UNIQUE
            homes[is_short] ^= pd.util.hash_array(times)[is_short]
            is_free = (is_short & (times == "")) | is_placeholder(texts) | (lengths == 0)
            homes = np.where(is_free, places, homes.view(np.int64))
            yield pa.record_batch([*batch.columns, pa.array(homes)], [*batch.schema.names, "home"])

    def shingles(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Yield the `home` of each long text, with each of its shingles."""
        for batch in batches:
            texts = join_texts(frames.rows_of(batch.select(self.inputs), self.names), self.text)
            long = np.flatnonzero([len(text) >= PADDED for text in texts])
            found = sampled_shingles([texts[row] for row in long])
            homes = batch["home"].take(long[found["text"]])
            shingles = pa.array(found["shingle"].to_numpy(np.int64))
            yield pa.record_batch([homes, shingles], ["home", "shingle"])

    def annotate(
        self, book: Codebook, batches: Iterator[pa.RecordBatch]
    ) -> Iterator[pa.RecordBatch]:
        """Analyse a partition, and add to each row what `itemise` says of it."""
        if not (held := list(batches)):
            return
        rows = pa.Table.from_batches(held).sort_by("place")
        export = Export(self.table(rows), **self.columns, templates=rows["template"].to_numpy())
        try:
            verdicts = Verdicts(export, _comment_model(), [], {})
        except InputError:  # no row of this part counts
            reasons = Counter(f"set_aside/{reason or 'unknown'}" for reason in export.set_aside)
            items = pd.DataFrame([dict.fromkeys(self.cell, "") | {"day": "NaT", "stars": np.nan}])
            items["counts"] = [{**reasons, "number/rows": reasons.total()}]
            items["urgency"] = np.nan
        else:
            part = (self.pipeline or _worker_pipeline()).read(export, verdicts).count(book)
            items = itemise(part.history, part.summary).assign(urgency=urgency(part.comments))
        items["copies"] = [export.pasted.get(row, 0) for row in items.index]
        rows = rows.take(export.index[: len(items)].to_numpy())
        kinds = {"counts": pa.map_(pa.string(), pa.int64()), "copies": pa.int64()}
        kinds |= dict.fromkeys(["stars", "urgency"], pa.float64())
        for name, cells in items.items():
            added = pa.array(cells.tolist(), kinds.get(str(name), pa.string()), from_pandas=True)
            rows = rows.append_column(name, added)
        yield from rows.to_batches()


def _with_templates(rows: DataFrame, job: _Job) -> DataFrame:
    """Find the `template` of near copies among all rows, as `Repeats` would, and make it `home`."""
    from pyspark.sql import functions

    shingles = rows.mapInArrow(job.shingles, "home long, shingle long")
    counted = shingles.join(shingles.groupBy("shingle").count(), "shingle")
    templates = counted.groupBy("home").agg(
        functions.expr(f"avg(int(count >= {SHARED_BY})) > 0.5 as is_template"),
        functions.expr("max(struct(count, shingle)).shingle as template"),
    )
    found = rows.join(templates.where("is_template"), "home", "left")
    found = found.withColumn("home", functions.coalesce("template", "home"))
    return found.select(*rows.columns, functions.expr("coalesce(template, -1) as template"))


def _evidence(items: DataFrame, incidents: list[Incident]) -> DataFrame:
    """Return the most urgent rows, and some of each incident's."""
    found = items.where("urgency > 0").orderBy(items["urgency"].desc(), "place").limit(_URGENT_ROWS)
    for incident in incidents:
        key = f"issues/{incident.issue}" if incident.issue else "rows with/complaints"
        own = items["day"].between(incident.first, incident.last) & (items["counts"][key] > 0)
        found = found.union(items.where(own).orderBy("home").limit(_INCIDENT_ROWS))
    return found.dropDuplicates(["place"])


def _with_evidence(whole: Analysis, drawn: pd.DataFrame, more: pd.DataFrame, job: _Job) -> Analysis:
    """Add comments after those of the sample, and quote the risks and incidents from both."""
    reading, summary = whole.reading, whole.summary
    export = Export(pd.concat([drawn, more], ignore_index=True), **job.columns)
    read = (job.pipeline or Pipeline()).clause_model.read(export.masked[len(whole.comments) :])
    verdicts = Verdicts(export, _comment_model(), [], {})
    reading = _Sampled(export, verdicts, reading.predictions + read, reading.embed)
    both = ExportReading.count(reading, whole.book)
    tally, excerpts = both.history.tally, both.history.excerpts
    problems, days = (
        both.opinions[both.opinions["kind"].isin(SIDES["problem"])],
        tally.dates.astype("M8[D]"),
    )

    def quote(incident: Incident) -> Incident:
        first, last = np.array([incident.first, incident.last], "M8[D]")
        marks = tally.issues.get(incident.issue or "", tally.complaints) & tally.is_exact
        marks &= (first <= days) & (days <= last)
        return quoted(incident, problems[marks[problems["row"]]], excerpts)

    whole.export.warn(
        zh=f"本报告的数字统计自全部 {summary.rows:,} 行。例句、优先解决的顺序、其他提示里的条数，"
        f"以及 comments.xlsx 里的评论，只来自其中抽取的 {len(export.texts):,} 行。",
        en=f"The figures count all {summary.rows:,} rows. The quotes, the order of what to fix, "
        "the counts in other warnings and the comments in comments.xlsx are from a sample of "
        f"{len(export.texts):,}.",
    )
    urgent = replace(both.summary.urgent, count=summary.urgent.count)
    summary = replace(summary, incidents=list(map(quote, summary.incidents)), urgent=urgent)
    return replace(both, summary=summary, totals=whole.totals)


class _Sampled(ExportReading):
    def count(self, codebook: Codebook) -> Analysis:
        raise InputError(
            "This analysis holds only a sample of its comments, so it cannot count them again. "
            "Edit its `codebook`, and give that to baobian.spark.analyze."
        )


@cache
def _worker_pipeline() -> Pipeline:
    """One thread, because Spark already runs a worker on each core."""
    return Pipeline(BertClauseModel(Encoder(threads=1)))


@cache
def _comment_model() -> CommentClassifier:
    return single_label(load()).set_params(n_jobs=1)

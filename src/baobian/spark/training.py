"""Training naive Bayes from counts summed across the partitions of a Spark DataFrame."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from baobian.base.algorithm import CommentBatch
from baobian.classifier import arguments, catalog
from baobian.classifier.drift.profile import TrainingProfile
from baobian.classifier.model import CommentClassifier, check_classes
from baobian.classifier.privacy import anonymised
from baobian.classifier.seen import SeenTexts
from baobian.errors import InputError
from baobian.spark import frames, labels
from baobian.tables.batch import Batch
from baobian.tables.comments import join_texts
from baobian.text.placeholders import is_placeholder

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from baobian.classifier.bag_of_words.model import TermPipeline
    from baobian.text.tokeniser import Tokeniser

logger = logging.getLogger(__name__)

# Past this, fingerprints are most of a model's size, and match new comments by chance.
_MAX_REMEMBERED = 10_000_000
_NO_CLASS = -1


def train(
    frame: DataFrame,
    text: str | Sequence[str] = "text",
    label: str = "label",
    *,
    settings: dict[str, Any] | None = None,
    label_map: Mapping[Any, Any] | None = None,
    min_count: int = 1,
) -> CommentClassifier:
    """Train `nb` on the cluster, giving the model that one machine would.

    Args:
        frame: Labelled comments. Empty ones, filler and unlabelled rows are left out.
        text: The column of comments, or several to join.
        label: The column of labels, whose spellings are unified.
        settings: Those of `nb`, such as `{"ngram_range": [1, 2]}`.
        label_map: Labels to rename first, such as `{1: "positive", 0: "negative"}`.
        min_count: Rarer terms are dropped on the cluster, so that the rest fit on the driver.
    """
    frames.check_frame(frame)
    from baobian._estimators.estimator import check_count  # scoring does without scikit-learn

    check_count("min_count", min_count)
    pipeline = cast("TermPipeline", catalog.build("nb", settings))
    pipeline.fit_counts(["好"], [[1]], [1])  # refuses a bad setting before the cluster is asked

    columns = arguments.names_of(text) or ["text"]
    sizes = labels.count_by_label(
        frame, columns, label, lambda rows: [0 if text else None for text in _usable(rows, columns)]
    )
    names = labels.match(sizes, None, label_map)
    classes, indices = arguments.code_labels(list(names.values()), len(names))
    class_counts = np.bincount(indices, [sizes[cell, 0] for cell in names]).astype(np.int64)
    check_classes(classes, class_counts)

    examples = _Examples(columns, label, dict(zip(names, indices.tolist(), strict=True)))
    totals = _count_terms(frame, examples, pipeline.terms.tokeniser, min_count)
    _fit(pipeline, totals, class_counts)
    model = CommentClassifier("nb", text=text, settings=settings)
    model._adopt(pipeline, classes, class_counts, _remember(frame, examples, class_counts.sum()))
    comments, truth = _sample(frame, examples, class_counts.sum())
    model.profile_ = TrainingProfile(comments.texts, classes)
    model._summarise(comments, truth)
    return model


@dataclass(frozen=True)
class _Examples:
    """Tells a worker which rows of a batch to learn from."""

    text: list[str]
    label: str
    classes: dict[Any, int]  # by label as written

    @property
    def columns(self) -> list[str]:
        return [*self.text, self.label]

    def read(self, rows: Batch) -> tuple[list[str], list[int]]:
        texts, cells = _usable(rows, self.text), rows.cells(self.label)
        kept = [row for row, text in enumerate(texts) if text and cells[row] in self.classes]
        return [texts[row] for row in kept], [self.classes[cells[row]] for row in kept]


def _usable(rows: Batch, columns: Sequence[str]) -> list[str]:
    """Return each row's comment, or "" if it is blank or the platform's filler."""
    texts = join_texts(rows, columns)
    pairs = zip(texts, is_placeholder(texts), strict=True)
    return [text if text.strip() and not filler else "" for text, filler in pairs]


def _count_terms(
    frame: DataFrame, examples: _Examples, tokeniser: Tokeniser, min_count: int
) -> pd.DataFrame:
    """Return class, term and count. A comment too short for any term gives classless tokens."""
    from pyspark.sql import Window, functions

    def terms(rows: Batch) -> frames.Counts:
        texts, classes = examples.read(rows)
        texts = anonymised(CommentBatch(texts)).texts
        counts: frames.Counts = Counter()
        for index, tokens in zip(classes, tokeniser.split(texts), strict=True):
            found = tokeniser.ngrams(tokens)
            counts.update((index if found else _NO_CLASS, term) for term in found or tokens)
        return counts

    keys = {"class": pa.int32(), "term": pa.string()}
    totals = frames.count(frame, examples.columns, terms, keys)
    if min_count > 1:
        overall = functions.sum("count").over(Window.partitionBy("term"))
        totals = totals.withColumn("overall", overall).where(f"overall >= {min_count}")
    return frames.collect(totals).to_pandas()


def _fit(pipeline: TermPipeline, totals: pd.DataFrame, class_counts: np.ndarray) -> None:
    classless = totals["class"] == _NO_CLASS
    terms = totals[~classless]
    if terms.empty:
        raise InputError(
            "The comments hold no terms: they are too short or only stop words, or min_count is "
            'too high. Check the text column, or use settings={"tokens": "characters"}.'
        )
    columns, vocabulary = pd.factorize(terms["term"], sort=True)
    term_counts = np.zeros((len(class_counts), len(vocabulary)))
    term_counts[terms["class"], columns] = terms["count"]
    pipeline.fit_counts(vocabulary.tolist(), term_counts, class_counts)
    if classless.any():  # they weigh nothing, but make a comment known
        pipeline.terms.adopt(pipeline.terms.vocabulary, seen=totals["term"][classless])


def _sample(frame: DataFrame, examples: _Examples, n_rows: int) -> tuple[CommentBatch, np.ndarray]:
    """Bring to the driver enough comments, with their classes, for the profile and the rules."""
    from baobian.classifier.rules.summarising import MOST_COUNTED_ROWS

    def labelled(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:  # on the workers, since most rows may have no label
            texts, classes = examples.read(frames.rows_of(batch, examples.columns))
            yield pa.record_batch(
                {"text": pa.array(texts, pa.string()), "class": pa.array(classes, pa.int64())}
            )

    share = min(MOST_COUNTED_ROWS / int(n_rows), 1.0)
    sampled = frames.select(frame, examples.columns).sample(fraction=share, seed=0)
    table = frames.collect(sampled.mapInArrow(labelled, "text string, class long"))
    return anonymised(CommentBatch(table["text"].to_pylist())), table["class"].to_numpy()


def _remember(frame: DataFrame, examples: _Examples, n_rows: int) -> SeenTexts:
    seen = SeenTexts([])
    if n_rows > _MAX_REMEMBERED:
        logger.warning("%d comments are too many to remember: has_seen will find none.", n_rows)
        return seen

    def marks(rows: Batch) -> frames.Counts:
        return Counter(zip(seen.marks(examples.read(rows)[0]).tolist()))

    distinct = frames.count(frame, examples.columns, marks, {"mark": pa.int64()}).select("mark")
    seen.add(frames.collect(distinct)["mark"].to_numpy().astype(np.uint32))
    return seen

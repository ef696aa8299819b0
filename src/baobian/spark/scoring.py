"""Putting a fitted model to work on a cluster."""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from baobian.base.algorithm import JoinedComments
from baobian.base.answers import Decisions
from baobian.classifier import arguments, load, single_label
from baobian.classifier.common import CommentModel
from baobian.errors import InputError
from baobian.evaluation.sample import code
from baobian.spark import frames, labels
from baobian.tables.batch import Batch, free_names
from baobian.tables.comments import join_texts

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

Model: TypeAlias = CommentModel | str | os.PathLike[str] | None


def classify(
    frame: DataFrame,
    model: Model = None,
    text: str | Sequence[str] | None = None,
    *,
    top: int = 1,
    probabilities: bool = False,
) -> DataFrame:
    """Return `frame` with `predicted`, `confidence` and `status`. Nothing runs until an action.

    A tagger's `predicted` is an array.

    Args:
        frame: The comments, and the side columns if the model has any.
        model: A fitted model, or its path on the driver. None or "builtin" is the built-in one.
        text: The column of comments, or several to join. By default the model's, or else "text".
        top: How many labels to give, as `predicted_2`, `confidence_2` and so on.
        probabilities: Add `probability_LABEL` for each class.
    """
    frames.check_frame(frame)
    frames.check_collations(frame)
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructType

    fitted = _opened(model)
    scorer, width = _Scorer(frame, fitted, text), len(frame.columns)
    classes = np.array(scorer.classes, object)

    def results_of(rows: Batch) -> dict[str, np.ndarray]:
        decisions = scorer.decide(join_texts(rows, scorer.text), rows)
        return decisions.columns(classes, top=top, probabilities=probabilities)

    label = pa.array(scorer.classes).type
    kinds = {
        "predicted": pa.list_(label) if fitted.is_multi_label else label,
        "status": pa.string(),
    }
    names = results_of(Batch({name: [] for name in scorer.columns}, ()))
    types = {name: kinds.get(name.partition("_")[0], pa.float64()) for name in names}
    selected = frames.select(frame, scorer.columns, keep=True)
    schema = StructType(selected.schema.fields[:width])
    for position, kind in enumerate(types.values()):  # a label may hold a dot or a backtick
        schema.add(f"result_{position}", from_arrow_type(kind))

    def add_results(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            columns = results_of(frames.rows_of(batch, scorer.columns))
            results = [pa.array(columns[name], types[name], from_pandas=True) for name in types]
            yield pa.record_batch([*batch.columns[:width], *results], names=schema.names)

    added = free_names(types, frame.columns, str.lower)  # to Spark, Status is status
    return selected.mapInArrow(add_results, schema).toDF(*frame.columns, *added)


def confusion_matrix(
    frame: DataFrame,
    model: Model = None,
    text: str | Sequence[str] | None = None,
    label: str = "label",
    *,
    label_map: Mapping[Any, Any] | None = None,
) -> pd.DataFrame:
    """Count the model's best guesses (columns) for each true label (rows), on the cluster.

    Rows are left out, and labels are matched to the model's, as in `baobian.evaluate`.

    Args:
        frame: Labelled comments, and the side columns if the model has any.
        model: As for `classify`.
        text: As for `classify`.
        label: The column of true labels.
        label_map: Labels to rename first, such as `{1: "positive", 0: "negative"}`.
    """
    frames.check_frame(frame)
    scorer = _Scorer(frame, single_label(_opened(model)), text)

    def guess(rows: Batch) -> list[int | None]:
        texts = join_texts(rows, scorer.text)
        guesses = zip(texts, scorer.decide(texts, rows).best.tolist(), strict=True)
        return [best if comment.strip() else None for comment, best in guesses]

    counts = labels.count_by_label(frame, scorer.columns, label, guess, len(scorer.classes))
    names = labels.match(counts, scorer.classes, label_map)
    classes, positions = code(list(names.values()), scorer.classes)
    truth = dict(zip(names, positions, strict=True))
    matrix = np.zeros((len(classes), len(classes)), np.int64)
    for (cell, best), size in counts.items():
        if cell in truth:
            matrix[truth[cell], best] += size
    return pd.DataFrame(matrix, pd.Index(classes, name="true"), pd.Index(classes, name="predicted"))


def _opened(model: Model) -> CommentModel:
    if model is None or isinstance(model, str | os.PathLike):
        model = load(model)
    if not isinstance(model, CommentModel):
        raise InputError(
            f"model must be a CommentClassifier or its path, or a tagger, not {model!r:.60}."
        )
    model._check_fitted()
    return model


class _Scorer:
    """A model on its way to the workers. It is broadcast as bytes, which each opens once."""

    def __init__(
        self, frame: DataFrame, model: CommentModel, text: str | Sequence[str] | None
    ) -> None:
        self.classes = model.classes_.tolist()
        self.text = arguments.names_of(text) or arguments.names_of(model.text) or ["text"]
        self.side = model.side_names
        self.columns = [*self.text, *self.side]
        # One thread, because Spark already runs a worker on each core.
        packed = pickle.dumps(model._portable_copy())
        context = frames.context_of(frame)  # Spark Connect cannot broadcast: tasks carry the bytes
        self.packed = context.broadcast(packed) if context else SimpleNamespace(value=packed)

    def decide(self, texts: list[str], rows: Batch) -> Decisions:
        side = {name: rows.cells(name) for name in self.side}
        return _unpack(self.packed.value).decide(JoinedComments(texts, side))


@lru_cache(maxsize=4)
def _unpack(packed: bytes) -> CommentModel:
    return pickle.loads(packed)

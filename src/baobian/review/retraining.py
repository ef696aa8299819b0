"""Adapting a model to one export from a few labels, and a fair test of whether that helped."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.review.comparing import BeforeAndAfter
from baobian.review.picking import pick_rows
from baobian.tables.parsing.labels import NEUTRAL, POSITIVE, find_class
from baobian.text import fingerprints

_UNCERTAIN, _HELD_BACK = 60, 30
_MOST_ROWS = 1000


def rows_to_review(
    model: CommentClassifier, X: JoinedComments, labelled: Collection[int] = ()
) -> dict[int, bool]:
    """Return rows to label, in order, and whether each is held back to test on.

    The test cannot use uncertain rows: they are picked for being the old model's worst, so nearly
    any new model would seem better. Its rows are random, and no other row is a copy of one. Every
    third row is a test row, so stopping early gives both kinds. Other rows that are `labelled`
    already come last.
    """
    held_back = pick_rows(model, X, min(_HELD_BACK, len(X) // 3 or 1), random=True).tolist()
    marks = fingerprints(X.texts)
    others = np.flatnonzero(~np.isin(marks, marks[held_back]))
    uncertain = others[pick_rows(model, X.take(others), _UNCERTAIN)].tolist() if len(others) else []
    places: dict[int, float] = {row: at for at, row in enumerate(uncertain)}
    places |= {row: 2 * at + 1.5 for at, row in enumerate(held_back)}
    rest = np.intersect1d(others, list(set(labelled) - places.keys())).astype(int).tolist()
    rows = [*sorted(places, key=places.__getitem__), *rest][:_MOST_ROWS]
    return {row: row in held_back for row in rows}


def as_classes(model: CommentClassifier, labels: Mapping[int, Any]) -> dict[int, Any]:
    """Return `labels` as the model's classes.

    To a model of two sides, a neutral comment is just no complaint, as it is in an audit.
    """
    classes = model.classes_.tolist()
    unlisted = {} if NEUTRAL in classes else {NEUTRAL: find_class(POSITIVE, classes)}
    return {row: unlisted.get(label, label) for row, label in labels.items()}


def adapt(
    model: CommentClassifier, X: JoinedComments, labels: Mapping[int, Any]
) -> CommentClassifier:
    """Return the model that `update` gives for the rows that have `labels`."""
    rows = sorted(labels)
    return model.update(X.take(rows), [labels[row] for row in rows])


def before_and_after(
    old: CommentClassifier, new: CommentClassifier, X: JoinedComments, labels: Mapping[int, Any]
) -> BeforeAndAfter:
    """Try both models on the rows that have `labels`."""
    return BeforeAndAfter.of(old, new, X.take(list(labels)), list(labels.values()))

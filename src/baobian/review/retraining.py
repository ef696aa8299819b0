"""Adapting a model to one export from a few labels, and a fair test of whether that helped."""

from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.evaluation.significance import mcnemar
from baobian.review.picking import pick_rows
from baobian.text import fingerprints

_UNCERTAIN, _HELD_BACK = 60, 30
_MOST_ROWS = 1000


class BeforeAndAfter(NamedTuple):
    """The true labels of some rows, and two models' answers for them."""

    truth: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @property
    def verdict(self) -> Literal["better", "worse", "unclear"]:
        """Whether the second model differs at the 5% level, by McNemar's exact test."""
        was_right, is_right = self.before == self.truth, self.after == self.truth
        if mcnemar(was_right, is_right) >= 0.05:
            return "unclear"
        return "better" if is_right.sum() > was_right.sum() else "worse"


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


def adapt(
    model: CommentClassifier, X: JoinedComments, labels: Mapping[int, Any]
) -> CommentClassifier:
    """Return the model that `train --start-from` gives for the rows that have `labels`."""
    adapted = CommentClassifier(text=model.text, side_columns=model.side_columns, start_from=model)
    rows = sorted(labels)
    return adapted.fit(X.take(rows), [labels[row] for row in rows])


def before_and_after(
    old: CommentClassifier, new: CommentClassifier, X: JoinedComments, labels: Mapping[int, Any]
) -> BeforeAndAfter:
    """Try both models on the rows that have `labels`."""
    answers = (model.predict(X.take(list(labels))).astype(object) for model in (old, new))
    return BeforeAndAfter(np.array(list(labels.values()), object), *answers)

"""Adapting a model to one export from a few labels, and a fair test of whether that helped."""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.stats import binomtest

from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.classifier.arguments import texts_of
from baobian.evaluation.intervals import proportion
from baobian.review.picking import pick_rows
from baobian.server.schemas import Label, shown
from baobian.server.upload_schemas import Accuracy, ChangedRow, RetrainingResult, ReviewRow
from baobian.text import fingerprints

_DOUBTFUL, _HELD_BACK = 60, 30
_ANCHORS, _ANCHORS_OF_EACH_CLASS, _ANCHOR_WEIGHT = 300, 5, 0.3
_SHOWN_CHARACTERS = 2000


def rows_to_review(model: CommentClassifier, X: JoinedComments) -> list[ReviewRow]:
    """Return doubtful rows to learn from, and among them random ones to test on.

    The test cannot use doubtful rows: they are picked for being the old model's worst, so nearly
    any new model would seem better. Every third row is a test row, so stopping early gives both.
    """
    texts = texts_of(X, model.text)
    held_back = pick_rows(model, X, min(_HELD_BACK, len(texts) // 3 or 1), random=True).tolist()
    others = _unlike(texts, held_back)
    doubtful = others[pick_rows(model, X.take(others), _DOUBTFUL)].tolist() if len(others) else []
    places: dict[int, float] = {row: at for at, row in enumerate(doubtful)}
    places |= {row: 2 * at + 1.5 for at, row in enumerate(held_back)}
    rows = sorted(places, key=places.__getitem__)
    decisions, classes = model.decide(X.take(rows)), model.classes_.tolist()
    return [
        ReviewRow(
            row=row,
            text=shown(texts[row], _SHOWN_CHARACTERS),
            predicted=classes[decisions.best[at]] if decisions.answered[at] else None,
            confidence=decisions.confidence[at] if decisions.answered[at] else None,
            held_back=row in held_back,
        )
        for at, row in enumerate(rows)
    ]


def adapt(
    model: CommentClassifier,
    X: JoinedComments,
    labels: Mapping[int, Label],
    held_back: Collection[int],
) -> CommentClassifier:
    """Return a new model, which has seen neither a held-back row nor a copy of one.

    A few doubtful rows may lack a whole class, and say nothing of the easy comments. So rows that
    the old model is sure of are added as anchors, under its own labels.
    """
    taught = [row for row in labels if row not in held_back]
    others = _unlike(texts_of(X, model.text), [*taught, *held_back])
    decisions = model.decide(X)
    sure = np.random.default_rng(0).permutation(others[decisions.status[others] == "ok"])
    best = decisions.best[sure]
    rare = [sure[best == code][:_ANCHORS_OF_EACH_CLASS] for code in np.unique(best)]
    anchors = np.unique(np.concatenate([sure[:_ANCHORS], *rare]))
    adapted = CommentClassifier(text=model.text, side_columns=model.side_columns, start_from=model)
    adapted.fit(
        X.take([*taught, *anchors]),
        [labels[row] for row in taught] + model.classes_[decisions.best[anchors]].tolist(),
        [1] * len(taught) + [_ANCHOR_WEIGHT] * len(anchors),
    )
    adapted.card_["model_labelled_rows"] = len(anchors)
    return adapted


def before_and_after(
    old: CommentClassifier,
    new: CommentClassifier,
    X: JoinedComments,
    labels: Mapping[int, Label],
    held_back: Collection[int],
) -> RetrainingResult:
    rows = [row for row in labels if row in held_back]
    tested, truth = X.take(rows), np.array([labels[row] for row in rows], object)
    before, after = (model.predict(tested).astype(object) for model in (old, new))
    was_right, is_right = before == truth, after == truth
    fixed, broken = int((is_right & ~was_right).sum()), int((was_right & ~is_right).sum())
    differs = fixed != broken and binomtest(fixed, fixed + broken).pvalue < 0.05
    compared = zip(texts_of(tested, old.text), truth, before, after, strict=True)
    return RetrainingResult(
        trained_on=len(labels) - len(rows),
        held_back=len(rows),
        before=_accuracy(was_right),
        after=_accuracy(is_right),
        verdict="unclear" if not differs else "better" if fixed > broken else "worse",
        changed=[
            ChangedRow(text=shown(text, _SHOWN_CHARACTERS), label=label, before=first, after=second)
            for text, label, first, second in compared
            if first != second
        ],
    )


def _accuracy(is_right: np.ndarray) -> Accuracy:
    low, high = proportion(is_right.sum(), len(is_right))
    return Accuracy(right=int(is_right.sum()), low=low, high=high)


def _unlike(texts: list[str], rows: list[int]) -> np.ndarray:
    """Return the rows that are neither among `rows` nor a copy of one."""
    marks = fingerprints(texts)
    return np.flatnonzero(~np.isin(marks, marks[rows]))

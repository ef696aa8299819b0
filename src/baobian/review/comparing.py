"""Whether an update helped, on rows that neither model was trained on."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from baobian._utils.folds import split
from baobian._utils.logs import silenced
from baobian._utils.memo import embedding_once
from baobian._utils.progress import track
from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.classifier.update.sample_bias import FEWEST_ROWS, Sampling
from baobian.evaluation.significance import mcnemar
from baobian.tables.parsing.labels import find_class
from baobian.text import fingerprints

FEWEST_OF_CLASS = 5  # rows, to say anything of it

_FOLDS, _FOLDS_FOR_RECALL = 3, 5
_TOLERATED_LOSS = 0.005  # of accuracy: on a large file, even less is significant


class BeforeAndAfter(NamedTuple):
    """The true labels of some rows, and two models' answers for them."""

    truth: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @classmethod
    def of(
        cls,
        old: CommentClassifier,
        new: CommentClassifier,
        X: JoinedComments,
        labels: Sequence[Any],
    ) -> Self:
        """Try both models on `X`. Labels and answers are spelled as `new` spells them."""
        columns = labels, old.predict(X).tolist(), new.predict(X).tolist()
        return cls(*(_spelled(column, new) for column in columns))

    def found(self, label: Any) -> np.ndarray:
        """Return, for each row that truly has `label`, whether the second model gives it."""
        return np.asarray(self.after[self.truth == label] == label)

    @property
    def accuracies(self) -> tuple[float, float]:
        return float(np.mean(self.before == self.truth)), float(np.mean(self.after == self.truth))

    @property
    def verdict(self) -> Literal["better", "worse", "unclear"]:
        """Whether the second model differs at the 5% level, by McNemar's exact test."""
        was_right, is_right = self.before == self.truth, self.after == self.truth
        if mcnemar(was_right, is_right) >= 0.05:
            return "unclear"
        return "better" if is_right.sum() > was_right.sum() else "worse"

    @property
    def is_clearly_worse(self) -> bool:
        before, after = self.accuracies
        return self.verdict == "worse" and before - after > _TOLERATED_LOSS


@embedding_once()
def cross_validate(
    old: CommentClassifier, new: CommentClassifier, X: JoinedComments, labels: Sequence[Any]
) -> BeforeAndAfter | None:
    """Repeat the update of `old` into `new` on folds of its rows, if those are a fair sample.

    Otherwise there is nothing to measure on: of rows picked for being its mistakes, `old` gets
    none right, and any change would look like a gain.
    """
    marks, unseen = fingerprints(X.texts), ~old.has_seen(X)
    if new.card_.get("sampling") != Sampling.FAIR or len(set(marks[unseen])) < FEWEST_ROWS:
        return None
    return _in_folds(old, new, X, labels, unseen, _FOLDS)


@embedding_once()
def added_recalls(
    old: CommentClassifier,
    new: CommentClassifier,
    X: JoinedComments,
    labels: Sequence[Any],
    trial: BeforeAndAfter | None,
) -> dict[Any, np.ndarray]:
    """Return, for each class that `new` adds, which of its rows are found when not taught.

    They are those of `trial` if it has enough, or else the update's own, cross-validated: however
    the rows were picked, those of a new class are a sample of it.
    """
    truth, marks = _spelled(labels, new), fingerprints(X.texts)
    added = [label for label in new.classes_.tolist() if find_class(label, old.classes_) is None]
    found = {label: trial.found(label) for label in added} if trial else {}
    unmeasured = [
        label
        for label in added
        if len(found.get(label, ())) < FEWEST_OF_CLASS <= len(set(marks[truth == label]))
    ]
    if unmeasured:
        folds = _in_folds(old, new, X, labels, np.ones(len(X), bool), _FOLDS_FOR_RECALL)
        found |= {label: folds.found(label) for label in unmeasured}
    return {label: hits for label, hits in found.items() if len(hits) >= FEWEST_OF_CLASS}


def _in_folds(
    old: CommentClassifier,
    new: CommentClassifier,
    X: JoinedComments,
    labels: Sequence[Any],
    scored: np.ndarray,
    n_folds: int,
) -> BeforeAndAfter:
    truth, spelled_as_old = _spelled(labels, new), _spelled(labels, old)
    parts = []
    with silenced("baobian.classifier"):  # the update has given its warnings
        classes = np.unique(truth, return_inverse=True)[1]
        folds = list(split(classes, fingerprints(X.texts), n_folds, 0))
        for taught, held in track(folds, "Cross-validating"):
            model, held = old.update(X.take(taught), spelled_as_old[taught]), held[scored[held]]
            parts.append(BeforeAndAfter.of(old, model, X.take(held), truth[held].tolist()))
    return BeforeAndAfter(*map(np.concatenate, zip(*parts, strict=True)))


def _spelled(labels: Sequence[Any], model: CommentClassifier) -> np.ndarray:
    found = {label: find_class(label, model.classes_.tolist()) for label in set(labels)}
    return np.array([label if found[label] is None else found[label] for label in labels], object)

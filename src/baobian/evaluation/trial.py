"""Getting a model's answers for labelled rows, as it stands or by cross-validation."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone

from baobian._utils import folds, progress
from baobian._utils.logs import silenced
from baobian._utils.memo import time_without_memo
from baobian.base.algorithm import JoinedComments
from baobian.base.answers import Decisions
from baobian.classifier import CommentClassifier, CommentTagger
from baobian.errors import InputError
from baobian.evaluation import cautions
from baobian.evaluation.outcomes import Outcomes
from baobian.evaluation.sample import LabelledRows

Model = TypeVar("Model", CommentClassifier, CommentTagger)


@dataclass(frozen=True)
class Part:
    """A fitted model and its answers for some rows of the sample."""

    model: CommentClassifier
    rows: np.ndarray
    decisions: Decisions
    train_seconds: float | None
    predict_seconds: float


class Trial:
    """Gathers the answers part by part, so that only one fold's model is held at a time."""

    def __init__(self, sample: LabelledRows) -> None:
        self.sample = sample
        self.probabilities = np.zeros((len(sample), len(sample.labels)), order="F")
        self.predicted = np.zeros(len(sample), dtype=np.int64)
        self.status = np.zeros(len(sample), dtype=object)
        self.seen = np.zeros(len(sample), dtype=bool)
        self.learned = np.zeros(len(sample.labels), dtype=bool)
        self.can_fold = False  # whether folds could measure a fitted model instead

    def run(self, model: CommentClassifier, cv: int | None, random_state: int) -> Iterator[Part]:
        """Score a fitted model, or with `cv` folds, a fresh one like it for each."""
        sample = self.sample
        if cv is None:
            self.can_fold = not _has_lost_start(model)
            yield self.score(model, np.arange(len(sample)))
            return
        if _has_lost_start(model):
            raise InputError.of("folds_unlike_model")
        splits = list(folds.split(sample.truth, sample.duplicates, cv, random_state))
        for training, test in progress.track(splits, "Cross-validating"):
            if len(np.unique(sample.truth[training])) < 2:
                raise InputError.of("fold_of_one_class", label=sample.labels_of(training)[0])
            fitted, seconds = train(model, sample, training)
            yield self.score(fitted, test, seconds)

    def score(
        self, model: CommentClassifier, rows: np.ndarray, train_seconds: float | None = None
    ) -> Part:
        comments = self.sample.comments_for(model, rows)
        started = time_without_memo()
        decisions = model.decide(comments)
        seconds = time_without_memo() - started
        # A fold's model may lack a rare class, or have more from the model that it started from.
        own, labels = model.classes_.tolist(), self.sample.labels
        is_shared = np.array([label in labels for label in own])
        columns = np.array([labels.index(label) for label in own if label in labels])
        decisions = decisions if is_shared.all() else _among(decisions, is_shared)
        self.probabilities[np.ix_(rows, columns)] = decisions.probabilities
        self.predicted[rows], self.status[rows] = columns[decisions.best], decisions.status
        self.seen[rows], self.learned[columns] = model.has_seen(comments), True
        return Part(model, rows, decisions, train_seconds, seconds)

    def outcomes(self) -> Outcomes:
        scores = {int(index): self.probabilities[:, index] for index in self.learned.nonzero()[0]}
        confidence = self.probabilities[np.arange(len(self.sample)), self.predicted]
        labels, truth = self.sample.labels, self.sample.truth
        return Outcomes(labels, truth, self.predicted, scores, confidence, self.status)

    def cautions(self) -> list[cautions.Caution]:
        return [
            *cautions.about_training(self.seen, self.sample.texts, self.can_fold),
            *cautions.about_classes("unknown_class", self.sample.labels, ~self.learned),
        ]


def check_trained_on(model: CommentClassifier | CommentTagger, sample: LabelledRows) -> None:
    """Refuse to let folds of `sample` stand for a model that learned from other rows."""
    seen = int(model.has_seen(JoinedComments(sample.texts)).sum())
    if seen < len(sample) / 2:
        raise InputError.of("folds_of_other_rows", seen=seen, rows=len(sample))


def _has_lost_start(model: CommentClassifier) -> bool:
    """Whether it was updated or adapted from a model that a clone of it would not start from."""
    return "started_from" in getattr(model, "card_", ()) and model.start_from is None


def _among(decisions: Decisions, classes: np.ndarray) -> Decisions:
    """Decide again, with only the marked `classes` to choose from."""
    probabilities = decisions.probabilities[:, classes]
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return Decisions(probabilities.argmax(1), probabilities.max(1), decisions.status, probabilities)


def train(model: Model, sample: LabelledRows, rows: np.ndarray) -> tuple[Model, float]:
    """Return a fresh model like `model`, trained on `rows`, and the processor time that took."""
    comments, labels = sample.comments_for(model, rows), sample.labels_of(rows)
    # What `fit` remarks on, such as a class of one row, would be said of each fold in turn.
    # Our own warnings say it once, of the whole sample.
    with silenced("baobian.classifier"):
        started = time.process_time()
        return clone(model).fit(comments, labels), time.process_time() - started


def is_fitted(model: Any) -> bool:
    if not isinstance(model, CommentClassifier | CommentTagger):
        raise InputError(
            f"Expected a CommentClassifier, but got {model!r:.40}. Open a saved one with "
            "baobian.load, or give another system's output to "
            "baobian.evaluation.evaluate_predictions."
        )
    return hasattr(model, "classes_")


def classes_of(model: CommentClassifier | CommentTagger) -> list[Any]:
    if not is_fitted(model):
        raise InputError("This model is not trained. Call fit, or cross-validate it with cv=5.")
    return list(model.classes_.tolist())

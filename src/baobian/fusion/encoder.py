"""A frozen sentence encoder as a source of scores: two linear models over its vectors.

Logistic regression is the better of them on clean labels. Linear discriminant analysis (LDA) goes
by each class's mean, which wrong labels hardly move. The stacker weighs the two.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from baobian._utils.progress import long_task, track
from baobian.base.algorithm import CommentBatch
from baobian.fusion.embedding import Encoder
from baobian.fusion.sources import Attribution, CrossFitting, Feature, Target
from baobian.fusion.streams import Streams

_LOGISTIC_SHRINKAGE, _LDA_SHRINKAGE = 0.3, 0.1  # added to each variance, in mean variances
_C = 1.0  # for whitened vectors of about unit length
_LDA_TEMPERATURE = 3.0  # LDA is overconfident, and the stacker shrinks all weights alike


@dataclass(eq=False)
class EncoderSource:
    """`weights` is (dimensions and then the bias, outputs, scores)."""

    prior: ClassVar = np.array([0.3, 0.3])
    features: ClassVar[list[Feature]] = []  # so that the tree is the same with and without it

    encoder: Encoder
    weights: np.ndarray = field(default_factory=lambda: np.empty((0, 0, 0)))

    def fit(self, comments: CommentBatch, streams: Streams, training: CrossFitting) -> np.ndarray:
        vectors, tasks = self.encoder.embed(comments.texts, long_task), training.tasks

        def learn(rows: Any) -> np.ndarray:
            parts = [
                _learn(vectors[rows], classes[rows], classes.max() + 1, training.weights[rows])
                for classes in tasks
            ]
            return np.concatenate(parts, axis=1, dtype=np.float32)

        folds = track(training.folds, "Training on the vectors")
        held_out = [_apply(learn(seen), vectors[held]) for seen, held in folds]
        self.weights = learn(slice(None))
        return np.concatenate(held_out)

    def score(self, comments: CommentBatch, streams: Streams) -> tuple[np.ndarray, bool]:
        return _apply(self.weights, self.encoder.embed(comments.texts)), False

    def attribute(
        self, comment: CommentBatch, streams: Streams, target: Target, weights: np.ndarray
    ) -> Attribution:
        """A vector stands for the whole comment, so its weight is not split."""
        scores = self.score(comment, streams)[0][0, target.output]
        return Attribution(encoder=float(target.sign * weights @ scores))

    def takes(self, n_outputs: int) -> bool:
        """Whether its weights fit the encoder, and a model with this many outputs."""
        return self.weights.shape == (len(self.encoder.probe) + 1, n_outputs, len(self.prior))


def _apply(weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.tensordot(vectors, weights[:-1], 1) + weights[-1]


def _learn(
    vectors: np.ndarray, classes: np.ndarray, n_classes: int, weights: np.ndarray
) -> np.ndarray:
    """Return `EncoderSource.weights` for one task. A class that has no row gets the mean's."""
    present, classes = np.unique(classes, return_inverse=True)
    centre = np.average(vectors, axis=0, weights=weights).astype(np.float32)
    models = np.zeros((len(centre) + 1, max(n_classes, 2), 2))
    if len(present) > 1:
        own = np.dstack([fit(vectors - centre, classes, weights) for fit in (_logistic, _lda)])
        own[-1] -= np.tensordot(centre, own[:-1], 1)
        models[:, present] = own - own.mean(axis=1, keepdims=True)
    return np.diff(models, axis=1) if n_classes <= 2 else models


def _logistic(centred: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    whitening = _whitening(centred, weights, _LOGISTIC_SHRINKAGE * _variance(centred))
    model = LogisticRegression(C=_C / centred.shape[1], tol=1e-3, max_iter=1000)
    model.fit(centred @ whitening, classes, weights)
    learned = np.vstack([whitening @ model.coef_.T, model.intercept_])
    return learned if learned.shape[1] > 1 else np.pad(learned, [(0, 0), (1, 0)])


def _lda(centred: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sums = np.zeros((classes.max() + 1, centred.shape[1]), np.float32)
    np.add.at(sums, classes, centred * weights[:, None].astype(np.float32))
    means = sums / np.bincount(classes, weights)[:, None].astype(np.float32)
    whitening = _whitening(centred - means[classes], weights, _LDA_SHRINKAGE * _variance(centred))
    means = means @ whitening
    return np.vstack([whitening @ means.T, -(means**2).sum(axis=1) / 2]) / _LDA_TEMPERATURE


def _variance(centred: np.ndarray) -> float:
    """Return the mean variance, raised while there are too few rows to estimate a covariance."""
    n_rows, n_dimensions = centred.shape
    return (float(np.mean(centred**2)) + 1e-9) * (1 + 10 * n_dimensions / n_rows)


def _whitening(deviations: np.ndarray, weights: np.ndarray, shrinkage: float) -> np.ndarray:
    scaled = deviations * np.sqrt(weights / weights.sum(), dtype=np.float32)[:, None]
    variances, axes = np.linalg.eigh(scaled.T @ scaled)
    return axes / np.sqrt(variances.clip(min=0) + np.float32(shrinkage))

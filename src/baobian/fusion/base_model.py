"""A model trained earlier, as one more source of scores for a new one."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from baobian.base.algorithm import Algorithm, CommentBatch
from baobian.fusion.phrases import spread
from baobian.fusion.sources import Attribution, CrossFitting, Feature, Target
from baobian.fusion.streams import Streams

_PRIOR_ROWS, _NEVER = 0.1, 1e-4


@dataclass(eq=False)
class BaseModelSource:
    """The base model's classes need not be the new ones, nor as many, nor named alike."""

    prior: ClassVar = np.ones(1)
    features: ClassVar = [Feature("base model", (0, 0))]

    model: Algorithm
    uses_side_columns: bool
    transition_matrix: np.ndarray  # P(new class | base class); all zero until it is known

    def fit(self, comments: CommentBatch, streams: Streams, training: CrossFitting) -> np.ndarray:
        base = self.model.score(self._view(comments)).probabilities
        if not self.transition_matrix.any():
            self.transition_matrix = _estimate_transitions(base, training.classes, training.weights)
        return self._log_odds(base)[np.concatenate([held for _, held in training.folds])]

    def score(self, comments: CommentBatch, streams: Streams) -> tuple[np.ndarray, np.ndarray]:
        base, known = self.model.score(self._view(comments))
        return self._log_odds(base), known

    def attribute(
        self, comment: CommentBatch, streams: Streams, target: Target, weights: np.ndarray
    ) -> Attribution:
        closest = np.argmax(self.transition_matrix, axis=0)[[target.label]]
        labels = range(len(self.transition_matrix))
        (base,) = self.model.explain(self._view(comment), closest, labels, "en")
        characters = weights[0] * spread(base.phrases, streams.characters.origins)
        encoder = base.encoder_weight and float(weights[0]) * base.encoder_weight
        return Attribution(characters, encoder=encoder)

    def _log_odds(self, base: np.ndarray) -> np.ndarray:
        logs = np.log(base @ self.transition_matrix + _NEVER, dtype=np.float32)
        logs = np.diff(logs) if logs.shape[1] == 2 else logs - logs.mean(axis=1, keepdims=True)
        return logs[..., None]

    def _view(self, comments: CommentBatch) -> CommentBatch:
        return comments if self.uses_side_columns else replace(comments, side=None)


def _estimate_transitions(base: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By EM: each row's base class is hidden."""
    memberships = np.eye(classes.max() + 1)[classes] * weights[:, None]
    responsibilities = base
    for _ in range(20):
        counts = responsibilities.T @ memberships + _PRIOR_ROWS
        transitions = counts / counts.sum(axis=1, keepdims=True)
        responsibilities = base * transitions.T[classes]
        responsibilities /= responsibilities.sum(axis=1, keepdims=True)
    return transitions

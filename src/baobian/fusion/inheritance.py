"""A model trained earlier, as one more score for a new one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from baobian.base.algorithm import Algorithm, CommentBatch

_PRIOR_ROWS, _NEVER = 0.1, 1e-4


@dataclass(eq=False)
class Inheritance:
    """The earlier model's classes need not be the new ones, nor as many, nor named alike."""

    model: Algorithm
    uses_side_columns: bool
    translation: np.ndarray  # P(new class | earlier class); all zero until it is known

    def fit(self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray) -> Self:
        """Unless given, estimate the translation by EM: each row's earlier class is hidden."""
        if self.translation.any():
            return self
        earlier = self.model.score(self.view(comments)).probabilities
        memberships = np.eye(classes.max() + 1)[classes] * weights[:, None]
        blame = earlier
        for _ in range(20):
            counts = blame.T @ memberships + _PRIOR_ROWS
            self.translation = counts / counts.sum(axis=1, keepdims=True)
            blame = earlier * self.translation.T[classes]
            blame /= blame.sum(axis=1, keepdims=True)
        return self

    def scores(self, comments: CommentBatch) -> tuple[np.ndarray, np.ndarray]:
        """Return (comments, outputs, 1) log-odds, and which comments the earlier model knows."""
        earlier, known = self.model.score(self.view(comments))
        logs = np.log(earlier @ self.translation + _NEVER, dtype=np.float32)
        logs = np.diff(logs) if logs.shape[1] == 2 else logs - logs.mean(axis=1, keepdims=True)
        return logs[..., None], known

    def pull(self, comment: CommentBatch, towards: int, origins: np.ndarray) -> np.ndarray:
        """Spread the earlier model's phrases over the characters of one comment."""
        closest = np.argmax(self.translation, axis=0)[[towards]]
        labels = range(len(self.translation))
        pull = np.zeros(len(origins))
        for phrase in self.model.explain(self.view(comment), closest, labels, "en")[0].phrases:
            inside = 1 + np.flatnonzero((phrase.start <= origins[1:]) & (origins[1:] < phrase.end))
            pull[inside] += phrase.weight / max(len(inside), 1)
        return pull

    def view(self, comments: CommentBatch) -> CommentBatch:
        return comments if self.uses_side_columns else CommentBatch(comments.texts)

"""What `CommentClassifier` asks of an algorithm, and what it hands over."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np

from baobian.explanation import Evidence, Language, Rule

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class CommentBatch:
    """Raw texts, with the side columns of the same rows if the model uses any.

    A side column is float (numbers, and dates as days since 1970) or object (strings), with NaN
    or None in its gaps, and is of the same kind when predicting as it was in training.
    """

    texts: list[str]
    side: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray | slice) -> CommentBatch:
        side = None if self.side is None else self.side.iloc[rows].reset_index(drop=True)
        texts = self.texts[rows] if isinstance(rows, slice) else [self.texts[row] for row in rows]
        return CommentBatch(texts, side)


class Scores(NamedTuple):
    probabilities: np.ndarray  # (comments, classes)
    known: np.ndarray  # (comments,) whether it holds anything that was seen in training


class Decisions(NamedTuple):
    """What `classify` returns, as arrays and with a best guess for every row."""

    best: np.ndarray  # indices into `classes_`
    confidence: np.ndarray
    status: np.ndarray
    probabilities: np.ndarray

    @property
    def answered(self) -> np.ndarray:
        """The rows that `classify` gives a label."""
        return (self.status == "ok") | (self.status == "unsure")


class Algorithm(Protocol):
    """Classes are numbered from 0, and each has at least one training row."""

    def fit(self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray) -> Self: ...

    def score(self, comments: CommentBatch) -> Scores: ...

    def explain(
        self, comments: CommentBatch, predicted: np.ndarray, labels: Sequence[Any], lang: Language
    ) -> list[Evidence]:
        """Return each comment's evidence, weighed towards its `predicted` class."""

    def rules(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        """Return the rules, or none if the algorithm has no tree."""

    def match_rules(self, comments: CommentBatch) -> np.ndarray:
        """Return the index of the rule that decides each comment, or -1 where no one rule does."""

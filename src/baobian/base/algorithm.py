"""What `CommentClassifier` asks of an algorithm, and what it hands over."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np

from baobian.explanation import Evidence, Language, Rule

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class JoinedComments:
    """Comments whose text columns are joined already. A model takes them in place of a frame.

    Attributes:
        texts: A comment for each row.
        side: The cells of each side column as the user typed them, under the model's name for
            the column. When predicting, one that is left out counts as missing.
        is_raw: Whether replies and quotations have yet to be cut from the texts.
    """

    texts: list[str]
    side: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    is_raw: bool = False

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int] | np.ndarray) -> JoinedComments:
        """Return the rows at these positions."""
        side = {name: [cells[row] for row in rows] for name, cells in self.side.items()}
        return JoinedComments([self.texts[row] for row in rows], side, self.is_raw)

    @classmethod
    def concatenate(cls, parts: Iterable[JoinedComments]) -> Self:
        """Put parts end to end. One that lacks a side column has gaps in it."""
        parts = list(parts)
        side = {
            name: [cell for part in parts for cell in part.side.get(name, [None] * len(part))]
            for name in dict.fromkeys(name for part in parts for name in part.side)
        }
        return cls([text for part in parts for text in part.texts], side)


@dataclass(frozen=True)
class CommentBatch:
    """Raw texts, with the side columns of the same rows if the model uses any.

    A side column is float (numbers, and dates as days since 1970) or object (strings), with NaN
    or None in its gaps, and is of the same kind when predicting as it was in training.

    `encoder_share` is the share of such comments that an encoder is to be asked about, if that is
    not the one that the model was trained with.
    """

    texts: list[str]
    side: pd.DataFrame | None = None
    encoder_share: float | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray | slice) -> CommentBatch:
        side = None if self.side is None else self.side.iloc[rows].reset_index(drop=True)
        texts = self.texts[rows] if isinstance(rows, slice) else [self.texts[row] for row in rows]
        return CommentBatch(texts, side, self.encoder_share)


class Scores(NamedTuple):
    probabilities: np.ndarray  # (comments, classes)
    known: np.ndarray  # (comments,) whether it holds anything that was seen in training


class Algorithm(Protocol):
    """What scores and explains comments. Classes are numbered from 0."""

    def score(self, comments: CommentBatch) -> Scores: ...

    def explain(
        self, comments: CommentBatch, predicted: np.ndarray, labels: Sequence[Any], lang: Language
    ) -> list[Evidence]:
        """Return each comment's evidence but its rule, weighed towards its `predicted` class."""

    def rules(self, labels: Sequence[Any], lang: Language) -> list[Rule]:
        """Return the rules, or none if the algorithm has no tree."""

    def match_rules(self, comments: CommentBatch) -> np.ndarray:
        """Return the index of the rule that decides each comment, or -1 where no one rule does."""


class Learner(Algorithm, Protocol):
    """An algorithm that is trained from nothing. Each class has at least one training row."""

    def fit(self, comments: CommentBatch, classes: np.ndarray, weights: np.ndarray) -> Self: ...

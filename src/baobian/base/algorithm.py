"""What `CommentClassifier` asks of an algorithm, and what it hands over."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np

from baobian.base.answers import as_rows, blank_unanswered, is_answered, probability_columns
from baobian.errors import InputError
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


class Decisions(NamedTuple):
    """What `classify` returns, as arrays and with a best guess for every row."""

    best: np.ndarray  # indices into `classes_`
    confidence: np.ndarray
    status: np.ndarray
    probabilities: np.ndarray

    @property
    def answered(self) -> np.ndarray:
        """The rows that `classify` gives a label."""
        return is_answered(self.status)

    def ranked(self, top: int) -> np.ndarray:
        """Return each row's `top` classes, or all: `best`, then the others by probability."""
        merit = self.probabilities.copy()
        merit[np.arange(len(merit)), self.best] = np.inf  # tuning may name a less probable class
        return np.argsort(-merit, axis=1, kind="stable")[:, :top]

    def columns(
        self,
        classes: np.ndarray,
        blank: float | None = np.nan,
        *,
        top: int = 1,
        probabilities: bool = False,
        decimals: int | None = None,
    ) -> dict[str, np.ndarray]:
        """Return `predicted`, `confidence` and `status`, as users are shown them.

        Args:
            classes: The model's `classes_`.
            blank: The confidence of a row that is not answered, whose label is None.
            top: How many labels to give, as `predicted_2`, `confidence_2` and so on.
            probabilities: Add `probability_LABEL` for each class.
            decimals: What to round to. By default nothing is rounded.
        """
        if not isinstance(top, int | np.integer) or top < 1:
            raise InputError(f"top must be a whole number from 1 up, not {top!r}.")
        names = classes.astype(object)
        columns = {
            "predicted": names[self.best],
            "confidence": self.confidence,
            "status": self.status,
        }
        if top > 1:
            for rank, indices in enumerate(self.ranked(top).T[1:], start=2):
                own = self.probabilities[np.arange(len(indices)), indices]
                columns |= {f"predicted_{rank}": names[indices], f"confidence_{rank}": own}
        if probabilities:
            columns |= probability_columns(classes, self.probabilities)
        return blank_unanswered(columns, blank, decimals)

    def rows(
        self, classes: np.ndarray, *, top: int = 1, probabilities: bool = False
    ) -> list[dict[str, Any]]:
        """Return `columns` as a dictionary for each comment, with None for a blank.

        Here the probabilities are one more dictionary, as in an `Explanation`.
        """
        columns = self.columns(classes, None, top=top)
        return as_rows(columns, classes, self.probabilities if probabilities else None)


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

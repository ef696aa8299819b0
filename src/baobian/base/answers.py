"""A classifier's or a tagger's answers, and how they are laid out for users."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from baobian.errors import InputError

Columns = dict[str, np.ndarray]


class Answers(ABC):
    """What `classify` returns, as arrays and with a best guess for every row."""

    confidence: np.ndarray
    status: np.ndarray
    probabilities: np.ndarray

    @property
    def answered(self) -> np.ndarray:
        """The rows that `classify` gives a label."""
        return (self.status == "ok") | (self.status == "unsure")

    def columns(
        self,
        classes: np.ndarray,
        blank: float | None = np.nan,
        *,
        top: int = 1,
        probabilities: bool = False,
        decimals: int | None = None,
    ) -> Columns:
        """Return `predicted`, `confidence` and `status`, as users are shown them.

        Args:
            classes: The model's `classes_`.
            blank: The confidence of a row that is not answered, whose label is None.
            top: How many labels to give, as `predicted_2`, `confidence_2` and so on.
            probabilities: Add `probability_LABEL` for each class.
            decimals: What to round to. By default nothing is rounded.
        """
        columns, answered = self._columns(classes, top), self.answered
        if probabilities:
            for label, own in zip(classes, self.probabilities.T, strict=True):
                columns[f"probability_{label}"] = own

        def shown(values: np.ndarray) -> np.ndarray:
            if values.dtype == object:
                return np.where(answered, values, np.array(None))
            values = values.astype(np.float64)
            values = values if decimals is None else values.round(decimals)
            return np.where(answered, values, np.array(blank))

        return {name: own if name == "status" else shown(own) for name, own in columns.items()}

    def rows(
        self, classes: np.ndarray, *, top: int = 1, probabilities: bool = False
    ) -> list[dict[str, Any]]:
        """Return `columns` as a dictionary for each comment, with None for a blank.

        Here the probabilities are one more dictionary, as in an `Explanation`.
        """
        cells = {name: own.tolist() for name, own in self.columns(classes, None, top=top).items()}
        if probabilities:
            labels, each = classes.tolist(), self.probabilities.tolist()
            cells["probabilities"] = [dict(zip(labels, own, strict=True)) for own in each]
        return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]

    @abstractmethod
    def _columns(self, classes: np.ndarray, top: int) -> Columns:
        """Return the labels, their confidence and the status, even of rows with no answer."""


@dataclass(frozen=True, eq=False)
class Decisions(Answers):
    """A classifier's answers: one class a row."""

    best: np.ndarray  # indices into `classes_`
    confidence: np.ndarray
    status: np.ndarray
    probabilities: np.ndarray

    def ranked(self, top: int) -> np.ndarray:
        """Return each row's `top` classes, or all: `best`, then the others by probability."""
        merit = self.probabilities.copy()
        merit[np.arange(len(merit)), self.best] = np.inf  # tuning may name a less probable class
        return np.argsort(-merit, axis=1, kind="stable")[:, :top]

    def _columns(self, classes: np.ndarray, top: int) -> Columns:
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
        return columns


@dataclass(frozen=True, eq=False)
class TagDecisions(Answers):
    """A tagger's answers: a list of labels a row, the likeliest first, which may be empty."""

    given: np.ndarray  # (rows, labels) of bool
    confidence: np.ndarray
    status: np.ndarray
    probabilities: np.ndarray

    def lists(self, classes: np.ndarray) -> list[list[Any]]:
        """Return each row's labels, as `classes` name them."""
        rows, labels = self.given.nonzero()
        order = np.lexsort((-self.probabilities[rows, labels], rows))
        lists: list[list[Any]] = [[] for _ in self.given]
        for row, name in zip(rows[order].tolist(), classes[labels[order]].tolist(), strict=True):
            lists[row].append(name)
        return lists

    def _columns(self, classes: np.ndarray, top: int) -> Columns:
        if top != 1:
            raise InputError.of("top_of_tagger")
        predicted = np.fromiter(self.lists(classes), object, len(self.given))
        return {"predicted": predicted, "confidence": self.confidence, "status": self.status}

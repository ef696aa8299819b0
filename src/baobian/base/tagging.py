"""From a probability for each label to a set of labels."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from baobian.base.answers import as_rows, blank_unanswered, is_answered, probability_columns
from baobian.base.decision import UNSURE_BELOW_WITH_TWO_CLASSES
from baobian.errors import InputError

_LOWEST_DEFAULT = 0.2


@dataclass(frozen=True)
class LabelThresholds:
    """How a tagger turns probabilities into labels.

    Attributes:
        thresholds: For each label, the probability from which it is given.
        fallbacks: A comment that reaches no threshold still gets its likeliest label, if that is
            one of these.

    >>> point = LabelThresholds((0.5, 0.5), fallbacks=(0,))
    >>> point.decide(np.array([[0.9, 0.8], [0.4, 0.1], [0.1, 0.2]]))[0].tolist()
    [[True, True], [True, False], [False, False]]
    """

    thresholds: tuple[float, ...] = ()
    fallbacks: tuple[int, ...] = ()

    @classmethod
    def for_f1(cls, probabilities: np.ndarray, tags: np.ndarray, *, at_least_one: bool) -> Self:
        """Return one threshold for all labels, from held-out rows and their true `tags`.

        For calibrated probabilities, the best F1 is had at a threshold of half that F1 (Lipton et
        al. 2014). This carries less noise than a search for each label.
        """
        threshold, n_labels = 0.5, tags.shape[1]
        for _ in range(3):
            given = probabilities >= threshold
            half = (given & tags).sum() / max(given.sum() + tags.sum(), 1)
            threshold = max(round(float(half), 2), _LOWEST_DEFAULT)
        return cls((threshold,) * n_labels, tuple(range(n_labels)) * at_least_one)

    def with_thresholds(self, moved: dict[int, float]) -> Self:
        """Return these with some moved. Such a label is given exactly from its threshold up."""
        thresholds = tuple(moved.get(label, old) for label, old in enumerate(self.thresholds))
        return type(self)(thresholds, tuple(each for each in self.fallbacks if each not in moved))

    def decide(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return (rows, labels) of bool, each row's confidence, and whether it is unsure.

        The confidence is the probability that the row's most doubtful yes or no is right.
        """
        given, likeliest = probabilities >= self.thresholds, probabilities.argmax(axis=1)
        bare = np.flatnonzero(~given.any(axis=1) & np.isin(likeliest, self.fallbacks))
        given[bare, likeliest[bare]] = True
        confidence = np.where(given, probabilities, 1 - probabilities).min(axis=1)
        return given, confidence, confidence < UNSURE_BELOW_WITH_TWO_CLASSES


class TagDecisions(NamedTuple):
    """A tagger's `Decisions`. Where those have a label, these have a list, the likeliest first."""

    given: np.ndarray  # (rows, labels) of bool
    confidence: np.ndarray
    status: np.ndarray
    probabilities: np.ndarray

    @property
    def answered(self) -> np.ndarray:
        return is_answered(self.status)

    def lists(self, classes: np.ndarray) -> list[list[Any]]:
        """Return each row's labels, as `classes` name them."""
        rows, labels = self.given.nonzero()
        order = np.lexsort((-self.probabilities[rows, labels], rows))
        lists: list[list[Any]] = [[] for _ in self.given]
        for row, name in zip(rows[order].tolist(), classes[labels[order]].tolist(), strict=True):
            lists[row].append(name)
        return lists

    def columns(
        self,
        classes: np.ndarray,
        blank: float | None = np.nan,
        *,
        top: int = 1,
        probabilities: bool = False,
        decimals: int | None = None,
    ) -> dict[str, np.ndarray]:
        """As `Decisions.columns`. A row with no label has [], and one not answered has None."""
        if top != 1:
            raise InputError.of("top_of_tagger")
        predicted = np.fromiter(self.lists(classes), object, len(self.given))
        columns = {"predicted": predicted, "confidence": self.confidence, "status": self.status}
        if probabilities:
            columns |= probability_columns(classes, self.probabilities)
        return blank_unanswered(columns, blank, decimals)

    def rows(
        self, classes: np.ndarray, *, top: int = 1, probabilities: bool = False
    ) -> list[dict[str, Any]]:
        """As `Decisions.rows`."""
        columns = self.columns(classes, None, top=top)
        return as_rows(columns, classes, self.probabilities if probabilities else None)

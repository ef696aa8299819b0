"""From a probability for each label to a set of labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from baobian.base.decision import UNSURE_BELOW_WITH_TWO_CLASSES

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

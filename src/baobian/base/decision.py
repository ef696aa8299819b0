"""From probabilities to a decision: which class to name, and when to say "unsure"."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

UNSURE_BELOW_WITH_TWO_CLASSES = 0.7
UNSURE_BELOW_WITH_MORE_CLASSES = 0.5

_TINY = 1e-300


@dataclass(frozen=True)
class OperatingPoint:
    """How a model turns probabilities into labels. The default names the most probable class.

    Attributes:
        class_weights: What each class's probability is multiplied by, before all else, where the
            classes are met in other proportions than the model learned (Saerens et al. 2002).
        costs: The cost of predicting each class (column) for each true class (row). The class
            with the lowest expected cost is named (Elkan 2001).
        thresholds: The probability from which a class is named. Of the classes that reach theirs,
            the one with the highest ratio of probability to threshold wins. If none does, a class
            without a threshold is named, or failing that the one that comes nearest.
        unsure_below: The confidence under which a decision is unsure, in place of the default.
        sure_from: The confidence that a class needs to be sure: a reject option (Chow 1970).
            Such a class never loses a row by missing its threshold.

    >>> best, confidence, unsure = OperatingPoint(thresholds={0: 0.2}).decide(
    ...     np.array([[0.25, 0.75], [0.1, 0.9]])
    ... )
    >>> best.tolist(), confidence.tolist(), unsure.tolist()
    ([0, 1], [0.25, 0.9], [True, False])
    """

    class_weights: tuple[float, ...] | None = None
    costs: tuple[tuple[float, ...], ...] | None = None
    thresholds: Mapping[int, float] = field(default_factory=dict)
    unsure_below: float | None = None
    sure_from: Mapping[int, float] = field(default_factory=dict)

    @property
    def moves_labels(self) -> bool:
        """Whether it may name another class than the algorithm's likeliest."""
        return bool(self.class_weights or self.costs or self.thresholds)

    def rejecting(self, classes: Collection[int], unmoved: Collection[int] = ()) -> Self:
        """Return this point, under which a row that misses the threshold of `classes` is unsure.

        Those of them that are `unmoved` also stop taking rows from likelier classes.
        """
        kept = {index: least for index, least in self.thresholds.items() if index not in unmoved}
        sure_from = {index: self.thresholds.get(index, 0.0) for index in classes}
        return replace(self, thresholds=kept, sure_from=sure_from)

    def adjust(self, probabilities: np.ndarray) -> np.ndarray:
        """Return an algorithm's probabilities as they stand at the prevalence tuned for."""
        if self.class_weights is None:
            return probabilities
        weighted = probabilities * self.class_weights
        return weighted / weighted.sum(axis=1, keepdims=True)

    def decide(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's class, that class's probability, and whether it is unsure.

        `probabilities` are the algorithm's own, (rows, classes), not yet adjusted.
        """
        probabilities = self.adjust(probabilities)
        merit = probabilities if self.costs is None else -(probabilities @ self.costs)
        best = merit.argmax(axis=1)
        if self.thresholds:
            stays = np.isin(best, list(self.sure_from))
            best = _by_thresholds(probabilities, self.thresholds, merit, stays)
        confidence = probabilities[np.arange(len(best)), best]
        unsure = confidence < self.confidence_needed(probabilities.shape[1])
        for index, least in self.sure_from.items():
            unsure |= (best == index) & (confidence < least)
        return best, confidence, unsure

    def confidence_needed(self, n_classes: int) -> float:
        """Return the confidence under which a decision is unsure."""
        if self.unsure_below is not None:
            return self.unsure_below
        return UNSURE_BELOW_WITH_TWO_CLASSES if n_classes <= 2 else UNSURE_BELOW_WITH_MORE_CLASSES

    def for_classes(self, old: Sequence[Any], new: Sequence[Any]) -> Self:
        """Return this point for a model with the classes `new`, which include all of `old`.

        An added class keeps its probability, and missing it costs 1. Taking an old class for it
        costs as much as that class's dearest mistake, or it would be a cheap way out.

        >>> OperatingPoint(thresholds={1: 0.2}).for_classes(["b", "c"], ["a", "b", "c"]).thresholds
        {2: 0.2}
        """
        places = [list(new).index(label) for label in old]
        moved: dict[str, Any] = {}
        if self.class_weights is not None:
            weights = np.ones(len(new))
            weights[places] = self.class_weights
            moved["class_weights"] = tuple(weights.tolist())
        if self.costs is not None:
            costs = 1 - np.eye(len(new))
            costs[places] = np.max(self.costs, axis=1, keepdims=True)
            costs[np.ix_(places, places)] = self.costs
            moved["costs"] = tuple(map(tuple, costs.tolist()))
        for name in ("thresholds", "sure_from"):
            moved[name] = {places[index]: least for index, least in getattr(self, name).items()}
        return replace(self, **moved)


def threshold_ratios(probabilities: np.ndarray, thresholds: Mapping[int, float]) -> np.ndarray:
    """Return each probability as a multiple of its threshold: (rows, classes that have one)."""
    own = probabilities[:, list(thresholds)].astype(np.float64)
    return (own + _TINY) / (np.array(list(thresholds.values())) + _TINY)  # 0 reaches 0


def _by_thresholds(
    probabilities: np.ndarray, thresholds: Mapping[int, float], merit: np.ndarray, stays: np.ndarray
) -> np.ndarray:
    classes = np.array(list(thresholds))
    leader = classes[threshold_ratios(probabilities, thresholds).argmax(axis=1)]
    reached = np.any([probabilities[:, at] >= least for at, least in thresholds.items()], axis=0)
    others = merit.copy()
    others[:, classes] = -np.inf
    otherwise = leader if len(classes) == merit.shape[1] else others.argmax(axis=1)
    return np.select([reached, stays], [leader, merit.argmax(axis=1)], otherwise)

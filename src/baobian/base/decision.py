"""From probabilities to a decision: which class to name, and when to say "unsure"."""

from dataclasses import dataclass

import numpy as np

UNSURE_BELOW_WITH_TWO_CLASSES = 0.7
UNSURE_BELOW_WITH_MORE_CLASSES = 0.5


@dataclass(frozen=True)
class OperatingPoint:
    """How a model turns probabilities into labels. The default names the most probable class.

    Attributes:
        class_weights: What each class's probability is multiplied by, before all else, where the
            classes are met in other proportions than the model learned (Saerens et al. 2002).
        costs: The cost of predicting each class (column) for each true class (row). The class
            with the lowest expected cost is named (Elkan 2001).
        target: A class that is named exactly when its probability reaches `threshold`.
        threshold: See `target`.
        unsure_below: The confidence under which a decision is unsure, in place of the default.

    >>> best, confidence, unsure = OperatingPoint(target=0, threshold=0.2).decide(
    ...     np.array([[0.25, 0.75], [0.1, 0.9]])
    ... )
    >>> best.tolist(), confidence.tolist(), unsure.tolist()
    ([0, 1], [0.25, 0.9], [True, False])
    """

    class_weights: tuple[float, ...] | None = None
    costs: tuple[tuple[float, ...], ...] | None = None
    target: int | None = None
    threshold: float = 0.5
    unsure_below: float | None = None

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
        if self.target is not None:
            reached = probabilities[:, self.target] >= self.threshold
            merit = merit.copy()
            merit[:, self.target] = np.where(reached, np.inf, -np.inf)
        best = merit.argmax(axis=1)
        confidence = probabilities[np.arange(len(best)), best]
        return best, confidence, confidence < self.confidence_needed(probabilities.shape[1])

    def confidence_needed(self, n_classes: int) -> float:
        """Return the confidence under which a decision is unsure."""
        if self.unsure_below is not None:
            return self.unsure_below
        return UNSURE_BELOW_WITH_TWO_CLASSES if n_classes <= 2 else UNSURE_BELOW_WITH_MORE_CLASSES

"""Naive Bayes without the columns that would make it count the same evidence twice."""

import numpy as np

from baobian._estimators.estimator import Dataset, check_positive
from baobian.bayes.information import Information, check_width
from baobian.bayes.naive import NaiveBayesClassifier


class DecorrelatedBayesClassifier(NaiveBayesClassifier):
    """Starts from all columns, and removes each that another largely implies.

    After Zheng, Webb, Suraweera and Zhu 2012, "Subsumption resolution", applied to whole columns.

    A column goes if one that stays, and that tells at least as much about the class, accounts for
    `threshold` of its entropy. At 1, only copies and generalisations go, as a province does beside
    its city. `columns_` holds those that stay.

    Args:
        alpha: above 0, added to every count, those of the classes included. 1 is Laplace's rule.
        threshold: above 0 and at most 1.

    >>> X = [["浙江", "杭州"], ["浙江", "宁波"], ["江苏", "南京"]]
    >>> DecorrelatedBayesClassifier().fit(X, ["好评", "差评", "好评"]).columns_.tolist()
    [1]
    """

    discretise = True

    def __init__(self, alpha: float = 1.0, threshold: float = 0.7) -> None:
        self.alpha = alpha
        self.threshold = threshold

    def _choose_columns(self, data: Dataset) -> np.ndarray:
        check_positive("threshold", self.threshold, most=1)
        check_width(data)
        information = Information(data)
        shared = information.between_columns(given_class=False)
        entropies = shared.diagonal()
        kept: list[int] = []
        # Of two that tell as much, the finer comes first, since only it can imply the other.
        for column in np.lexsort((-entropies, -information.with_class())):
            if np.all(shared[column, kept] < self.threshold * entropies[column] - 1e-9):
                kept.append(column)
        return np.sort(kept)

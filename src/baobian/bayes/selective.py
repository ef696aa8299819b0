"""Naive Bayes on a few columns that tell much and repeat little."""

import numpy as np

from baobian._estimators.estimator import Dataset, check_count
from baobian.bayes.information import Information, check_width, integer_codes
from baobian.bayes.naive import NaiveBayesClassifier


class SelectiveBayesClassifier(NaiveBayesClassifier):
    """Picks columns greedily by mutual information (Xu Guangmei et al. 2008).

    The next column is the one with the most information about the class, less its mean
    information about those already picked (Peng, Long and Ding 2005).

    `columns_` holds those picked.

    Args:
        alpha: above 0, added to every count, those of the classes included. 1 is Laplace's rule.
        n_columns: how many to pick, or None for as many as give the best leave-one-out accuracy.

    >>> X = [["晴", "准时"], ["雨", "准时"], ["晴", "超时"], ["雨", "超时"]]
    >>> SelectiveBayesClassifier().fit(X, ["好评", "好评", "差评", "差评"]).columns_.tolist()
    [1]
    """

    discretise = True

    def __init__(self, alpha: float = 1.0, n_columns: int | None = None) -> None:
        self.alpha = alpha
        self.n_columns = n_columns

    def _choose_columns(self, data: Dataset) -> np.ndarray:
        check_width(data)
        order = _greedy_order(Information(data))
        if self.n_columns is None:
            return order[: self._left_out_accuracies(data, order).argmax() + 1]
        check_count("n_columns", self.n_columns)
        return order[: self.n_columns]

    def _left_out_accuracies(self, data: Dataset, order: np.ndarray) -> np.ndarray:
        """Return the accuracy after each column, with every row taken out of its own counts."""
        classes, sizes, alpha = data.classes, data.schema.sizes, self.alpha
        rows = np.arange(len(classes))
        own = np.minimum(data.weights, 1)  # a row of weight 3 is three rows, of which one leaves
        scores = np.tile(np.log(data.class_counts + alpha), (len(rows), 1))
        scores[rows, classes] = np.log(data.class_counts[classes] - own + alpha)
        accuracies = []
        for codes, size in zip(integer_codes(data.cells)[order], sizes[order], strict=True):
            counts = np.full((size + 1, data.n_classes), float(alpha))
            np.add.at(counts, (codes, classes), data.weights)
            totals = counts[:-1].sum(axis=0)
            logs = np.log(counts / totals)
            logs[-1] = 0
            known = np.flatnonzero(codes >= 0)
            truth, leaving = classes[known], own[known]
            terms = logs[codes]
            left = (counts[codes[known], truth] - leaving) / (totals[truth] - leaving)
            terms[known, truth] = np.log(left)
            scores += terms
            accuracies.append(np.average(scores.argmax(axis=1) == classes, weights=data.weights))
        return np.round(accuracies, 9)


def _greedy_order(information: Information) -> np.ndarray:
    relevance = information.with_class()
    shared = information.between_columns(given_class=False)
    # A constant column repeats nothing, which would put it ahead of those that tell something.
    relevance[relevance <= 0] = -shared.max() - 1
    redundancy = np.zeros(len(relevance))
    order: list[int] = []
    for picked in range(len(relevance)):
        order.append(int((relevance - redundancy / max(picked, 1)).argmax()))
        redundancy += shared[order[-1]]
        relevance[order[-1]] = -np.inf
    return np.array(order)

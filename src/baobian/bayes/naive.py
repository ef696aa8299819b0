"""Naive Bayes for tables."""

from itertools import chain

import numpy as np

from baobian._estimators.additive import AdditiveClassifier, log_shares
from baobian._estimators.columns import Cells
from baobian._estimators.estimator import Dataset, check_choice, check_positive
from baobian.bayes.discretiser import Discretiser
from baobian.bayes.likelihoods import Frequencies, Normals


class NaiveBayesClassifier(AdditiveClassifier):
    """Treats the columns as independent within each class. A missing cell is left out.

    Args:
        alpha: above 0, added to every count, those of the classes included. 1 is Laplace's rule.
            With many small classes and many columns, try 0.1.
        discretise: whether to cut numbers into intervals by MDL, or take them as normal in a class.

    >>> X = [["准时", 25], ["准时", 30], ["超时", 80], [None, 95]]
    >>> model = NaiveBayesClassifier().fit(X, ["好评", "好评", "差评", "差评"])
    >>> model.predict([["超时", None], [None, 28]]).tolist()
    ['差评', '好评']
    """

    def __init__(self, alpha: float = 1.0, discretise: bool = False) -> None:
        self.alpha = alpha
        self.discretise = discretise

    def _choose_columns(self, data: Dataset) -> np.ndarray:
        return np.arange(data.schema.n_columns)

    def _fit(self, data: Dataset) -> None:
        check_positive("alpha", self.alpha)
        check_choice("discretise", self.discretise, (True, False))
        self.discretiser_ = Discretiser.of(data) if self.discretise else Discretiser({})
        data = self.discretiser_.apply(data)
        self.columns_ = self._choose_columns(data)
        nominal = data.schema.sizes[self.columns_] > 0
        self.log_prior_ = log_shares(data.class_counts, self.alpha)
        self.frequencies_ = Frequencies.of(data, self.columns_[nominal], self.alpha)
        self.normals_ = Normals.of(data, self.columns_[~nominal])

    def _scores(self, cells: Cells) -> np.ndarray:
        cells = self.discretiser_.transform(cells)
        scores = self.log_prior_ + self.frequencies_.scores(cells)
        return sum((logs for _, logs in self.normals_.terms(cells)), start=scores)

    def _terms(self, cells: Cells, classes: np.ndarray) -> np.ndarray:
        cells = self.discretiser_.transform(cells)
        terms = np.zeros(cells.shape)
        for column, logs in chain(self.frequencies_.terms(cells), self.normals_.terms(cells)):
            terms[:, column] = logs[np.arange(len(classes)), classes]
        return terms

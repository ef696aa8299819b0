"""Complement naive Bayes, for text whose classes differ much in size."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from baobian._estimators.additive import class_totals, log_shares
from baobian._estimators.calibration import inverse_temperature, merge_copies
from baobian._estimators.columns import Cells, Schema
from baobian._estimators.estimator import Dataset, check_choice, check_positive
from baobian.bayes.multinomial import CountClassifier


class ComplementBayesClassifier(CountClassifier):
    """Picks the class whose complement, all the other classes together, fits a text worst.

    After Rennie et al. 2003, "Tackling the poor assumptions of naive Bayes text classifiers", and
    Du Xuan 2014, 基于加权补集的朴素贝叶斯文本分类算法研究.

    The scores only rank the classes, so they are calibrated on held-out rows.

    Args:
        alpha: above 0, added to every count, those of the classes included. 1 is Laplace's rule.
        weigh_terms: whether to turn counts into log frequency times IDF, at unit length.
        normalise: whether to give each class's weights the same total.

    >>> counts = [[2, 0, 1], [1, 0, 0], [0, 3, 1]]  # of 好吃, 太慢 and 外卖
    >>> model = ComplementBayesClassifier().fit(counts, ["好评", "好评", "差评"])
    >>> model.predict([[0, 1, 1]]).tolist()
    ['差评']
    """

    def __init__(
        self, alpha: float = 1.0, weigh_terms: bool = True, normalise: bool = True
    ) -> None:
        self.alpha = alpha
        self.weigh_terms = weigh_terms
        self.normalise = normalise

    def _fit(self, data: Dataset) -> None:
        check_positive("alpha", self.alpha)
        check_choice("weigh_terms", self.weigh_terms, (True, False))
        check_choice("normalise", self.normalise, (True, False))
        data = merge_copies(data)
        used = super()._features(data.cells, data.schema) > 0
        # Smoothed, so that a term in every row, or in none, keeps a finite weight above zero.
        self.idf_ = 1 + np.log((1 + data.weights.sum()) / (1 + data.weights @ used))
        features = replace(data, cells=self._features(data.cells, data.schema))
        factor = inverse_temperature(
            features, lambda training, cells: cells @ self._weights(training).T
        )
        self.coef_ = factor * self._weights(features)
        self.intercept_ = np.where(data.class_counts > 0, 0.0, -np.inf)

    def _features(self, cells: Cells, schema: Schema) -> sparse.csr_array:
        counts = super()._features(cells, schema)
        if not self.weigh_terms:
            return counts
        counts.data = np.log1p(counts.data) * self.idf_[counts.indices]
        return normalize(counts)

    def _weights(self, features: Dataset) -> np.ndarray:
        totals = class_totals(
            features.cells, features.classes, features.weights, features.n_classes
        )
        weights = -log_shares(totals.sum(axis=0) - totals, self.alpha)
        return normalize(weights, norm="l1") if self.normalise else weights

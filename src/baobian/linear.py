"""scikit-learn's linear SVM and logistic regression, kept as plain arrays once fitted."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from baobian._estimators.additive import LinearClassifier
from baobian._estimators.calibration import inverse_temperature, merge_copies
from baobian._estimators.columns import Cells, Schema, each_column
from baobian._estimators.estimator import Dataset, check_positive


class _SolvedClassifier(LinearClassifier):
    """Puts the columns on one scale, and leaves the coefficients to a scikit-learn solver.

    A numeric column that is mostly not zero is standardised, so a gap in it stands for its mean.
    The others stay sparse, and are only shrunk until a typical entry is at most 1. Sparse columns
    that lie within 0 and 1, such as TF-IDF weights, are on one scale already and are left alone.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _solver(self) -> Any:
        raise NotImplementedError

    def _inverse_temperature(self, features: Dataset) -> float:
        return 1.0

    def _fit(self, data: Dataset) -> None:
        check_positive("C", self.C)
        data = merge_copies(data)
        self._measure_columns(data)
        features = replace(data, cells=self._features(data.cells, data.schema))
        coefficients, intercepts = self._solve(features)
        factor = self._inverse_temperature(features)
        self.coef_, self.intercept_ = factor * coefficients, factor * intercepts

    def _measure_columns(self, data: Dataset) -> None:
        cells = sparse.csr_array(data.cells)
        numeric = data.schema.sizes == 0
        self.means_ = np.zeros(len(numeric))
        self.scales_ = np.where(numeric, np.maximum(_typical_entries(cells, data.weights), 1), 1)
        full = np.bincount(cells.indices, minlength=len(numeric)) > len(data.classes) / 2
        if sparse.issparse(data.cells):
            beyond = ~((cells.data >= 0) & (cells.data <= 1))
            full &= np.bincount(cells.indices[beyond], minlength=len(numeric)) > 0
        columns = np.flatnonzero(numeric & full)
        for column, numbers in zip(columns, each_column(cells[:, columns]), strict=True):
            known = ~np.isnan(numbers)
            if known.any() and np.ptp(numbers[known]) > 0:
                mean = np.average(numbers[known], weights=data.weights[known])
                variance = np.average((numbers[known] - mean) ** 2, weights=data.weights[known])
                self.means_[column], self.scales_[column] = mean, np.sqrt(variance) or 1.0

    def _features(self, cells: Cells, schema: Schema) -> sparse.csr_array:
        ones = sparse.csr_array(np.ones((cells.shape[0], 1)))
        scaled = sparse.csr_array(cells) - ones @ sparse.csr_array(self.means_[None])
        scaled.data /= self.scales_[scaled.indices]
        return super()._features(scaled, schema)

    def _solve(self, features: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Return coefficients and intercepts for every class, even one that has no rows."""
        cells = sparse.csr_array(features.cells)
        coefficients = np.zeros((features.n_classes, cells.shape[1]))
        intercepts = np.where(features.class_counts > 0, 0.0, -np.inf)
        if np.count_nonzero(features.class_counts) > 1:
            # liblinear takes only 32-bit indices.
            cells.indices, cells.indptr = np.int32(cells.indices), np.int32(cells.indptr)
            solver = self._solver().fit(cells, features.classes, features.weights)
            scored = solver.classes_[-len(solver.coef_) :]  # of two classes, only the second
            coefficients[scored], intercepts[scored] = solver.coef_, solver.intercept_
        return coefficients, intercepts


class LogisticClassifier(_SolvedClassifier):
    """Multinomial logistic regression. A smaller `C` shrinks the coefficients more.

    >>> model = LogisticClassifier().fit([["准时", 20], ["超时", 90]], ["好评", "差评"])
    >>> model.predict([["超时", None]]).tolist()
    ['差评']
    """

    def _solver(self) -> LogisticRegression:
        # L-BFGS would keep some twenty copies of the coefficients: gigabytes, for many classes.
        return LogisticRegression(C=self.C, solver="newton-cg")


class SVMClassifier(_SolvedClassifier):
    """A linear support vector machine for each class, calibrated on held-out rows.

    >>> model = SVMClassifier().fit([["准时", 20], ["超时", 90]], ["好评", "差评"])
    >>> model.predict([["超时", None]]).tolist()
    ['差评']
    """

    def _solver(self) -> LinearSVC:
        return LinearSVC(C=self.C, random_state=0)

    def _inverse_temperature(self, features: Dataset) -> float:
        def score(training: Dataset, cells: Cells) -> np.ndarray:
            coefficients, intercepts = self._solve(training)
            return cells @ coefficients.T + intercepts

        return inverse_temperature(features, score)


def _typical_entries(cells: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Return the root mean square of each column's entries, leaving out zeros and gaps."""
    entries = np.nan_to_num(cells.data)
    weights = np.repeat(weights, np.diff(cells.indptr)) * (entries != 0)
    used = np.bincount(cells.indices, weights, cells.shape[1])
    squares = np.bincount(cells.indices, weights * entries**2, cells.shape[1])
    return np.sqrt(squares / np.where(used > 0, used, 1))

"""Classifiers whose log-probabilities are a sum over columns, and so can be taken apart."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from baobian._estimators.columns import Cells, Schema, each_column
from baobian._estimators.estimator import TableClassifier


class AdditiveClassifier(TableClassifier):
    """A subclass writes `_scores`, and `_terms`, the part of a score that each column gave."""

    def predict_proba_coded(self, cells: Cells) -> np.ndarray:
        return softmax(self._scores(cells), axis=1)

    def contributions(self, X: Any, towards: Any = None) -> Cells:
        """Return how far each cell moved its row towards a class, as (rows, columns).

        The figures are log odds against the strongest other class.

        Args:
            X: A table with the columns that `fit` was given.
            towards: An index into `classes_` for each row. By default, the predicted class.
        """
        return self.contributions_coded(self.encode(X), towards)

    def contributions_coded(self, cells: Cells, towards: Any = None) -> Cells:
        """As `contributions`, on the `cells` that `encode` returns."""
        scores = self._scores(cells)
        rows = np.arange(len(scores))
        towards = scores.argmax(axis=1) if towards is None else np.broadcast_to(towards, rows.shape)
        scores[rows, towards] = -np.inf
        return self._terms(cells, towards) - self._terms(cells, scores.argmax(axis=1))

    def _scores(self, cells: Cells) -> np.ndarray:
        """Return (rows, classes) log-probabilities, up to a constant for each row."""
        raise NotImplementedError

    def _terms(self, cells: Cells, classes: np.ndarray) -> Cells:
        """Return (rows, columns): what each column adds to the score of the row's given class."""
        raise NotImplementedError


class LinearClassifier(AdditiveClassifier):
    """Scores are `features @ coef_.T + intercept_`.

    A numeric column is one feature, and a nominal column is one for each of its values.
    """

    coef_: np.ndarray  # (classes, features)
    intercept_: np.ndarray  # (classes,)

    def _features(self, cells: Cells, schema: Schema) -> sparse.csr_array:
        """Return the numeric columns, then an indicator of each nominal value. A gap is 0."""
        features = sparse.csr_array(cells, copy=True)
        features.data[np.isnan(features.data)] = 0
        if schema.values:
            sizes = schema.sizes
            nominal = np.flatnonzero(sizes)
            indicators = map(_indicators, each_column(cells[:, nominal]), sizes[nominal])
            features = sparse.hstack([features[:, sizes == 0], *indicators], format="csr")
        return features

    def _scores(self, cells: Cells) -> np.ndarray:
        return self._features(cells, self.schema_) @ self.coef_.T + self.intercept_

    def _terms(self, cells: Cells, classes: np.ndarray) -> Cells:
        sizes = self.schema_.sizes
        columns = np.append(np.flatnonzero(sizes == 0), np.repeat(np.arange(len(sizes)), sizes))
        features = self._features(cells, self.schema_).tocoo()
        products = features.data * self.coef_[classes[features.row], features.col]
        terms = sparse.csr_array((products, (features.row, columns[features.col])), cells.shape)
        return terms if sparse.issparse(cells) else terms.toarray()


def class_totals(
    features: sparse.csr_array, classes: np.ndarray, weights: np.ndarray, n_classes: int
) -> np.ndarray:
    """Return the weighted sum of each class's rows, as (classes, features)."""
    rows = np.arange(len(classes))
    membership = sparse.csr_array((weights, (classes, rows)), shape=(n_classes, len(rows)))
    return (membership @ features).toarray()


def log_shares(counts: np.ndarray, alpha: float) -> np.ndarray:
    """Return the log of each count's share of its last axis, after adding `alpha` to all."""
    smoothed = counts + alpha
    return np.log(smoothed / smoothed.sum(axis=-1, keepdims=True))


def _indicators(codes: np.ndarray, size: int) -> sparse.csr_array:
    rows = np.flatnonzero(~np.isnan(codes))
    places = (rows, codes[rows].astype(np.int64))
    return sparse.csr_array((np.ones(len(rows)), places), shape=(len(codes), size))

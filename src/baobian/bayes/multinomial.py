"""Naive Bayes for counts of terms."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Tags

from baobian._estimators.additive import LinearClassifier, class_totals, log_shares
from baobian._estimators.columns import Cells, Schema
from baobian._estimators.estimator import Dataset, check_positive
from baobian.errors import InputError


class CountClassifier(LinearClassifier):
    """Reads each number as how often a term occurs, and a nominal value as one more term."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on scikit-learn's blobs, which are not counts
        return tags

    def _features(self, cells: Cells, schema: Schema) -> sparse.csr_array:
        counts = super()._features(cells, schema)
        if (counts.data < 0).any():
            raise InputError(
                f"Negative values in data, such as {counts.data.min():g}, cannot be counts. "
                "For measurements, use NaiveBayesClassifier."
            )
        return counts


class MultinomialBayesClassifier(CountClassifier):
    """Each class draws a text's terms from a distribution of its own (McCallum and Nigam 1998).

    Args:
        alpha: above 0, added to every count, those of the classes included. 1 is Laplace's rule.

    >>> counts = [[2, 0, 1], [0, 3, 1]]  # of 好吃, 太慢 and 外卖
    >>> model = MultinomialBayesClassifier().fit(counts, ["好评", "差评"])
    >>> model.predict([[0, 1, 1]]).tolist()
    ['差评']
    """

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit_counts(self, term_counts: Any, class_counts: Any, classes: Any) -> Self:
        """Learn from totals, which can be summed over the parts of a corpus.

        `term_counts` is (classes, terms), and `class_counts` holds the rows of each class.
        """
        terms, rows = np.asarray(term_counts, dtype=float), np.asarray(class_counts, dtype=float)
        if terms.ndim != 2 or not terms.shape[:1] == rows.shape == np.shape(classes):
            raise InputError(
                f"term_counts has shape {terms.shape} and class_counts {rows.shape}, "
                f"but each needs one row for each of the {len(classes)} classes."
            )
        if not all(np.all(np.isfinite(counts) & (counts >= 0)) for counts in (terms, rows)):
            raise InputError("Counts must be finite and not negative.")
        self._estimate(terms, rows)
        self.__dict__.pop("feature_names_in_", None)
        self.classes_ = np.asarray(classes)
        self.n_features_in_ = terms.shape[1]
        self.schema_ = Schema(terms.shape[1], {})
        return self

    def _fit(self, data: Dataset) -> None:
        counts = self._features(data.cells, data.schema)
        totals = class_totals(counts, data.classes, data.weights, data.n_classes)
        self._estimate(totals, data.class_counts)

    def _estimate(self, term_counts: np.ndarray, class_counts: np.ndarray) -> None:
        check_positive("alpha", self.alpha)
        self.coef_ = log_shares(term_counts, self.alpha)
        self.intercept_ = log_shares(class_counts, self.alpha)

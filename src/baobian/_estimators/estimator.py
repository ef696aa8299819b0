"""What every estimator of tables shares, so that each states only how it learns and scores."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from baobian._estimators.columns import Cells, Schema, as_table
from baobian._utils.folds import deal
from baobian._utils.frames import as_pandas
from baobian.errors import InputError, NotFittedError


@dataclass(frozen=True)
class Dataset:
    """Training rows, checked and coded."""

    cells: Cells
    classes: np.ndarray  # (rows,) indices into `labels`, some of which may have no row
    weights: np.ndarray  # (rows,) all above zero
    schema: Schema
    labels: np.ndarray

    @classmethod
    def of(cls, X: Any, y: Any, sample_weight: Any = None) -> Dataset:
        """Code a labelled table. A row of weight 0 is left out."""
        X, y = as_pandas(X), as_pandas(y)
        schema = Schema.of(X)
        cells = schema.encode(X)
        labels, classes = _code_labels(y)
        check_consistent_length(cells, classes)
        weights = _check_weights(sample_weight, len(classes))
        data = cls(cells, classes, weights, schema, labels)
        return data if weights.all() else data.take(np.flatnonzero(weights))

    @property
    def n_classes(self) -> int:
        return len(self.labels)

    @property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.classes, self.weights, minlength=self.n_classes)

    def held_out_weights(self, n_folds: int) -> np.ndarray:
        """Return (folds, rows) of weights. Rows are shuffled by their cells, not their order."""
        cells = sparse.csr_array(self.cells, copy=True)
        cells.data = np.nan_to_num(cells.data, nan=np.pi)
        mixers = np.random.default_rng(0).normal(size=cells.shape[1])
        keys = np.modf(1e4 * np.sin(cells @ mixers))[0]
        return np.array(list(deal(self.classes, keys, n_folds, self.weights)))

    def take(self, rows: np.ndarray) -> Dataset:
        return replace(
            self, cells=self.cells[rows], classes=self.classes[rows], weights=self.weights[rows]
        )


class TableEstimator(BaseEstimator):
    """Takes arrays, sparse matrices and data frames, with missing cells."""

    schema_: Schema

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return vars(self).copy()  # without scikit-learn's version, on which no model depends

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)

    def encode(self, X: Any) -> Cells:
        """Check that `X` has the columns seen in training, and code it."""
        self._check_fitted()
        table = as_table(X)
        validate_data(self, table, reset=False, skip_check_array=True)
        return self.schema_.encode(table)

    def _check_fitted(self) -> None:
        if not hasattr(self, "schema_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")


class TableClassifier(ClassifierMixin, TableEstimator):
    """A subclass writes `_fit` and `predict_proba_coded`.

    The `_coded` methods check nothing. They are how one estimator drives another.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a table.

        Args:
            X: A data frame, array, list of rows or sparse matrix. Columns may hold numbers or
                names, with NaN or None in the gaps.
            y: The class of each row.
            sample_weight: From 0 up, and by default 1. A row of weight 2 counts as two rows.
                Weights that add up to 1, as AdaBoost's do, are scaled to average 1.
        """
        X = as_pandas(X)
        data = Dataset.of(X, y, sample_weight)
        validate_data(self, X, skip_check_array=True)
        return self.fit_coded(data)

    def fit_coded(self, data: Dataset) -> Self:
        """As `fit`, on `data` that is already checked and coded as numbers."""
        self._fit(data)
        self.schema_ = data.schema
        self.classes_ = data.labels
        self.n_features_in_ = data.schema.n_columns
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's most probable class. The first class wins a tie.

        Args:
            X: A table with the columns that `fit` was given.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities of the classes, in the order of `classes_`.

        Args:
            X: A table with the columns that `fit` was given.
        """
        return self.predict_proba_coded(self.encode(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. `baobian.evaluate` says much more.

        The arguments are those of `fit`.
        """
        return float(super().score(X, as_pandas(y), as_pandas(sample_weight)))

    def predict_proba_coded(self, cells: Cells) -> np.ndarray:
        """As `predict_proba`, on the `cells` that `encode` returns."""
        raise NotImplementedError

    def _fit(self, data: Dataset) -> None:
        raise NotImplementedError


def check_positive(name: str, value: Any, most: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError.of("not_positive", name=name, value=repr(value))
    if float(value) > most:
        raise InputError.of("setting_too_large", name=name, most=most, value=value)


def check_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError.of("not_a_count", name=name, least=least, value=repr(value))


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise InputError.of(
            "not_a_choice", name=name, choices=list(map(repr, choices)), value=repr(value)
        )


def _code_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    if y is None:
        raise InputError("Training requires y to be passed, but the target y is None.")
    flat = column_or_1d(np.asarray(y), warn=True)
    gaps = np.flatnonzero(pd.isna(flat))
    if gaps.size:
        raise InputError(f"y contains NaN or None, first in row {gaps[0]}. Drop unlabelled rows.")
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        declared = pd.Categorical(y)
        return np.array(declared.categories), declared.codes.astype(np.int64)
    check_classification_targets(flat)
    labels, classes = np.unique(flat, return_inverse=True)
    return labels, classes.astype(np.int64)


def _check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if weights.min() < 0:
        raise InputError(f"sample_weight holds {weights.min()}, but no weight can be negative.")
    if not weights.any():
        raise InputError("Every sample weight is zero. Give at least one row a weight above zero.")
    if np.count_nonzero(weights) > 1 and weights.sum() < 1 + 1e-6:
        # These are shares. As counts they would make one row in all, and so a tree of one leaf.
        weights *= np.count_nonzero(weights) / weights.sum()
    return weights

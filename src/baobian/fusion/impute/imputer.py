"""Filling the gaps of a table with naive Bayes, as Jia Xiaofan and He Lili do."""

import logging
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import get_config
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import validate_data

from baobian._estimators.columns import Cells, Schema, as_table, each_column, fill_gaps, marked_gaps
from baobian._estimators.estimator import Dataset, TableEstimator, check_choice, check_positive
from baobian._utils.frames import as_pandas, is_foreign, with_columns
from baobian.fusion.impute.filling import GAP, PairCounts
from baobian.fusion.impute.slots import INTERVALS, MAX_SLOTS, ColumnSlots, usual_cell, value_limit

logger = logging.getLogger(__name__)

MAX_COLUMNS = MAX_SLOTS // INTERVALS


class NaiveBayesImputer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Predicts each missing cell from the rest of its row.

    A nominal cell gets its most probable value, and a number its expected value.

    With `counts="complete"`, as in the paper, Bayes learns from the complete rows, D1. Of the
    others, D2, the one with the fewest gaps is filled and moves to D1, until D2 is empty. As D1 may
    start all but empty, the default is to learn from every "observed" cell of both, and no guess.

    The label is evidence in `fit_transform(X, y)` and nowhere else. `transform` fills each row by
    itself. A column that was empty in training stays empty. `alpha` is the count added to each
    value of a column: 1 is Laplace's smoothing.

    >>> orders = pd.DataFrame({"店铺": ["甲", "甲", "乙", "乙", None], "运费": [0, 0, 8, 8, 8]})
    >>> NaiveBayesImputer().fit_transform(orders)["店铺"].tolist()
    ['甲', '甲', '乙', '乙', '乙']
    """

    _output: str | None = None

    def __init__(self, alpha: float = 1.0, counts: str = "observed") -> None:
        self.alpha = alpha
        self.counts = counts

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a table.

        Args:
            X: A data frame, array or list of rows, with NaN or None in the gaps.
            y: Ignored.
        """
        self.fit_transform_coded(self._read(X, None))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from a table, and return it filled.

        Args:
            X: As for `fit`.
            y: The class of each row, as further evidence, or None.
        """
        data = self._read(X, y)
        return self._restore(X, self.fit_transform_coded(data))

    def transform(self, X: Any) -> Any:
        """Return `X` with its gaps filled, and every other cell as it was."""
        return self._restore(X, self.transform_coded(self.encode(X)))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the kind of frame that is returned: "pandas", "polars" or "default"."""
        self._output = transform or self._output  # scikit-learn's own record is private
        return super().set_output(transform=transform)

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__().set_output(transform=self._output)

    def fit_transform_coded(self, data: Dataset) -> Cells:
        check_positive("alpha", self.alpha)
        check_choice("counts", self.counts, ("observed", "complete"))
        self._lay_out(data)
        slots, counts = self._with_label(data)
        if self.counts == "observed":
            counts.count(slots, data.weights)
            fills = counts.fill(slots, float(self.alpha))
        else:
            complete = (slots != GAP).all(axis=1)
            counts.count(slots[complete], data.weights[complete])
            fills = counts.fill_in_turn(slots, data.weights, float(self.alpha))
        self.counts_ = counts.first_columns(len(self.slots_))
        return self._write(data.cells, fills)

    def transform_coded(self, cells: Cells) -> Cells:
        fills = self.counts_.fill(self._find_slots(cells), float(self.alpha))
        return self._write(cells, fills)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "counts_" in state:
            sizes = [len(slots.centres) for slots in self.slots_]
            if sizes != np.diff(self.counts_.starts).tolist():
                raise ValueError("the imputer's counts do not fit its columns")

    def _read(self, X: Any, y: Any) -> Dataset:
        X, y = as_pandas(X), as_pandas(y)
        if y is None or type_of_target(y, input_name="y") not in ("binary", "multiclass"):
            y = np.zeros(as_table(X).shape[0])  # one class, which is no evidence
        data = Dataset.of(X, y)
        validate_data(self, X, skip_check_array=True)
        return data

    def _with_label(self, data: Dataset) -> tuple[np.ndarray, PairCounts]:
        """Return the rows as slots, the label being a last column, and empty counts for them."""
        centres = [column.centres for column in self.slots_]
        nominal = [column.cuts is None for column in self.slots_]
        slots = self._find_slots(data.cells)
        if data.n_classes > 1:
            label = ColumnSlots.of_values(data.classes.astype(float), data.weights, MAX_COLUMNS)
            slots = np.column_stack([slots, label.find(data.classes, sum(map(len, centres)))])
            centres, nominal = [*centres, label.centres], [*nominal, True]
        return slots, PairCounts.empty(centres, nominal)

    def _lay_out(self, data: Dataset) -> None:
        """Choose the columns that Bayes models, those with gaps first, and give them slots."""
        self.schema_, sizes = data.schema, data.schema.sizes
        self.usual_ = usual_cells(data)
        gappy = np.array([np.isnan(cells).any() for cells in each_column(data.cells)])
        usable = np.flatnonzero(~np.isnan(self.usual_))
        if gappy[usable].sum() > MAX_COLUMNS:
            logger.warning(
                "Bayes fills the first %d columns with gaps. The rest get their usual value.",
                MAX_COLUMNS,
            )
        self.columns_ = np.sort(usable[np.argsort(~gappy[usable], kind="stable")[:MAX_COLUMNS]])
        limit = value_limit(sizes[self.columns_])
        columns = each_column(data.cells[:, self.columns_])
        self.slots_ = [
            ColumnSlots.of_values(cells, data.weights, limit)
            if size
            else ColumnSlots.of_numbers(cells, data.weights)
            for size, cells in zip(sizes[self.columns_], columns, strict=True)
        ]

    def _find_slots(self, cells: Cells) -> np.ndarray:
        slots = np.empty((cells.shape[0], len(self.slots_)), dtype=np.int64)
        columns, start = each_column(cells[:, self.columns_]), 0
        for place, (column, values) in enumerate(zip(self.slots_, columns, strict=True)):
            slots[:, place] = column.find(values, start)
            start += len(column.centres)
        return slots

    def _write(self, cells: Cells, fills: np.ndarray) -> Cells:
        def choose(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
            values, modelled = self.usual_[columns], np.isin(columns, self.columns_)
            values[modelled] = fills[rows[modelled], self.columns_.searchsorted(columns[modelled])]
            return values

        return fill_gaps(cells, choose)

    def _restore(self, X: Any, cells: Cells) -> Any:
        """Return the filled cells in the form that `X` came in."""
        if sparse.issparse(X):
            return sparse.csr_matrix(cells) if sparse.isspmatrix(X) else cells
        table = as_table(X)
        if not isinstance(table, pd.DataFrame) and not self.schema_.values:
            return cells
        filled = pd.DataFrame(table).copy()
        for index, codes in enumerate(each_column(cells)):
            filled.isetitem(index, _fill_column(filled.iloc[:, index], codes, index, self.schema_))
        if isinstance(X, pd.DataFrame):
            return filled
        if is_foreign(X) and self._wants_set_output():
            return filled  # scikit-learn converts a pandas frame, but garbles the others
        if is_foreign(X):
            return with_columns(
                X, filled[[name for name in filled if not filled[name].equals(table[name])]]
            )
        return filled.to_numpy(dtype=object)

    def _wants_set_output(self) -> bool:
        return (self._output or get_config()["transform_output"]) != "default"


def usual_cells(data: Dataset) -> np.ndarray:
    """Return each column's most common value or its mean."""
    columns = zip(each_column(data.cells), data.schema.sizes, strict=True)
    return np.array([usual_cell(cells, data.weights, size > 0) for cells, size in columns])


def _fill_column(column: pd.Series, codes: np.ndarray, index: int, schema: Schema) -> pd.Series:
    """Fill a user's column, keeping its type wherever that can hold the new values."""
    if index not in schema.values and marked_gaps(column).any():
        return pd.Series(codes, column.index)
    gaps = column.isna().to_numpy() & ~np.isnan(codes)
    if not gaps.any():
        return column
    dtype, fills = column.dtype, codes[gaps]
    if index in schema.values:
        fills = pd.Index(schema.values[index], dtype=object).to_numpy()[fills.astype(int)]
    elif dtype.kind in "iu":
        fills = fills.round()
    if isinstance(dtype, pd.CategoricalDtype):
        new = [value for value in pd.unique(fills) if value not in dtype.categories]
        dtype = column.cat.add_categories(new).dtype
    cells = column.to_numpy(dtype=object, copy=True)
    cells[gaps] = fills
    # The type of an empty column is an accident of how it was read.
    accidental = gaps.all() and not isinstance(dtype, pd.CategoricalDtype)
    return pd.Series(cells.tolist(), column.index, None if accidental else dtype)

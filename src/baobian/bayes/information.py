"""Mutual information among nominal columns, in nats, from the rows that have both cells.

Figures are rounded, so that the order of the columns breaks a tie and rounding error does not.
"""

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from baobian._estimators.additive import class_totals
from baobian._estimators.columns import Cells, each_column
from baobian._estimators.estimator import Dataset
from baobian.errors import InputError

MAX_COLUMNS = 2000  # every pair is measured
MAX_VALUES = 32  # a column's rarer values are measured as one
_DECIMALS = 12


def integer_codes(cells: Cells) -> np.ndarray:
    """Return nominal cells as (columns, rows) integers. A gap is -1, so it indexes a last slot."""
    codes = np.empty(cells.shape[::-1], dtype=np.int32)
    for column, values in enumerate(each_column(cells)):
        codes[column] = np.where(np.isnan(values), -1, values)
    return codes


def check_width(data: Dataset) -> None:
    if data.schema.n_columns > MAX_COLUMNS:
        raise InputError.of("too_many_to_pair", limit=MAX_COLUMNS, columns=data.schema.n_columns)


class Information:
    """Measures a dataset whose columns are all nominal."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._ranks = integer_codes(data.cells)
        for codes in self._ranks:
            codes[:] = _by_frequency(codes, data.weights)
        self._sizes = np.maximum(self._ranks.max(axis=1) + 1, 1)
        # Each column has a slot for every value and one for a gap. Only departures from the
        # commonest value are stored, so that rare terms cost next to nothing.
        ends = np.cumsum(self._sizes + 1)
        self._starts, self._gaps = ends - self._sizes - 1, ends - 1
        columns, rows = np.nonzero(self._ranks)
        slots = self._starts[columns] + self._ranks[columns, rows] % (self._sizes[columns] + 1)
        shape = (len(data.classes), ends[-1])
        self._departures = sparse.csr_array((np.ones(len(rows)), (rows, slots)), shape)

    def with_class(self) -> np.ndarray:
        """Return I(column; class) for each column."""
        classes = self._data.classes
        return self._shared_with(classes, self._data.n_classes, np.zeros_like(classes))

    def between_columns(self, given_class: bool) -> np.ndarray:
        """Return I(a; b), or I(a; b | class), for every pair. The diagonal holds the entropies."""
        groups = self._data.classes * given_class
        columns = zip(self._ranks, self._sizes, strict=True)
        shared = np.array([self._shared_with(codes, size, groups) for codes, size in columns])
        return np.maximum(shared, shared.T)

    def _shared_with(self, codes: np.ndarray, size: int, groups: np.ndarray) -> np.ndarray:
        """Return the information, within `groups`, between `codes` and each column."""
        weights = self._data.weights * (codes >= 0)
        pairs, n_pairs = groups * size + np.maximum(codes, 0), (groups.max() + 1) * size
        joint = class_totals(self._departures, pairs, weights, n_pairs)
        totals = np.bincount(pairs, weights, n_pairs)[:, None]
        joint[:, self._starts] = totals - np.add.reduceat(joint, self._starts, axis=1)
        ours = (totals - joint[:, self._gaps]).reshape(-1, size, len(self._starts))
        joint[:, self._gaps] = 0
        theirs = joint.reshape(len(ours), size, -1).sum(axis=1)
        shared = np.add.reduceat(_sum_x_log_x(joint) - _sum_x_log_x(theirs), self._starts)
        shared += _sum_x_log_x(ours.sum(axis=1)) - _sum_x_log_x(ours)
        return np.round(shared / self._data.weights.sum(), _DECIMALS)


def _by_frequency(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Renumber the values from the commonest down."""
    counts = np.bincount(codes + 1, weights)[1:]
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return np.append(np.minimum(ranks, MAX_VALUES - 1), -1)[codes]


def _sum_x_log_x(counts: np.ndarray) -> np.ndarray:
    """Sum over all axes but the last. A count that subtraction left just below zero is zero."""
    counts = np.maximum(counts, 0).reshape(-1, counts.shape[-1])
    return xlogy(counts, counts).sum(axis=0)

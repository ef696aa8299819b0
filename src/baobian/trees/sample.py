"""The training rows at a node, with every column kept in sorted order.

Columns are sorted once, and a child filters its parent's. Zeros are never stored, so a sparse
matrix costs only its entries, and a dense one is just a sparse one with few zeros.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from baobian._estimators.estimator import Dataset
from baobian._utils.compiled import kernel
from baobian.trees.routing import TOLERANCE, Matrix, Tests, group_by_branch
from baobian.trees.tree import Tree


class Cases(NamedTuple):
    """Rows, each with the part of its weight that has come this far."""

    rows: np.ndarray
    weights: np.ndarray


class SortedColumns(NamedTuple):
    """The cells other than zero, column by column, in ascending order with gaps last."""

    columns: np.ndarray  # those that have such a cell
    starts: np.ndarray  # (columns + 1,) into `values` and `rows`
    values: np.ndarray
    rows: np.ndarray


class Training:
    """What every node needs to know of the whole training set."""

    def __init__(self, data: Dataset) -> None:
        self.matrix = Matrix.of(data.cells)
        self.classes = data.classes.astype(np.int32)
        self.n_classes = data.n_classes
        self.n_values = data.schema.sizes
        self.has_gaps = bool(np.isnan(self.matrix.values).any())
        self.sorted = _sort(sparse.csc_array(data.cells))
        self._weights = np.zeros(len(self.classes))
        self._loaded = np.arange(0)

    def root(self, weights: np.ndarray) -> Sample:
        """Return the sample of all rows whose weight is not zero."""
        rows = np.flatnonzero(weights)
        return self.sample(Cases(rows, weights[rows]), self.sorted)

    def sample(self, cases: Cases, parent: SortedColumns) -> Sample:
        kept = _keep_weighted(parent, self.by_row(cases))
        return Sample(cases, self.class_counts(cases), kept)

    def class_counts(self, cases: Cases) -> np.ndarray:
        counts = np.bincount(self.classes[cases.rows], cases.weights, self.n_classes)
        return counts.astype(float, copy=False)  # of no rows, they are integers

    def by_row(self, cases: Cases) -> np.ndarray:
        """Return the weight of every training row, in a buffer that the next call overwrites."""
        self._weights[self._loaded] = 0
        self._weights[cases.rows] = cases.weights
        self._loaded = cases.rows.copy()
        return self._weights

    def divide(self, cases: Cases, tests: Tests, node: int) -> list[Cases]:
        """Return the cases of each branch. A row with a gap is shared out among all of them.

        Without gaps the parts are views of `cases`, which is reordered to that end, so that a
        deep tree holds each row once rather than once for each level.
        """
        rows, weights = cases
        ends = group_by_branch(tests, self.matrix, node, rows, weights).tolist()
        parts = [Cases(rows[part], weights[part]) for part in map(slice, ends, ends[1:])]
        if not ends[0]:
            return parts
        known = np.array([part.weights.sum() for part in parts])
        if known.sum() < TOLERANCE:
            known[:] = 1
        gaps = Cases(rows[: ends[0]], weights[: ends[0]])
        return [
            join([part, Cases(gaps.rows, share * gaps.weights)]) if share > TOLERANCE else part
            for part, share in zip(parts, known / known.sum(), strict=True)
        ]

    def spread(self, cases: Cases, tree: Tree, node: int) -> Iterator[tuple[int, Cases]]:
        """Send cases all the way down from a node, and yield each leaf with those that reach it."""
        pending = [(node, cases)]
        while pending:
            node, cases = pending.pop()
            if children := tree.children(node):
                pending += zip(children, self.divide(cases, tree.tests, node), strict=True)
            else:
                yield node, cases


@dataclass(frozen=True)
class Sample:
    cases: Cases
    class_counts: np.ndarray
    sorted: SortedColumns

    @property
    def weight(self) -> float:
        return self.class_counts.sum()

    def largest_value(self, column: int, limit: float) -> float:
        """Return the largest value of a column that is at most `limit`."""
        columns, starts, values, _ = self.sorted
        index = columns.searchsorted(column)
        values = values[starts[index] : starts[index + 1]]
        n_below = values.searchsorted(limit, side="right")
        largest = values[n_below - 1] if n_below else -np.inf
        has_zero = len(values) < len(self.cases.rows)
        return max(largest, 0.0) if has_zero and limit >= 0 else largest


def join(parts: list[Cases]) -> Cases:
    return Cases(*map(np.concatenate, zip(*parts, strict=True)))


def _sort(cells: sparse.csc_array) -> SortedColumns:
    cells.eliminate_zeros()
    columns = np.flatnonzero(np.diff(cells.indptr))
    starts = np.append(cells.indptr[columns], cells.nnz).astype(np.int64)
    values, rows = cells.data, cells.indices.astype(np.uint32)
    for column in map(slice, starts, starts[1:]):
        order = values[column].argsort()
        values[column], rows[column] = values[column][order], rows[column][order]
    return SortedColumns(columns, starts, values, rows)


def _keep_weighted(parent: SortedColumns, weights: np.ndarray) -> SortedColumns:
    size = _count_weighted(parent.rows, weights)
    values, rows = np.empty(size + 1), np.empty(size + 1, np.uint32)
    columns, starts = np.empty_like(parent.columns), np.empty_like(parent.starts)
    n_columns = _copy_weighted(parent, weights, SortedColumns(columns, starts, values, rows))
    return SortedColumns(columns[:n_columns], starts[: n_columns + 1], values[:size], rows[:size])


@kernel
def _count_weighted(rows: np.ndarray, weights: np.ndarray) -> int:
    count = 0
    for row in rows:
        count += weights[row] > 0
    return count


@kernel
def _copy_weighted(parent: SortedColumns, weights: np.ndarray, child: SortedColumns) -> int:
    # Every cell is written and only those kept are stepped past, as a branch would be a coin toss.
    columns, starts, values, rows = child
    n_columns = end = starts[0] = 0
    for index in range(len(parent.columns)):
        for cell in range(parent.starts[index], parent.starts[index + 1]):
            values[end], rows[end] = parent.values[cell], parent.rows[cell]
            end += weights[parent.rows[cell]] > 0
        if end > starts[n_columns]:
            columns[n_columns], starts[n_columns + 1] = parent.columns[index], end
            n_columns += 1
    return n_columns

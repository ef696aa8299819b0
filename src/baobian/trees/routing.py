"""The layout of a tree's nodes, and the kernels that send rows through them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from baobian._utils.compiled import inlined, kernel

TOLERANCE = 1e-6  # C4.5 takes numbers this close to be equal, whatever their scale
NONE = -1

NODE = np.dtype(
    [
        ("column", np.int64),
        ("threshold", np.float64),  # at most this goes to the first child; NaN if nominal
        ("first_value", np.int64),  # where a nominal test's part of `value_branches` starts
        ("n_values", np.int64),
        ("gap_branch", np.int64),  # where a missing cell goes, or NONE for every branch
        ("first_child", np.int64),  # siblings lie side by side, after their parent
        ("n_children", np.int64),
    ]
)
LEAF = (NONE, np.nan, 0, 0, NONE, 0, 0)

_NO_INDICES = np.empty(0, dtype=np.int64)


class Tests(NamedTuple):
    nodes: np.ndarray
    value_branches: np.ndarray  # the branch of each value, for one nominal test after another
    tolerance: float  # how far above a threshold still counts as at most it


class Matrix(NamedTuple):
    """Dense and CSR cells in one form, so that each kernel is compiled once."""

    values: np.ndarray
    columns: np.ndarray  # empty if dense
    row_starts: np.ndarray  # empty if dense
    n_rows: int
    n_columns: int

    @classmethod
    def of(cls, cells: Any) -> Matrix:
        dense = isinstance(cells, np.ndarray)
        values = np.asarray(cells if dense else cells.data, np.float64).ravel()
        if not values.flags.writeable:  # another type to numba, which would compile for it afresh
            values = values.copy()
        if dense:
            return cls(values, _NO_INDICES, _NO_INDICES, *cells.shape)
        return cls(
            values, cells.indices.astype(np.int64), cells.indptr.astype(np.int64), *cells.shape
        )


@inlined
def _cell(matrix: Matrix, row: int, column: int) -> float:
    if len(matrix.row_starts) == 0:
        return matrix.values[row * matrix.n_columns + column]
    low, high = matrix.row_starts[row], matrix.row_starts[row + 1]
    value = 0.0
    while low < high:
        middle = (low + high) >> 1
        if matrix.columns[middle] == column:
            value = matrix.values[middle]
        if matrix.columns[middle] < column:
            low = middle + 1
        else:
            high = middle
    return value


@inlined
def _branch(tests: Tests, node: int, value: float) -> int:
    """Return the branch that a value takes at a node, or NONE if it takes them all."""
    test = tests.nodes[node]
    if test.n_values == 0 and not np.isnan(value):
        return 1 if value - test.threshold > tests.tolerance else 0
    if 0 <= value < test.n_values:
        return tests.value_branches[test.first_value + int(value)]
    return test.gap_branch


def descend(
    tests: Tests, matrix: Matrix, rows: np.ndarray, start: int, detours: np.ndarray
) -> np.ndarray:
    """Return the leaf that each row reaches from `start`.

    A row that would take every branch of a node takes that node's detour, or stops if it has none.
    """
    ends = np.empty(len(rows), dtype=np.int64)
    _descend(tests, matrix, rows, start, detours, ends)
    return ends


@kernel
def _descend(
    tests: Tests,
    matrix: Matrix,
    rows: np.ndarray,
    start: int,
    detours: np.ndarray,
    ends: np.ndarray,
) -> None:
    for position in range(len(rows)):
        node = start
        while tests.nodes[node].n_children:
            branch = _branch(tests, node, _cell(matrix, rows[position], tests.nodes[node].column))
            if branch != NONE:
                node = tests.nodes[node].first_child + branch
            elif len(detours):
                node = detours[node]
            else:
                break
        ends[position] = node


def blend(
    tests: Tests, matrix: Matrix, shares: np.ndarray, outputs: np.ndarray, totals: np.ndarray
) -> None:
    """Add to each row's totals the outputs of the leaves it reaches, by the share of it in each."""
    pending, fractions = np.empty(len(tests.nodes), np.int64), np.empty(len(tests.nodes))
    _blend(tests, matrix, shares, outputs, pending, fractions, totals)


@kernel
def _blend(
    tests: Tests,
    matrix: Matrix,
    shares: np.ndarray,
    outputs: np.ndarray,
    pending: np.ndarray,
    fractions: np.ndarray,
    totals: np.ndarray,
) -> None:
    for row in range(matrix.n_rows):
        pending[0], fractions[0], n_pending = 0, 1.0, 1
        while n_pending:
            n_pending -= 1
            node, fraction = pending[n_pending], fractions[n_pending]
            test = tests.nodes[node]
            if test.n_children == 0:
                for output in range(outputs.shape[1]):
                    totals[row, output] += fraction * outputs[node, output]
                continue
            branch = _branch(tests, node, _cell(matrix, row, test.column))
            if branch != NONE:
                pending[n_pending] = test.first_child + branch
                n_pending += 1
                continue
            for child in range(test.first_child, test.first_child + test.n_children):
                pending[n_pending], fractions[n_pending] = child, fraction * shares[child]
                n_pending += 1


def group_by_branch(
    tests: Tests, matrix: Matrix, node: int, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Sort rows and weights in place by branch, gaps first. Return where each group ends."""
    ends = np.zeros(tests.nodes["n_children"][node] + 1, dtype=np.int64)
    groups = np.empty(len(rows), dtype=np.int64)
    _group(tests, matrix, node, rows.copy(), weights.copy(), groups, rows, weights, ends)
    return ends


@kernel
def _group(
    tests: Tests,
    matrix: Matrix,
    node: int,
    old_rows: np.ndarray,
    old_weights: np.ndarray,
    groups: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    ends: np.ndarray,
) -> None:
    for position in range(len(rows)):
        value = _cell(matrix, rows[position], tests.nodes[node].column)
        groups[position] = _branch(tests, node, value) + 1
        ends[groups[position]] += 1

    start = 0
    for group in range(len(ends)):
        ends[group], start = start, start + ends[group]
    for position in range(len(rows)):
        place = ends[groups[position]]
        rows[place], weights[place] = old_rows[position], old_weights[position]
        ends[groups[position]] += 1

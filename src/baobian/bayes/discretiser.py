"""Cutting numeric columns into intervals by minimum description length.

Fayyad and Irani 1993, "Multi-interval discretization of continuous-valued attributes for
classification learning".
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from baobian._estimators.columns import Cells, Schema, each_column, join_columns
from baobian._estimators.estimator import Dataset


@dataclass
class Discretiser:
    """Makes every column nominal. Gaps stay gaps, and sparse cells stay sparse."""

    cuts: dict[int, np.ndarray]  # for each numeric column; a number on a cut falls below it

    @classmethod
    def of(cls, data: Dataset) -> Discretiser:
        columns = enumerate(each_column(data.cells))
        return cls(
            {
                column: find_cuts(numbers, data.classes, data.weights)
                for column, numbers in columns
                if not data.schema.values.get(column)
            }
        )

    def transform(self, cells: Cells) -> Cells:
        if not self.cuts:
            return cells
        coded = (self._code(column, numbers) for column, numbers in enumerate(each_column(cells)))
        return join_columns(coded, sparse.issparse(cells))

    def apply(self, data: Dataset) -> Dataset:
        intervals = {column: _name_intervals(cuts) for column, cuts in self.cuts.items()}
        schema = Schema(data.schema.n_columns, data.schema.values | intervals, data.schema.names)
        return replace(data, cells=self.transform(data.cells), schema=schema)

    def _code(self, column: int, numbers: np.ndarray) -> np.ndarray:
        if column not in self.cuts:
            return numbers
        return np.where(np.isnan(numbers), np.nan, np.searchsorted(self.cuts[column], numbers))


def find_cuts(numbers: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Cut where the classes part best, and again on each side while a cut pays for itself."""
    known = ~np.isnan(numbers)
    values, places = np.unique(numbers[known], return_inverse=True)
    midpoints = values[:-1] / 2 + values[1:] / 2
    if len(values) <= 2:
        return midpoints  # a flag, such as a term's presence, is discrete already
    counts = np.zeros((len(values), classes.max() + 1))
    np.add.at(counts, (places, classes[known]), weights[known])
    chosen, pending = [], [(0, len(values))]
    while pending:
        start, end = pending.pop()
        if below := _best_cut(counts[start:end]):
            chosen.append(start + below - 1)
            pending += [(start, start + below), (start + below, end)]
    return midpoints[sorted(chosen)]


def _best_cut(counts: np.ndarray) -> int:
    """Return how many of the (values, classes) counts go below the cut, or 0 for no cut."""
    if len(counts) < 2:
        return 0
    running = counts.cumsum(axis=0)
    whole, below = running[-1], running[:-1]
    above = whole - below
    remaining = weighted_entropy(below) + weighted_entropy(above)
    best = int(remaining.argmin())
    gain = weighted_entropy(whole) - remaining[best]

    def code_length(part: np.ndarray) -> float:
        return np.count_nonzero(part) * float(weighted_entropy(part)) / (part.sum() or 1)

    cost = math.log(max(whole.sum() - 1, 1)) + math.log(3 ** int(np.count_nonzero(whole)) - 2)
    cost += code_length(below[best]) + code_length(above[best]) - code_length(whole)
    return best + 1 if gain > max(cost, 1e-9) else 0


def weighted_entropy(counts: np.ndarray) -> np.ndarray:
    """Return weight times entropy, in nats, along the last axis."""
    total = counts.sum(axis=-1)
    return xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)


def _name_intervals(cuts: np.ndarray) -> list[str]:
    return [f"({low:g}, {high:g}]" for low, high in pairwise([-np.inf, *cuts, np.inf])]

"""What the Bayesian networks share. Each states only how it finds its arcs."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from baobian._estimators.additive import AdditiveClassifier, log_shares
from baobian._estimators.columns import Cells
from baobian._estimators.estimator import Dataset, check_positive
from baobian.bayes.discretiser import Discretiser
from baobian.bayes.information import check_width, integer_codes

CLASS = -1  # among a column's parents, where it comes first
MAX_TABLE_CELLS = 200_000


class NetworkClassifier(AdditiveClassifier):
    """`parents_` holds the parents of each column. Numbers are cut into intervals by MDL.

    Each estimate leans, by `smoothing` rows, on the one made without its last parent. A missing
    cell gives no evidence, and its children use what was counted over all its values.
    """

    def __init__(self, smoothing: float = 10.0) -> None:
        self.smoothing = smoothing

    def structure(self) -> str:
        """Return the arcs as text, with a line `column <- its parents` for each column."""
        self._check_fitted()
        lines = []
        for column, parents in enumerate(self.parents_):
            names = ["class" if node == CLASS else self.schema_.name(node) for node in parents]
            lines.append(f"{self.schema_.name(column)} <- {', '.join(names) or 'nothing'}")
        return "\n".join(lines)

    def _find_parents(self, data: Dataset, families: Families) -> list[list[int]]:
        raise NotImplementedError

    def _fit(self, data: Dataset) -> None:
        check_positive("smoothing", self.smoothing)
        check_width(data)
        self.discretiser_ = Discretiser.of(data)
        data = self.discretiser_.apply(data)
        families = Families(data)
        self.parents_ = self._find_parents(data, families)
        self.log_prior_ = log_shares(data.class_counts, 1)
        # A column that is not the class's child is as likely in one class as in another.
        self.tables_ = {
            column: self._log_table(families.count(column, parents))
            for column, parents in enumerate(self.parents_)
            if CLASS in parents
        }

    def _log_table(self, counts: np.ndarray) -> np.ndarray:
        """Return log P(value | parents) as (other parents..., value, class), gap slots included."""
        shares = self._estimate(counts[:-1, ..., :-1])
        logs = np.concatenate([np.log(shares), np.zeros((*shares.shape[:-1], 1))], axis=-1)
        return np.ascontiguousarray(np.moveaxis(logs, 0, -1))

    def _estimate(self, counts: np.ndarray) -> np.ndarray:
        """Return the share of each value, from (class, other parents..., value) counts."""
        if counts.ndim == 1:
            return np.exp(log_shares(counts, 1))
        coarser = np.expand_dims(self._estimate(counts.sum(axis=-2)), -2)
        counts = counts.copy()
        for axis in range(1, counts.ndim - 1):
            np.moveaxis(counts, axis, 0)[-1] = counts.sum(axis=axis)
        smoothed = counts + self.smoothing * coarser
        shares = smoothed / smoothed.sum(axis=-1, keepdims=True)
        if counts.ndim > 2:
            shares[..., -1:, :] = coarser
        return shares

    def _scores(self, cells: Cells) -> np.ndarray:
        codes = integer_codes(self.discretiser_.transform(cells))
        scores = np.tile(self.log_prior_, (cells.shape[0], 1))
        for column, table in self.tables_.items():
            scores += table[*codes[self.parents_[column][1:]], codes[column]]
        return scores

    def _terms(self, cells: Cells, classes: np.ndarray) -> np.ndarray:
        codes = integer_codes(self.discretiser_.transform(cells))
        terms = np.zeros(cells.shape)
        for column, table in self.tables_.items():
            terms[:, column] = table[*codes[self.parents_[column][1:]], codes[column], classes]
        return terms


class Families:
    """Counts a column's values together with its parents'."""

    def __init__(self, data: Dataset) -> None:
        self.n_columns = data.schema.n_columns
        self._codes = [*integer_codes(data.cells), data.classes]
        self._slots = [*(data.schema.sizes + 1).tolist(), data.n_classes + 1]
        self._weights = data.weights

    def fits(self, column: int, parents: Sequence[int]) -> bool:
        """Say whether the table is small enough to keep. Columns of very many values are not."""
        return math.prod(self._slots[node] for node in (*parents, column)) <= MAX_TABLE_CELLS

    def count(self, column: int, parents: Sequence[int]) -> np.ndarray:
        """Return (parents..., column) weights. The last slot of every axis is for gaps."""
        nodes = (*parents, column)
        shape = [self._slots[node] for node in nodes]
        places = np.ravel_multi_index([self._codes[node] for node in nodes], shape, mode="wrap")
        return np.bincount(places, self._weights, math.prod(shape)).reshape(shape)

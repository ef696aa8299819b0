"""The imputer's counts of values seen together, and the loops that fill gaps from them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from baobian._utils.compiled import allocating_kernel, subroutine

GAP = -1
SILENT = -2  # a value that was never counted: no gap, but no evidence either


@dataclass
class PairCounts:
    """Enough to run naive Bayes with any column as its class.

    Rows are given as slots: each value of each column has one, and a column's slots are adjacent.
    """

    starts: np.ndarray  # (columns + 1,) each column's first slot
    nominal: np.ndarray  # (columns,)
    centres: np.ndarray  # (slots,) the cell that a slot stands for, or NaN if there is no one cell
    pairs: np.ndarray  # (slots, slots) weight of rows with both; the diagonal, with the one
    totals: np.ndarray  # (columns, slots) weight of rows with the slot and that column known

    @classmethod
    def empty(cls, centres: list[np.ndarray], nominal: list[bool]) -> PairCounts:
        starts = np.cumsum([0, *map(len, centres)], dtype=np.int64)
        pairs, totals = np.zeros((starts[-1], starts[-1])), np.zeros((len(centres), starts[-1]))
        return cls(starts, np.array(nominal, bool), np.concatenate([[], *centres]), pairs, totals)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        columns, slots = len(self.nominal), len(self.centres)
        shapes = (self.starts.shape, self.pairs.shape, self.totals.shape)
        if (
            shapes != ((columns + 1,), (slots, slots), (columns, slots))
            or (self.starts[0], self.starts[-1]) != (0, slots)
            or np.any(np.diff(self.starts) < 1)
        ):
            raise ValueError("the imputer's counts do not fit its columns")

    def first_columns(self, n_columns: int) -> PairCounts:
        """Return a copy that knows nothing of the later columns."""
        end = self.starts[n_columns]
        return PairCounts(
            self.starts[: n_columns + 1],
            self.nominal[:n_columns],
            self.centres[:end],
            self.pairs[:end, :end].copy(),
            self.totals[:n_columns, :end].copy(),
        )

    def count(self, slots: np.ndarray, weights: np.ndarray) -> None:
        _count_rows(slots, weights, self._arrays)

    def fill(self, slots: np.ndarray, alpha: float) -> np.ndarray:
        """Return the cell for each gap among `slots`, and NaN elsewhere. Learns nothing."""
        return _fill_apart(slots, alpha, self._arrays)

    def fill_in_turn(self, slots: np.ndarray, weights: np.ndarray, alpha: float) -> np.ndarray:
        """As `fill`, but fewest gaps first, counting each completed row before the next."""
        gaps = np.count_nonzero(slots == GAP, axis=1)
        queue = np.argsort(gaps, kind="stable")[np.count_nonzero(gaps == 0) :]
        return _fill_in_turn(slots, weights, queue, alpha, self._arrays)

    @property
    def _arrays(self) -> _Arrays:
        return _Arrays(self.starts, self.nominal, self.centres, self.pairs, self.totals)


class _Arrays(NamedTuple):
    """`PairCounts`, in a form that a kernel can take."""

    starts: np.ndarray
    nominal: np.ndarray
    centres: np.ndarray
    pairs: np.ndarray
    totals: np.ndarray


@allocating_kernel
def _count_rows(slots: np.ndarray, weights: np.ndarray, counts: _Arrays) -> None:
    for row in range(len(slots)):
        _count_row(slots[row], weights[row], counts)


@allocating_kernel
def _fill_apart(slots: np.ndarray, alpha: float, counts: _Arrays) -> np.ndarray:
    fills = np.full(slots.shape, np.nan)
    for row in range(len(slots)):
        _fill_row(slots[row], fills[row], alpha, counts)
    return fills


@allocating_kernel
def _fill_in_turn(
    slots: np.ndarray, weights: np.ndarray, queue: np.ndarray, alpha: float, counts: _Arrays
) -> np.ndarray:
    fills = np.full(slots.shape, np.nan)
    for row in queue:
        completed = _fill_row(slots[row], fills[row], alpha, counts)
        _count_row(completed, weights[row], counts)
    return fills


@subroutine
def _count_row(row: np.ndarray, weight: float, counts: _Arrays) -> None:
    for first in range(len(row)):
        if row[first] >= 0:
            for second in range(len(row)):
                if row[second] >= 0:
                    counts.pairs[row[first], row[second]] += weight
                    counts.totals[first, row[second]] += weight


@subroutine
def _fill_row(row: np.ndarray, fills: np.ndarray, alpha: float, counts: _Arrays) -> np.ndarray:
    """Write a cell into `fills` for each gap, and return the row with the most probable slots."""
    completed = row.copy()
    for column in range(len(row)):
        if row[column] == GAP:
            start, end = counts.starts[column], counts.starts[column + 1]
            belief = _posterior(row, start, end, alpha, counts)
            completed[column] = start + belief.argmax()
            if counts.nominal[column]:
                fills[column] = counts.centres[completed[column]]
            else:
                fills[column] = (belief * counts.centres[start:end]).sum() / belief.sum()
    return completed


@subroutine
def _posterior(row: np.ndarray, start: int, end: int, alpha: float, counts: _Arrays) -> np.ndarray:
    """Return the probabilities, up to a factor, of one column's slots given the row's cells."""
    belief = np.zeros(end - start)
    for slot in range(start, end):
        if not np.isnan(counts.centres[slot]):
            belief[slot - start] = counts.pairs[slot, slot] + alpha
    # Dividing by the last peak keeps the products from underflowing, at less cost than logarithms.
    peak = 1.0
    for column in range(len(row)):
        if row[column] >= 0:
            together, known = counts.pairs[row[column], start:end], counts.totals[column, start:end]
            added = alpha * (counts.starts[column + 1] - counts.starts[column])
            scale, peak = 1 / peak, 0.0
            for index in range(len(belief)):
                belief[index] *= scale * (together[index] + alpha) / (known[index] + added)
                peak = max(peak, belief[index])
    return belief
